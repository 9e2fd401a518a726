"""From hourly values to one panel, with humidity derived and weather shared."""

from collections import defaultdict

import numpy as np
import pandas as pd

from aqlib.panel import Panel
from aqlib.reading.account import Account
from aqlib.reading.hourly import Hourly
from aqlib.reading.series import Series
from aqlib.reading.source import Place
from aqlib.reading.spelling import excerpt
from aqlib.variables import (
    POLLUTANTS,
    UNITS,
    WEATHER,
    relative_humidity,
)

_BLOCK = 500  # hours that are transposed at once, within the processor's cache


def join(
    times: pd.DatetimeIndex,
    hourly: Hourly,
    found: list[Series],
    places: dict[str, Place],
    account: Account,
) -> Panel:
    _derive_humidity(hourly, account)
    _share_weather(hourly, found, places, account)
    stations = sorted({station for station, _ in hourly})
    variables = [name for name in UNITS if any((station, name) in hourly for station in stations)]
    values = np.empty((len(times), len(stations), len(variables)))
    nothing = np.full(len(times), np.nan)
    columns = [hourly.get((station, name), nothing) for station in stations for name in variables]
    for start in range(0, len(times), _BLOCK):
        block = np.array([column[start : start + _BLOCK] for column in columns])
        values[start : start + _BLOCK] = block.T.reshape(-1, *values.shape[1:])
    known = {station: places[station] for station in stations if station in places}
    return Panel.of(times, stations, variables, values, known)


def _derive_humidity(hourly: Hourly, account: Account) -> None:
    for station in [station for station, variable in hourly if variable == "dew_point"]:
        if (station, "temperature") in hourly:
            derived = relative_humidity(
                hourly[station, "temperature"], hourly[station, "dew_point"]
            )
            measured = hourly.get((station, "humidity"), np.full(len(derived), np.nan))
            hourly[station, "humidity"] = np.where(np.isnan(measured), derived, measured)
            count = np.sum(np.isnan(measured) & ~np.isnan(derived))
            account.notes.add("Derived {n} humidities from temperature and dew point.", count)


def _share_weather(
    hourly: Hourly, found: list[Series], places: dict[str, Place], account: Account
) -> None:
    """Give stations that lack weather that of the only, or the nearest, weather station."""
    monitors = sorted({station for station, variable in hourly if variable in POLLUTANTS})
    mixed = {series.context for series in found if series.variable in POLLUTANTS}
    apart = {s.station for s in found if s.context not in mixed or s.station not in monitors}
    served: dict[str, set[str]] = defaultdict(set)
    unplaced = set()
    for variable in WEATHER:
        holders = [station for station, name in hourly if name == variable]
        donors = [s for s in holders if s in apart and (s not in monitors or len(holders) == 1)]
        for station in (station for station in monitors if station not in holders and donors):
            if len(donors) > 1 and not all(name in places for name in (station, *donors)):
                unplaced.update(donors)
                continue
            donor = min(donors, key=lambda name: _separation(places, name, station))
            hourly[station, variable] = hourly[donor, variable]
            served[donor].add(station)
    for station, variable in list(hourly):
        if station in served and station not in monitors and station not in unplaced:
            del hourly[station, variable]
    for donor, stations in served.items():
        files = excerpt(
            sorted({s.context.name for s in found if s.station == donor and s.variable in WEATHER})
        )
        account.notes.add(f"The weather in {files} serves {excerpt(sorted(stations))}.")
    account.warnings.add(
        f"The weather of {excerpt(sorted(unplaced))} serves no other station: give "
        "data.coordinates, so that each gets the nearest, or match the names with data.rename.",
        len(unplaced),
    )


def _separation(places: dict[str, Place], one: str, other: str) -> float:
    """In degrees of latitude, which is enough to rank neighbours."""
    (north, east), (north2, east2) = places.get(one, (0, 0)), places.get(other, (0, 0))
    return float(np.hypot(north - north2, (east - east2) * np.cos(np.radians(north))))
