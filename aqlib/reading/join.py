"""From series to one panel: a common clock, hourly values and shared weather."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

import numpy as np
import pandas as pd

from aqlib.errors import InputError
from aqlib.panel import Panel
from aqlib.reading.account import Account
from aqlib.reading.series import Series
from aqlib.reading.source import Place, Source, zone_named
from aqlib.reading.spelling import excerpt
from aqlib.reading.stamps import DAY, HOUR
from aqlib.schema import Array
from aqlib.variables import (
    POLLUTANTS,
    UNITS,
    WEATHER,
    direction_degrees,
    direction_vector,
    relative_humidity,
)

MAX_YEARS = 60
MAX_CELLS = 250_000_000
Hourly = dict[tuple[str, str], Array]
"""A value for every hour, by station and variable."""


@dataclass(frozen=True)
class Clock:
    """Whole hours in one zone, which in India, say, begin at half past the hour of UTC."""

    zone: tzinfo | None
    shift: int

    @classmethod
    def common(cls, found: list[Series], source: Source) -> "Clock":
        zoned = [series for series in found if series.zone]
        if zoned and (bare := next((series for series in found if not series.zone), None)):
            raise InputError(
                f"{bare.context.name} has no time zone, so it cannot be joined to "
                f"{zoned[0].context.name}. Give one, as in {bare.context.setting('zone')}=UTC+1."
            )
        if not zoned:
            return cls(None, 0)
        leading = [series for series in zoned if series.variable in POLLUTANTS] or zoned
        when = datetime.fromtimestamp(int(leading[0].moments[0]), UTC)
        zones = dict.fromkeys(series.zone for series in leading)
        zone = min(
            zones, key=lambda zone: when.astimezone(zone).utcoffset() or 0 * UTC.utcoffset(None)
        )
        zone = zone_named(source.zone) if source.zone else zone
        return cls(
            zone, int(pd.Timestamp(when).tz_convert(zone).utcoffset().total_seconds()) % HOUR
        )

    def hours(self, moments: Array) -> Array:
        return (moments + self.shift) // HOUR

    def times(self, seconds: Array) -> pd.DatetimeIndex:
        times = pd.DatetimeIndex(seconds.astype("M8[s]")).as_unit("us")
        return times.tz_localize(UTC).tz_convert(self.zone) if self.zone else times

    def starts(self, hours: Array) -> pd.DatetimeIndex:
        return self.times(hours * HOUR - self.shift)

    def cite(self, moment: int) -> str:
        return f"{self.starts(self.hours(np.array([moment])))[0]:%Y-%m-%d %H:%M}"


def join(found: list[Series], places: dict[str, Place], source: Source, account: Account) -> Panel:
    clock = Clock.common(found, source)
    first, count = _span(found, clock, account)
    instruments: dict[tuple[str, str], dict[object, list[Series]]] = defaultdict(dict)
    for series in found:
        same = (series.instrument, series.step < HOUR)
        instruments[series.station, series.variable].setdefault(same, []).append(series)

    hourly: Hourly = {}
    for (station, variable), groups in instruments.items():
        speeds = [
            s for group in instruments.get((station, "wind_speed"), {}).values() for s in group
        ]
        each = [_hourly(group, speeds, clock, first, count, source) for group in groups.values()]
        hourly[station, variable] = each[0] if len(each) == 1 else _mean(np.stack(each), variable)
        account.notes.add(
            "Averaged instruments that share a station, for {n} series.", len(each) > 1
        )
    _derive_humidity(hourly, account)
    _share_weather(hourly, found, places, account)

    stations = sorted({station for station, _ in hourly})
    variables = [name for name in UNITS if any((station, name) in hourly for station in stations)]
    values = np.empty((count, len(stations), len(variables)))
    nothing = np.full(count, np.nan)
    for place, station in enumerate(stations):
        values[:, place] = np.stack([hourly.pop((station, v), nothing) for v in variables]).T
    known = {station: places[station] for station in stations if station in places}
    return Panel.of(clock.starts(first + np.arange(count)), stations, variables, values, known)


def _span(found: list[Series], clock: Clock, account: Account) -> tuple[int, int]:
    """The first hour and the number of hours, checked before anything that large is made."""
    early = min(found, key=lambda series: series.moments.min())
    late = max(found, key=lambda series: series.moments.max())
    start, end = early.moments.min(), late.moments.max()
    first, last = clock.hours(np.array([start, end]))
    count = int(last - first + 1)
    period = (
        f"{clock.cite(start)} in {early.context.name} to {clock.cite(end)} in {late.context.name}"
    )
    if end - start > MAX_YEARS * 366 * DAY:
        raise InputError(
            f"From {period} is over the limit of {MAX_YEARS} years. Is a year mistyped?"
        )
    stations, variables = {s.station for s in found}, {s.variable for s in found}
    if count * len(stations) * len(variables) > MAX_CELLS:
        raise InputError(
            f"{len(stations):,} stations from {period} are over the limit of {MAX_CELLS:,} "
            "hours x stations x variables. Choose some with data.stations=[...]."
        )
    return int(first), count


def _hourly(
    group: list[Series], speeds: list[Series], clock: Clock, first: int, count: int, source: Source
) -> Array:
    """One instrument's values by hour: the mean, but rain's sum and the wind vector's bearing."""
    variable, context = group[0].variable, group[0].context
    moments, values = _without_duplicates(group, clock, source.duplicates)
    hours = clock.hours(moments) - first
    result = np.full(count, np.nan)
    result[hours] = values
    if group[0].step == HOUR:
        late = (moments[:48] + clock.shift + 1) % HOUR - HOUR // 2
        context.warn(
            "Moved times that are not on the hour to the nearest.", (abs(late) > 300).any()
        )
    if not (hours[1:] == hours[:-1]).any():
        return result
    readings = np.bincount(hours, minlength=count)
    several = readings > 1
    context.note("Made hourly values from shorter ones.")
    short = (readings > 0) & (readings * group[0].step < 0.75 * HOUR)
    context.note("{n} hourly values rest on less than 75% of their hour.", short.sum())
    if variable == "wind_direction":
        weights = np.ones(len(values))
        if speeds:
            at, speed = _without_duplicates(speeds, clock, "mean")
            weights = np.interp(moments, at, speed) + 1e-9  # in a calm, directions count alike
        east, north = (np.bincount(hours, weights * v, count) for v in direction_vector(values))
        result[several] = _bearing(east, north, np.bincount(hours, weights, count))[several]
    else:
        total = np.bincount(hours, values, count)[several]
        result[several] = total if variable == "rain" else total / readings[several]
    return result


