"""FAIRMODE's quality indicator for forecasts: error against persistence and its uncertainty.

MQI = sqrt(Σ (F - O)² / Σ (|O - P| + U(P))²), for forecast F, observation O, and P the observation
of the day before the first forecast day. The formula and parameters are those of pyaerocom, after
the Guidance Document on Modelling Quality Objectives and Benchmarking, version 3.3.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from aqlib.clock import positions
from aqlib.exceedance import calendar_days, daily_value
from aqlib.panel import Panel
from aqlib.schema import Array
from aqlib.standards import Averaging, Period


class Uncertainty(NamedTuple):
    period: Period
    ur: float
    """Relative, at the reference value."""
    rv: float
    """The reference value, in µg/m³."""
    alpha: float
    """The share that does not shrink with the concentration."""

    def at(self, value: Array) -> Array:
        return self.ur * np.sqrt((1 - self.alpha**2) * value**2 + (self.alpha * self.rv) ** 2)


PARAMETERS = {
    "NO2": Uncertainty("hour", 0.24, 200, 0.20),
    "O3": Uncertainty("max8h", 0.18, 120, 0.79),
    "PM10": Uncertainty("day", 0.28, 50, 0.25),
    "PM2.5": Uncertainty("day", 0.36, 25, 0.50),
}
COLUMNS = ["station", "pollutant", "day", "n", "mqi", "passed", *Uncertainty._fields]


def fairmode(forecasts: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    """A row per station, pollutant and forecast day (0 is tomorrow), from each day's last issue."""
    day, hour = panel.clock
    rows = forecasts[forecasts["pollutant"].isin(list(PARAMETERS))]
    issue, valid = (positions(rows[n], panel).astype(int) for n in ("issue_time", "valid_time"))
    rows = rows.assign(issue=issue, valid=valid)[(issue >= 0) & (valid < len(day))]
    rows["issued"] = day[rows["issue"]]
    rows["day"] = day[rows["valid"]] - rows["issued"] - 1
    last = rows.groupby(["station", "pollutant", "issued"])["issue"].transform("max")
    rows = rows[(rows["issue"] == last) & (rows["day"] >= 0)]

    table = []
    for (station, pollutant, ahead), own in rows.groupby(["station", "pollutant", "day"]):
        uncertainty = PARAMETERS[pollutant]
        observed = calendar_days(panel.series(station, pollutant, measured_only=True), panel)
        predicted = np.full_like(observed, np.nan)
        predicted[day[own["valid"]], hour[own["valid"]]] = own.get("mean", own["value"])
        if uncertainty.period != "hour":
            averaging = Averaging(period=uncertainty.period)
            observed, predicted = daily_value(np.stack([observed, predicted]), averaging)
        stale, observed = observed[: -1 - ahead], observed[1 + ahead :]
        error = predicted[1 + ahead :] - observed
        allowed = abs(observed - stale) + uncertainty.at(stale)
        if (cases := np.isfinite(error + allowed)).any():
            mqi = np.sqrt((error[cases] ** 2).sum() / (allowed[cases] ** 2).sum())
            table.append((station, pollutant, ahead, cases.sum(), mqi, mqi <= 1, *uncertainty))
    return pd.DataFrame(table, columns=COLUMNS)
