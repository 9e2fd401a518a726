"""Which columns hold measurements, and of what, where and in which unit."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import PurePosixPath

from aqlib.errors import InputError
from aqlib.reading.context import Context
from aqlib.reading.names import FLAGS, Name, Vocabulary
from aqlib.reading.sheets import UnusableError
from aqlib.reading.spelling import excerpt, key
from aqlib.reading.tables import Column, Table
from aqlib.reading.times import refuse_daily
from aqlib.reading.units import FACTORS, unit_named
from aqlib.variables import POLLUTANTS, UNITS

_CONCENTRATION = re.compile(r"(?i)\b(?:pp[bm]|[µμum]g/m[3³])\b")
_LABELS = ("station", "variable", "unit", "latitude", "longitude", "duration")


@dataclass(frozen=True, eq=False)
class Measure:
    """A column of measurements. What it leaves empty is said row by row, or not at all."""

    column: Column
    variable: str
    station: str
    unit: str
    labels: dict[str, str]
    """What the rows above the header say of it, by role."""
    flags: tuple[Column, ...] = ()
    units: tuple[Column, ...] = ()


def find_measures(table: Table, vocabulary: Vocabulary, context: Context) -> list[Measure]:
    table = _with_codes(table, vocabulary, context)
    candidates = [
        _described(column, table, vocabulary)
        for column in table.columns
        if column.name.role in ("value", "")
    ]
    measures = _by_header(candidates, table, context)
    unnamed = _bare_values(candidates)[:1]
    if not unnamed and (
        context.fact("variable") or not any(m.variable in POLLUTANTS for m in measures)
    ):
        unnamed = _station_columns(candidates, table)
        if measures and len(unnamed) <= len(measures) and not context.fact("variable"):
            unnamed = []
    measures += (
        unnamed if table.having("variable") else _by_title(unnamed, table, vocabulary, context)
    )
    if not measures:
        refuse_daily(table, context)
        headers = [column.name.text for column in table.columns if column.name.text]
        raise UnusableError(
            f"No column names a known variable, among {excerpt(headers)}. Name one, as in "
            "data.columns.PM10=HEADER, or give data.variable=PM10 if the columns are stations."
        )
    measures = _distinct(_under_stations(measures, table, context), context)
    titled = _unit_in_title(table)
    return [
        replace(
            measure,
            unit=measure.unit or (titled if titled in FACTORS.get(measure.variable, ()) else ""),
            flags=_companions(measure, measures, table, *FLAGS),
            units=_companions(measure, measures, table, "unit"),
        )
        for measure in measures
    ]


def title_of(table: Table, vocabulary: Vocabulary, context: Context) -> tuple[str, str]:
    """The station and the variable in the names of the sheet, else the file, else its folder."""
    path = PurePosixPath(re.sub(r"(?i)(\.[a-z]+)?(\.gz)?$", "", context.name))
    folder = "" if path.parent.suffix.lower() == ".zip" else path.parent.name
    found = [vocabulary.in_title(title) for title in (table.sheet.title, path.name, folder)]
    station, variable = (next(filter(None, names), "") for names in zip(*found, strict=True))
    return station, variable if variable in UNITS else ""


def _with_codes(table: Table, vocabulary: Vocabulary, context: Context) -> Table:
    """Among station codes such as BIR and MAN, LON is London and no longitude."""
    unknown = [column.name.text for column in table.having("") if _numeric(column)]
    lengths = {len(text) if text.isupper() else 0 for text in unknown}
    variable = context.fact("variable") or title_of(table, vocabulary, context)[1]
    if len(unknown) < 2 or len(lengths) > 1 or variable not in POLLUTANTS:
        return table

    def is_code(column: Column) -> bool:
        name = column.name
        alike = name.text.isupper() and len(name.text) in lengths and name.role != "time"
        return alike and name.rank[0] == vocabulary.usual and name.variable not in POLLUTANTS

    columns = [
        replace(c, name=Name(c.name.text, rest=c.name.text)) if is_code(c) and _numeric(c) else c
        for c in table.columns
    ]
    return replace(table, columns=columns)


def _described(column: Column, table: Table, vocabulary: Vocabulary) -> Measure:
    labels, unit = {}, column.name.unit
    for row in table.above:
        role = vocabulary.meaning(row[0]).role
        label, colon, text = row[0].partition(":")
        if role in _LABELS and any(row[1:]):
            labels[role] = _nearest(row[1:], column.place - 1)
        elif colon and (role := vocabulary.meaning(label).role) in _LABELS:
            labels[role] = text.strip()
        elif column.place < len(row) and unit_named(row[column.place].strip("()[]")):
            unit = unit or row[column.place]
    variable, station = column.name.variable, labels.get("station", "")
    if column.name.rest and "variable" in labels:
        variable = ""  # the label knows better than a header such as Krakow-Ni(PM10)
    return Measure(column, variable, station, unit or labels.get("unit", ""), labels)


def _unit_in_title(table: Table) -> str:
    """The one unit in a title such as 'Hourly NO2 in ppb'."""
    titles = " ".join(row[0] for row in table.above if not any(row[1:]))
    units = {unit_named(text) for text in _CONCENTRATION.findall(titles)}
    return str(units.pop()) if len(units) == 1 else ""


def _nearest(row: list[str], place: int) -> str:
    """The cell at a place or, as with merged cells, the nearest to its left."""
    return next(filter(None, row[: place + 1][::-1]), "")


def _bare_values(candidates: list[Measure]) -> list[Measure]:
    bare = [m for m in candidates if m.column.name.role == "value" and not m.variable]
    return sorted(bare, key=lambda measure: measure.column.name.rank)


def _by_header(candidates: list[Measure], table: Table, context: Context) -> list[Measure]:
    """Columns named for a variable, alone or beside a station."""
    named = [measure for measure in candidates if measure.variable]
    plain = [measure for measure in named if not measure.column.name.rest]
    covered = {measure.variable for measure in plain}
    compound = [measure for measure in named if measure.variable not in covered]
    # The words beside a variable are stations if they form a pattern, or if nothing else is there.
    variables = Counter(measure.variable for measure in compound)
    rests = Counter(measure.column.name.rest for measure in compound)
    for measure in compound:
        name = measure.column.name
        patterned = variables[name.variable] > 1 or rests[name.rest] > 1 or not plain
        if patterned and (not table.having("station") or variables[name.variable] == 1):
            plain.append(replace(measure, station=measure.station or name.rest))
            context.note("Took stations' names from the headers.", not table.having("station"))
        else:
            context.warn(
                f"Ignored column {name.text}; data.columns.{key(name.variable)}='{name.text}' "
                f"would read it as {name.variable}."
            )
    return plain


def _station_columns(candidates: list[Measure], table: Table) -> list[Measure]:
    """Columns of numbers under unknown names, which are stations unless a column names those."""
    found = [
        replace(measure, station=measure.station or measure.column.name.rest)
        for measure in candidates
        if not measure.variable and measure.column.name.text and _numeric(measure.column)
    ]
    return [] if table.having("station") and len(found) > 1 else found


def _by_title(
    unnamed: list[Measure], table: Table, vocabulary: Vocabulary, context: Context
) -> list[Measure]:
    """Those whose variable is in a setting, above the header, or in the file's name."""
    stated = context.fact("variable")
    fallback = title_of(table, vocabulary, context)[1]
    if any(column.name.variable == fallback for column in table.columns):
        fallback = ""  # rain.csv with a rain column has other quantities beside it, not stations
    measures = []
    for measure in unnamed:
        label = measure.labels.get("variable")
        above = [vocabulary.meaning(_nearest(row, measure.column.place)) for row in table.above]
        names = [vocabulary.meaning(label)] if label else above[-1:]
        name = next((name for name in names if name.is_variable), None)
        if variable := stated or (name.variable if name else not label and fallback):
            unit = measure.unit or (name.unit if name else "")
            measures.append(replace(measure, variable=variable, unit=unit))
            context.note(f"Took the variable {variable} from the name.", not (stated or name))
    return measures