def _without_duplicates(group: list[Series], clock: Clock, rule: str) -> tuple[Array, Array]:
    """The group's moments in order, each once, and their values."""
    moments = np.concatenate([series.moments for series in group])
    values = np.concatenate([series.values for series in group])
    if (moments[1:] > moments[:-1]).all():
        return moments, values
    order = np.argsort(moments, kind="stable")
    moments, values = moments[order], values[order]
    new = np.diff(moments, prepend=moments[0] - 1) > 0
    starts, slot = np.flatnonzero(new), np.cumsum(new) - 1
    differs = ~np.isclose(values, values[starts][slot], rtol=1e-6, atol=0)
    context = group[0].context
    if differs.any() and rule == "refuse":
        row = int(np.argmax(differs))
        owners = np.repeat(np.arange(len(group)), [len(series.values) for series in group])[order]
        files = dict.fromkeys(group[owners[n]].context.name for n in (starts[slot[row]], row))
        when = clock.starts(clock.hours(moments[differs]))
        clock_change = not clock.zone and (when.dayofweek == 6).all() and (when.hour < 4).all()
        raise InputError(
            f"{' and '.join(files)}: {group[0].variable} at {group[0].station} is both "
            f"{values[starts[slot[row]]]:g} and {values[row]:g} in the hour from "
            f"{clock.cite(moments[row])}. "
            + (
                "That hour may have been repeated by a clock change: give the time zone, "
                "as in data.zone=Europe/Warsaw."
                if clock_change
                else "If these are two stations, name their column with data.columns.station=; "
                "otherwise set data.duplicates to mean, first or last."
            )
        )
    context.note("Merged {n} duplicates that agree.", np.sum(~new & ~differs))
    context.note(f"Took the {rule} where {{n}} duplicates disagree.", differs.sum())
    if rule == "mean" and differs.any():
        sizes = np.bincount(slot)
        if group[0].variable != "wind_direction":
            return moments[starts], np.bincount(slot, values) / sizes
        east, north = (np.bincount(slot, part) for part in direction_vector(values))
        return moments[starts], _bearing(east, north, sizes)
    return moments[starts], values[
        np.append(starts[1:], len(values)) - 1 if rule == "last" else starts
    ]


def _bearing(east: Array, north: Array, weight: Array) -> Array:
    """The direction of a sum of vectors; none where they cancel."""
    return np.where(np.hypot(east, north) > 1e-9 * weight, direction_degrees(east, north), np.nan)


def _mean(rows: Array, variable: str) -> Array:
    counts = np.sum(~np.isnan(rows), axis=0)
    if variable == "wind_direction":
        east, north = (np.nansum(part, axis=0) for part in direction_vector(rows))
        return _bearing(east, north, counts)
    return np.nansum(rows, axis=0) / np.where(counts, counts, np.nan)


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
