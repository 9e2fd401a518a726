"""When each row was measured: from a table's time columns, its zone and its hour convention."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, timedelta, timezone, tzinfo

import numpy as np
import pandas as pd

from aqlib.errors import InputError
from aqlib.reading.account import Account
from aqlib.reading.context import Context
from aqlib.reading.sheets import UnusableError
from aqlib.reading.source import zone_named
from aqlib.reading.spelling import excerpt, key
from aqlib.reading.stamps import (
    DAY,
    HOUR,
    Stamps,
    civil_days,
    is_clock,
    is_date,
    read_clocks,
    read_stamps,
)
from aqlib.reading.tables import Column, Table
from aqlib.schema import Array

YEARS = (1950, 2100)
_BEGINS = re.compile("start|begin|from")
_ENDS = re.compile("(?<!cal)end|^to|to$")
_SUMMARY = re.compile(r"(?i)(total|sum|mean|average|min(imum)?|max(imum)?|count)\b")
_UTC = re.compile(r"(?i)(utc|gmt)( ?[+-](1[0-4]|0?\d)(:?[0-5]\d)?)?")


@dataclass(frozen=True)
class Times:
    """For each row, seconds since 1970: in UTC if `zone` is known. NaN where there is no time."""

    seconds: Array
    second_pass: Array
    """The same, but an hour later in the hour that a clock change repeats."""
    zone: tzinfo | None
    """The clock that the table keeps, or the local one if it names that beside UTC."""
    ending: bool
    too_long: Array
    """Whether the row's period ends more than an hour after it begins."""
    columns: list[Column]

    def of(self, rows: Array | slice) -> Array:
        """The times of one series. Its order tells the two passes of a repeated hour apart."""
        seconds, later = self.seconds[rows], self.second_pass[rows]
        if len(twice := np.flatnonzero(later > seconds)):
            twice = twice[:: 1 if seconds[0] <= seconds[-1] else -1]
            again = twice[pd.Index(seconds[twice]).duplicated()]
            seconds = seconds.copy()
            seconds[again] = later[again]
        return seconds


def read_times(table: Table, valued: Array, context: Context) -> Times:
    """Each row's time. Rows that are `valued` hold a measurement, so their times must be sound."""
    (columns, stamps), *others = _ways(table, context)
    wall = _checked(table, columns, stamps.wall, valued, context)
    bare_dates = columns[-1].holds(lambda text: is_date(text) and not re.search(r":|\d{10}", text))
    if not np.nansum(stamps.clock) and (bare_dates or len(np.unique(wall[valued])) > 1):
        raise UnusableError("It holds daily values (dates without hours); hourly ones are needed.")

    declared = _declared_zone(table, context)
    if np.isnan(stamps.offset).all():
        zone = _zone_of_bare_times(table, _utc(columns), declared, context)
        seconds, second_pass = _localised(table, wall, zone, valued)
    elif len(bare := np.flatnonzero(valued & ~np.isnan(wall) & np.isnan(stamps.offset))):
        raise InputError(f"Line {table.lines[bare[0]]} lacks the UTC offset that others have.")
    else:
        zone = _standard_time(stamps.offset)
        seconds = second_pass = wall - stamps.offset
    local = [other.wall for way, other in others if not _ends(way) and not _utc(way)]
    if name := context.own.zone or declared:
        zone = zone_named(name)
    elif local and zone == UTC:
        zone = _standard_time(local[0] - seconds)

    too_long = np.zeros(len(wall), bool)
    for way, end in others:
        if _ends(way) and not _ends(columns) and _utc(way) == _utc(columns):
            too_long |= end.wall - wall > 2 * HOUR  # an hour can look like two when clocks change
    for column in table.having("duration"):
        too_long |= column.cells.map(over_an_hour)
    ending = _ending(table, columns, stamps, context)
    return Times(seconds, second_pass, zone, ending, too_long, columns)


def over_an_hour(duration: str) -> bool:
    """Whether a text such as 'day', '24 HOUR' or '8g' names a period of several hours."""
    return bool(
        re.search(r"(?i)da(y|ily)|week|month|year|(?<![\d.:])0?([2-9]|[1-9]\d+)\W?[hg]", duration)
    )


