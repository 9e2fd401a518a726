"""From series to hourly values on one clock, without duplicates."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, tzinfo

import numpy as np
import pandas as pd

from aqlib.errors import InputError
from aqlib.reading.account import Account
from aqlib.reading.series import Series
from aqlib.reading.source import Source, zone_named
from aqlib.reading.stamps import DAY, HOUR
from aqlib.schema import Array
from aqlib.variables import (
    POLLUTANTS,
    direction_degrees,
    direction_vector,
)

MAX_YEARS = 60
MAX_CELLS = 250_000_000
Hourly = dict[tuple[str, str], Array]
"""A value for every hour, by station and variable."""


@dataclass(frozen=True)
class Clock:
    """The hours that the pollutants keep, which in India begin at half past the hour of UTC."""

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
        when = pd.Timestamp(leading[0].moments[0], unit="s", tz=UTC)
        zones = [zone_named(source.zone)] if source.zone else [series.zone for series in leading]
        offsets = {
            zone: when.tz_convert(zone).utcoffset().total_seconds() for zone in dict.fromkeys(zones)
        }
        zone = min(offsets, key=offsets.__getitem__)  # of summer and winter files, the winter's
        phases = set((HOUR // 2 - 1 - leading[0].moments[:48]) % HOUR)
        own_grid = leading[0].step == HOUR and len(phases) == 1 and min(phases) % 900 == 0
        return cls(zone, int(phases.pop() if own_grid else offsets[zone]) % HOUR)

    def hours(self, moments: Array) -> Array:
        return (moments + self.shift) // HOUR

    def times(self, seconds: Array) -> pd.DatetimeIndex:
        times = pd.DatetimeIndex(seconds.astype("M8[s]")).as_unit("us")
        return times.tz_localize(UTC).tz_convert(self.zone) if self.zone else times

    def starts(self, hours: Array) -> pd.DatetimeIndex:
        return self.times(hours * HOUR - self.shift)

    def cite(self, moment: int) -> str:
        return f"{self.starts(self.hours(np.array([moment])))[0]:%Y-%m-%d %H:%M}"


def to_hours(
    found: list[Series], source: Source, account: Account
) -> tuple[pd.DatetimeIndex, Hourly]:
    clock = Clock.common(found, source)
    first, count = _span(found, clock)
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
    return clock.starts(first + np.arange(count)), hourly


def _span(found: list[Series], clock: Clock) -> tuple[int, int]:
    """The first hour and the number of hours, checked before anything that large is made."""
    starts, ends = np.array([series.period() for series in found]).T
    early, late, start, end = found[starts.argmin()], found[ends.argmax()], starts.min(), ends.max()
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
    moments = group[0].moments
    if group[0].step == HOUR:
        off = np.abs((moments[:48] + clock.shift + 1) % HOUR - HOUR // 2) > 300
        context.warn("Moved times that are not on the hour to the nearest.", off.any())
    whole = len(group) == 1 and len(moments) == count and clock.hours(moments[0]) == first
    if whole and (np.diff(moments) == HOUR).all():
        return group[0].values
    moments, values = _without_duplicates(group, clock, source.duplicates)
    hours = clock.hours(moments) - first
    result = np.full(count, np.nan)
    result[hours] = values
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
    values = np.concatenate([series.values for series in group])
    valued = ~np.isnan(values)
    moments, values = np.concatenate([series.moments for series in group])[valued], values[valued]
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
        owners = np.repeat(np.arange(len(group)), [len(series.values) for series in group])[valued][
            order
        ]
        files = dict.fromkeys(group[owners[n]].context.name for n in (starts[slot[row]], row))
        when = clock.starts(clock.hours(moments[differs]))
        clock_change = not clock.zone and (when.day_of_week == 6).all() and (when.hour < 4).all()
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
