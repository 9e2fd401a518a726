"""Reading the files that users have into a panel. docs/data.md describes what is understood."""

from aqlib.reading.account import Reading
from aqlib.reading.reader import read, read_forecasts
from aqlib.reading.source import Source

__all__ = ["Reading", "Source", "read", "read_forecasts"]