def refuse_daily(table: Table, context: Context) -> None:
    """Say so if a table has dates and no times: naming its columns would then be no help."""
    try:
        read_times(table, np.ones(len(table.lines), bool), replace(context, account=Account()))
    except InputError as error:
        if isinstance(error, UnusableError):
            raise


def read_issue_times(table: Table, times: Times, valued: Array, context: Context) -> Array | None:
    """When each row's forecast was issued, on the same footing as `times`."""
    if not (columns := table.having("issued")[:1]):
        return None
    stamps = read_stamps(columns[0].cells, context)
    if len(unread := np.flatnonzero(valued & np.isnan(stamps.wall) & ~np.isnan(times.seconds))):
        raise InputError(f"Line {table.lines[unread[0]]} has no readable issue time.")
    if not np.isnan(stamps.offset).all():
        return stamps.wall - stamps.offset
    name = context.fact("zone", _utc(columns) or _utc(times.columns))
    return _localised(table, stamps.wall, zone_named(name) if name else times.zone, valued)[1]


def _ways(table: Table, context: Context) -> list[tuple[list[Column], Stamps]]:
    """Each way in which the table gives the time. The best has hours, and is a start in UTC."""
    dated = table.dates()
    if all(table.having(role) for role in ("year", "month", "day", "hour")):
        dated = [c for c in dated if c.holds(re.compile(r"\d{4}").match)]  # parts settle 1/2/2015
    dates = [(column, read_stamps(column.cells, context)) for column in dated]
    if not any(np.nansum(stamps.clock) for _, stamps in dates):
        dates += _from_parts(table, context)
    if not dates:
        raise InputError(
            f"No column holds dates, among {excerpt([c.name.text for c in table.columns])}. "
            "Write them like 2024-03-31 13:00, or name the column with data.columns.time=."
        )
    ways = [_with_clock(table, column, stamps, context) for column, stamps in dates]
    return sorted(
        ways, key=lambda way: (not np.nansum(way[1].clock), _ends(way[0]), not _utc(way[0]))
    )


def _zone_of_bare_times(
    table: Table, in_header: str | None, declared: str | None, context: Context
) -> tzinfo | None:
    if not (context.own.zone or in_header) and len(_zone_names(table)) > 1:
        raise InputError(
            f"Its rows are in several zones ({excerpt(_zone_names(table))}). Write each time "
            f"with its offset or, if they are one place's, set {context.setting('zone')}=."
        )
    name = context.fact("zone", in_header or declared)
    context.warn("Found no time zone, so times stay as written; data.zone gives one.", not name)
    return zone_named(name) if name else None


def _ends(columns: list[Column]) -> bool:
    return any(_ENDS.search(key(column.name.text)) for column in columns)


def _utc(columns: list[Column]) -> str | None:
    found = _UTC.search(" ".join(column.name.text for column in columns))
    return found[0].upper() if found else None


def _numbers(column: Column) -> Array:
    if (numbers := column.cells.floats()) is not None:
        return numbers
    return column.cells.map(lambda t: float(t) if re.fullmatch(r"\d+(\.0*)?", t) else np.nan)


def _from_parts(table: Table, context: Context) -> list[tuple[Column, Stamps]]:
    parts = [table.having(role) for role in ("year", "month", "day")]
    if not all(parts):
        return []
    year, month, day = (_numbers(columns[0]) for columns in parts)
    days = civil_days(np.where(year < 100, (year + 50) % 100 + 1950, year), month, day)
    return [(parts[0][0], Stamps(days, np.zeros(len(days)), np.full(len(days), np.nan)))]


def _with_clock(
    table: Table, date: Column, stamps: Stamps, context: Context
) -> tuple[list[Column], Stamps]:
    """A column of bare dates, joined by the column of times that goes with it."""
    clocks = [c for c in table.having("time", "hour") if c is not date and c.holds(is_clock)]
    clocks = clocks or [
        column
        for column in table.columns[date.place + 1 : date.place + 2]
        if column.holds(lambda text: ":" in text and is_clock(text))
    ]
    if np.nansum(stamps.clock) or not clocks:
        return [date], stamps
    best = min(clocks, key=lambda c: (_ends([c]) != _ends([date]), _utc([c]) != _utc([date])))
    clock, offset = read_clocks(best.cells)
    if not np.nansum(clock % HOUR):
        clock = clock + sum(60 * _numbers(column) for column in table.having("minute")[:1])
    day = stamps.day
    if np.isnan(day).any():  # a date may stand only in the first of its rows
        continues = ~date.cells.map(bool) & (np.diff(clock, prepend=np.inf) > 0)
        day = day[np.maximum.accumulate(np.where(continues, 0, np.arange(len(day))))]
    return [date, best], Stamps(day, clock, np.fmax(offset, stamps.offset))


