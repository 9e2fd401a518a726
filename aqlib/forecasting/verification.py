"""Issued forecasts against what was measured later."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aqlib.clock import positions
from aqlib.errors import InputError
from aqlib.exceedance import calendar_days, daily_value, exceedance_scores
from aqlib.forecasting.fairmode import fairmode
from aqlib.panel import Panel
from aqlib.probabilities import brier_scores
from aqlib.schema import Array
from aqlib.scores import error_scores, interval_scores
from aqlib.standards import Averaging

TARGET = ["station", "pollutant"]


@dataclass(frozen=True)
class Verification:
    scores: pd.DataFrame
    """A row per station and pollutant: the scores of `aq results`, and persistence's errors."""
    leads: pd.DataFrame
    """The same for each lead."""
    exceedances: pd.DataFrame
    """A row per pollutant and limit; empty unless the forecasts came with their limits."""
    fairmode: pd.DataFrame
    unverified: int
    """Forecast hours without a measurement."""


def verify(hours: pd.DataFrame, panel: Panel, limits: pd.DataFrame | None = None) -> Verification:
    """Score the tables of `Forecast` or `read_issued`."""
    issue, valid = (positions(hours[n], panel).astype(int) for n in ("issue_time", "valid_time"))
    frames = []
    for (station, pollutant), own in hours.assign(issue=issue, lead=valid - issue).groupby(TARGET):
        scores = _scores(own, panel.series(station, pollutant, measured_only=True))
        frames.append(pd.DataFrame({"station": station, "pollutant": pollutant} | scores))
    table = pd.concat(frames, ignore_index=True)
    table = table[table["n"] > 0]
    if table.empty:
        raise InputError(
            f"No forecast has a measurement yet: they are for {hours['station'].iloc[0]} and "
            f"others from {hours['valid_time'].min():%Y-%m-%d %H:%M}, and the data has "
            f"{panel.stations[0]} and others up to {panel.times[-1]:%Y-%m-%d %H:%M}."
        )
    pooled = table["lead"].isna()
    return Verification(
        table[pooled].drop(columns="lead").reset_index(drop=True),
        table[~pooled].astype({"lead": int}).reset_index(drop=True),
        pd.DataFrame() if limits is None else _exceedances(outcomes(limits, panel)),
        fairmode(hours, panel),
        len(hours) - int(table["n"][pooled].sum()),
    )


def outcomes(limits: pd.DataFrame, panel: Panel) -> pd.DataFrame:
    """The rows of `Forecast.limits` that can be judged, with `observed` and `exceeded`."""
    limits = limits.reset_index(drop=True).assign(observed=np.nan)
    kinds = limits.groupby([*TARGET, "period", "capture"])
    for (station, pollutant, period, capture), own in kinds:
        series = panel.series(station, pollutant, measured_only=True)
        if period != "hour":
            averaging = Averaging(period=period, capture=capture)
            series = daily_value(calendar_days(series, panel), averaging)[panel.clock[0]]
        limits.loc[own.index, "observed"] = _at(series, positions(own["start"], panel).astype(int))
    judged = limits.dropna(subset="observed")
    return judged.assign(exceeded=judged["observed"] > judged["level"])


def _scores(own: pd.DataFrame, measured: Array) -> dict[str, Array]:
    """One target's columns of scores: a value for each lead and, last, the pooled one."""
    parts = own.columns.intersection(["value", "mean", "lower", "upper"])
    wide = own.pivot(index="lead", columns="issue", values=parts).astype(float)
    median, issues, leads = wide["value"].to_numpy(), wide["value"].columns, wide.index.to_numpy()
    observed = _at(measured, np.add.outer(leads, issues.to_numpy()))
    observed[np.isnan(median)] = np.nan
    mean = wide["mean"].to_numpy() if "mean" in parts else median
    scores = {"lead": np.append(leads, np.nan)} | error_scores(observed, mean, median)
    if "lower" in parts and "upper" in parts:
        lower, upper = wide["lower"].to_numpy(), wide["upper"].to_numpy()
        scores |= interval_scores(observed, lower, median, upper)

    last = _at(pd.Series(measured).ffill().to_numpy(), issues.to_numpy()) + 0 * leads[:, None]
    observed[np.isnan(last)] = np.nan
    stale = error_scores(observed, last)
    return scores | {
        "skill": error_scores(observed, mean, median, last)["skill"],
        "persistence_mae": stale["mae"],
        "persistence_rmse": stale["rmse"],
    }


def _exceedances(judged: pd.DataFrame) -> pd.DataFrame:
    """Each period counts once, with the last forecast that was issued before it began."""
    limit = ["pollutant", "limit", "period", "level"]
    before = judged[judged["issue_time"] < judged["start"]].sort_values("issue_time")
    rows = [
        dict(zip(limit, key, strict=True))
        | exceedance_scores(own["observed"].to_numpy(), own["value"].to_numpy(), key[-1])
        | brier_scores(own["probability"].to_numpy(), own["observed"].to_numpy(), key[-1])
        for key, own in before.drop_duplicates([*limit, "station", "start"], keep="last").groupby(
            limit
        )
    ]
    return pd.DataFrame(rows)


def _at(series: Array, hours: Array) -> Array:
    """NaN outside the series."""
    return np.where((hours >= 0) & (hours < len(series)), series.take(hours, mode="clip"), np.nan)
