"""Putting a sweep's best fits to work: export, issue, archive, verify. See docs/forecasts.md."""

from aqlib.forecasting.archive import archive_forecast, read_issued
from aqlib.forecasting.estimates import Estimate, estimate
from aqlib.forecasting.exported import ExportedModel
from aqlib.forecasting.exporting import backtest, export
from aqlib.forecasting.fairmode import fairmode
from aqlib.forecasting.issuing import Forecast, forecast
from aqlib.forecasting.verification import Verification, outcomes, verify

__all__ = [
    "Estimate",
    "ExportedModel",
    "Forecast",
    "Verification",
    "archive_forecast",
    "backtest",
    "estimate",
    "export",
    "fairmode",
    "forecast",
    "outcomes",
    "read_issued",
    "verify",
]
