"""Reports: a sweep, a set of measurements or a day's forecast as one HTML file."""

from aqlib.report.bulletin import write_bulletin
from aqlib.report.contents import data_report, sweep_report, write_data_report, write_report
from aqlib.report.page import Page

__all__ = [
    "Page",
    "data_report",
    "sweep_report",
    "write_bulletin",
    "write_data_report",
    "write_report",
]