def _numeric(column: Column) -> bool:
    sample = column.cells.sample()
    return any(re.fullmatch(r"[-+−]?[\d.,]+( ?[^\d\s:/-]\S*)?", text) for text in sample)


def _under_stations(measures: list[Measure], table: Table, context: Context) -> list[Measure]:
    """Where variables repeat, stations are named in brackets or in a row above the header."""

    def repeats(measures: list[Measure]) -> bool:
        return len({(m.station, m.variable) for m in measures}) < len(measures)

    unnamed = not any(measure.station for measure in measures)
    if table.having("station") or not (repeats(measures) or context.layout.stations_above):
        return measures
    options = [[_nearest(row, m.column.place) for m in measures] for row in table.above[::-1]]
    for stations in [[measure.column.name.aside for measure in measures], *options][
        context.layout.stations_above :
    ]:
        placed = [replace(m, station=s) for m, s in zip(measures, stations, strict=True)]
        if (unnamed or repeats(measures)) and all(stations) and not repeats(placed):
            return placed
    return measures


def _distinct(measures: list[Measure], context: Context) -> list[Measure]:
    """One column for each station and variable: the one that was asked for, or the best named."""
    kept: dict[tuple[str, str], Measure] = {}
    for measure in sorted(measures, key=lambda measure: measure.column.name.rank):
        first = kept.setdefault((measure.station, measure.variable), measure)
        ours, theirs = measure.column.name, first.column.name
        if first is not measure and ours.rank[0] == theirs.rank[0]:
            both = f"Columns {theirs.text} and {ours.text} both hold {measure.variable}"
            if measure.variable in POLLUTANTS:
                raise InputError(f"{both}. Rename one, or set data.columns.ignore='{ours.text}'.")
            context.warn(f"{both}; used the first. data.columns chooses.")
    return sorted(kept.values(), key=lambda measure: measure.column.place)


def _companions(
    measure: Measure, measures: list[Measure], table: Table, *roles: str
) -> tuple[Column, ...]:
    """The flag or unit columns that speak of one measure: by name, by position, or of all."""
    columns, places = table.having(*roles), [other.column.place for other in measures]
    after = table.columns[measure.column.place + 1 :]
    adjoining = list(takewhile(lambda column: column.name.role in (*FLAGS, "unit"), after))
    general = [c.place for c in columns if not c.name.variable]
    interleaved = len(general) > 1 and any(general[0] < place < general[-1] for place in places)
    owners = {
        key(column.name.rest or column.name.text) for column in table.having("", "value", "other")
    }

    def applies(column: Column) -> bool:
        name, own = column.name, measure.column.name
        if name.variable and name.variable != measure.variable:
            return False
        if name.rest and key(name.rest) in owners:
            return key(name.rest) == key(own.rest or own.text)
        if name.variable:
            return column in adjoining or sum(m.variable == name.variable for m in measures) == 1
        repeated = sum(key(other.name.text) == key(name.text) for other in columns) > 1
        return column in adjoining or not (interleaved or repeated)

    return tuple(filter(applies, columns))
