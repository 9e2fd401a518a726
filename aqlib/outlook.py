"""Weather forecasts as an input: what was expected, at each hour, of the hours after it.

An outlook joins a panel as extra stations, one for every three hours of lead, indexed by issue
hour. It is then cut and stored with the measurements, and can no more leak than they can.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from aqlib.clock import positions
from aqlib.errors import InputError
from aqlib.panel import Panel
from aqlib.reading import Source, read_forecasts
from aqlib.variables import WEATHER, direction_degrees, direction_vector

STEP = 3
"""Hours of lead that one outlook station averages."""
COARSEST = 6
"""The widest spacing of a run's valid times, in hours, that is interpolated."""
UPPER_BOUND = " (observed weather: upper bound)"
"""Ends the name of a network that was given the weather that came."""
_PREFIX = "weather forecast +"


class Weather(Source):
    """An archive of weather forecasts, described like any other data. Pooled networks take it."""

    observed: bool = False
    """Also train on the weather that came, for an upper bound on what a forecast can add."""

    def read(self) -> pd.DataFrame:
        return read_forecasts(Source(**self.model_dump(exclude={"observed"})))


def outlook_stations(horizon: int) -> list[str]:
    return [f"{_PREFIX}{lead + STEP} h" for lead in range(0, horizon, STEP)]


def is_outlook(station: str) -> bool:
    return station.startswith(_PREFIX)


def with_forecasts(panel: Panel, forecasts: pd.DataFrame, horizon: int) -> Panel:
    """At each hour, the newest forecast of each later hour that had been issued by then.

    `forecasts` is what `aqlib.reading.read_forecasts` gives. Several places are averaged.
    """
    if forecasts["issue_time"].isna().any():
        raise InputError("The weather forecasts need an issue_time, to show what was known when.")
    forecasts = forecasts[forecasts["variable"].isin(WEATHER)]
    if forecasts.empty:
        raise InputError(f"The weather forecasts have none of {', '.join(WEATHER)}.")
    steps = forecasts.sort_values("issue_time").assign(
        issue=lambda rows: np.ceil(positions(rows["issue_time"], panel)).astype(np.int64),
        valid=lambda rows: np.floor(positions(rows["valid_time"], panel)).astype(np.int64),
    )
    steps = steps.pivot_table("value", ["issue", "valid", "station"], "variable", "last")
    runs = _hourly(_as_vectors(steps).groupby(["issue", "valid"]).mean().reset_index())
    hours = np.arange(len(panel.times))
    valid = np.add.outer(hours, np.arange(1, horizon + 1))
    asked = pd.DataFrame({"issue": hours.repeat(horizon), "valid": valid.ravel()})
    known = pd.merge_asof(asked, runs, on="issue", by="valid")
    return _joined(panel, known.drop(columns=["issue", "valid"]), horizon)


def with_observed(panel: Panel, horizon: int) -> Panel:
    """The weather that came, as if it had been forecast without error."""
    measured = panel.measured()
    variables = [name for name in WEATHER if any(panel.has(s, name) for s in panel.stations)]
    if not variables:
        raise InputError("weather.observed=true needs weather in the data.")
    values = measured.select(variables=variables).values.reshape(-1, len(variables))
    hours = np.arange(len(panel.times))
    city = _as_vectors(pd.DataFrame(values, columns=variables))
    city = city.groupby(hours.repeat(len(panel.stations))).mean()
    valid = np.add.outer(hours, np.arange(1, horizon + 1))
    return _joined(panel, city.reindex(valid.ravel()), horizon)


def _as_vectors(weather: pd.DataFrame) -> pd.DataFrame:
    """Directions become `east` and `north`, which can be averaged."""
    if "wind_direction" not in weather:
        return weather
    east, north = direction_vector(weather["wind_direction"].to_numpy(float))
    return weather.drop(columns="wind_direction").assign(east=east, north=north)


def _hourly(steps: pd.DataFrame) -> pd.DataFrame:
    """A row per run and valid hour, with straight lines between a run's steps."""
    change = -steps.groupby("issue").diff(-1)
    span = change.pop("valid").where(lambda hours: hours <= COARSEST, 1).to_numpy(np.int64)
    hourly = steps.iloc[np.arange(len(steps)).repeat(span)]
    onward = hourly.groupby(level=0).cumcount().to_numpy()
    slope = change.fillna(0).div(span, axis=0).to_numpy().repeat(span, axis=0)
    hourly[change.columns] = hourly[change.columns].to_numpy() + slope * onward[:, None]
    return hourly.assign(valid=hourly["valid"] + onward)


def _joined(panel: Panel, weather: pd.DataFrame, horizon: int) -> Panel:
    """Add outlook stations from a table with a row for each hour and, within it, each lead."""
    stations = outlook_stations(horizon)
    hour, lead = np.divmod(np.arange(len(weather)), horizon)
    means = weather.groupby(hour * len(stations) + lead // STEP).mean()
    if "east" in means:
        means["wind_direction"] = direction_degrees(means.pop("east"), means.pop("north"))
    variables = list(dict.fromkeys([*panel.variables, *means.columns]))
    panel = panel.select(variables=variables)
    values = means.reindex(columns=variables).to_numpy().reshape(-1, len(stations), len(variables))
    return replace(
        panel,
        stations=(*panel.stations, *stations),
        values=np.hstack([panel.values, values]),
        origin=np.hstack([panel.origin, np.zeros(values.shape, np.uint8)]),
    )