def _checked(
    table: Table, columns: list[Column], wall: Array, valued: Array, context: Context
) -> Array:
    """`wall` without impossible times. One beside a value is refused, but in a total or note."""
    low, high = civil_days(np.array(YEARS), np.ones(2), np.ones(2))
    sound = (wall >= low) & (wall < high)
    rows = np.flatnonzero(valued & ~sound)
    blanks = 0
    for row in rows:
        if any(_SUMMARY.match(column.cells[row]) for column in table.columns[:2]):
            continue
        blanks += 1
        if re.match(r"\W*\d", columns[0].cells[row]) or blanks > max(10, len(wall) // 20):
            parts = table.having("month", "day") if columns[0].name.role == "year" else []
            written = " ".join(column.cells[row] for column in (columns[0], *parts, *columns[1:]))
            raise InputError(
                f"Line {table.lines[row]} has the time '{excerpt([written])}', "
                + (
                    "which cannot be read. Write it like 2024-03-31 13:00."
                    if np.isnan(wall[row])
                    else f"outside the years {YEARS[0]} to {YEARS[1] - 1}."
                )
            )
    if len(lines := np.unique(table.lines[rows])):
        context.warn(f"Left out {{n}} rows without a time, from line {lines[0]}.", len(lines))
    return np.where(sound, wall, np.nan)


def _zone_names(table: Table) -> list[str]:
    return [text for column in table.having("zone")[:1] for text in column.cells.sample()]


def _declared_zone(table: Table, context: Context) -> str | None:
    """The zone in a column of its own, above the header, or in the file's own schema."""
    names = _zone_names(table)
    if found := context.layout.zone_pattern.search(table.heading()):
        names = [found[1]]
    try:
        return str(zone_named(names.pop())) if len(names) == 1 else table.sheet.zone
    except ValueError:
        return None


def _standard_time(offsets: Array) -> tzinfo:
    """The winter offset of one place's times; UTC if they come from several zones."""
    low, high = np.fmin.reduce(offsets), np.fmax.reduce(offsets)
    one_place = high - low <= HOUR and abs(low) <= 14 * HOUR and low % 900 == 0
    return timezone(timedelta(seconds=low)) if one_place else UTC


def _localised(
    table: Table, wall: Array, zone: tzinfo | None, valued: Array
) -> tuple[Array, Array]:
    if zone is None or isinstance(zone, timezone):
        seconds = wall - (zone.utcoffset(None).total_seconds() if zone else 0)
        return seconds, seconds
    naive = pd.DatetimeIndex(wall.astype("M8[s]"))
    passes = [naive.tz_localize(zone, np.full(len(wall), dst), "NaT") for dst in (True, False)]
    one, other = (np.where(times.isna(), np.nan, times.asi8) for times in passes)
    if len(skipped := np.flatnonzero(valued & np.isnan(one) & ~np.isnan(wall))):
        raise InputError(
            f"Line {table.lines[skipped[0]]} has the time {naive[skipped[0]]}, which clocks in "
            f"{zone} skipped. If the file keeps one offset all year, give that as its zone, "
            "as in data.zone=UTC+1."
        )
    return np.minimum(one, other), np.maximum(one, other)


def _ending(table: Table, columns: list[Column], stamps: Stamps, context: Context) -> bool:
    heading = re.search(r"hour[ -](beginning|ending)", table.heading().lower())
    said = heading[1] if heading else None
    if any(_BEGINS.search(key(column.name.text)) for column in columns):
        said = "beginning"
    elif _ends(columns) or ((stamps.clock == DAY).any() and not (stamps.clock == 0).any()):
        said = "ending"
    hours = context.fact("hours", said)
    context.warn("Assumed that a time begins its period; if not, set data.hours=ending.", not hours)
    return hours == "ending"
