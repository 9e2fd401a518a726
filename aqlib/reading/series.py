"""From a table to its series: one for each station, variable and instrument."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import tzinfo

import numpy as np

from aqlib.errors import InputError
from aqlib.reading.columns import Measure, find_measures, title_of
from aqlib.reading.context import Context
from aqlib.reading.names import Vocabulary
from aqlib.reading.places import place_in, place_of
from aqlib.reading.sheets import UnusableError
from aqlib.reading.source import Place
from aqlib.reading.spelling import excerpt, printable
from aqlib.reading.stamps import DAY, HOUR
from aqlib.reading.tables import Column, Table
from aqlib.reading.times import over_an_hour, read_issue_times, read_times
from aqlib.reading.units import FACTORS, unit_named
from aqlib.reading.values import Decimal, Numbers, flagged, read_numbers, split_flag
from aqlib.schema import Array
from aqlib.tables import FORMULA_STARTS


@dataclass(frozen=True, eq=False)
class Series:
    """One file's values of one variable at one station, still in the file's unit."""

    context: Context
    station: str
    named: bool
    """False if the station's name is only a guess from the file's."""
    variable: str
    instrument: str
    unit: str | None
    values: Array
    """NaN where a row has none."""
    moments: Array
    """For each value, a second within the hour that it belongs to."""
    step: float
    """Seconds between values, at most an hour."""
    zone: tzinfo | None
    ending: bool
    place: Place | None
    issued: Array | None

    def period(self) -> tuple[int, int]:
        """The first and the last moment that has a value."""
        moments = self.moments[~np.isnan(self.values)]
        return moments.min(), moments.max()


def read_series(table: Table, vocabulary: Vocabulary, context: Context) -> list[Series]:
    measures = find_measures(table, vocabulary, context)
    decimal = Decimal([measure.column for measure in measures], table.sheet)
    numbers = {measure: _valid_numbers(measure, decimal, context) for measure in measures}
    valued = np.logical_or.reduce([~np.isnan(column.values) for column in numbers.values()])
    times = read_times(table, valued, context)
    issued = read_issue_times(table, times, valued, context)
    keys = _key_columns(table, vocabulary)
    stated = context.fact("station")
    default = stated or title_of(table, vocabulary, context)[0]

    found, others, slow = [], [], np.sum(times.too_long & valued)
    for rows in _groups(keys, ~np.isnan(times.seconds) & ~times.too_long):
        station, label, instrument = (_joined(columns, rows[0]) for columns in keys)
        if keys[0] and not station:
            context.warn("Left out {n} rows without a station.", valued[rows].sum())
            continue
        name = vocabulary.meaning(label)
        moments, step = _moments(times.of(rows), times.ending)
        for measure, column in numbers.items():
            variable = measure.variable or (name.variable if name.is_variable else "")
            values = column.values if len(rows) == len(valued) else column.values[rows]
            if not variable:
                others.append(label)
                continue
            if step >= DAY or over_an_hour(measure.labels.get("duration", "")):
                slow += np.sum(~np.isnan(values))
                continue
            said = column.unit or measure.unit or ("" if measure.variable else name.unit)
            where = _station(station or measure.station, context)
            above = map(measure.labels.get, ("latitude", "longitude"))
            place = place_in(table, rows[0]) or place_of(*above)
            found += [
                Series(
                    context,
                    station=where or default,
                    named=bool(where or stated),
                    variable=variable,
                    instrument=instrument and f"{instrument} {label}",
                    unit=unit,
                    values=part,
                    moments=moments,
                    step=min(step, HOUR),
                    zone=times.zone,
                    ending=times.ending,
                    place=place,
                    issued=None if issued is None else issued[rows],
                )
                for unit, part in _by_unit(measure, variable, said, rows, values, context)
            ]

    others = list(dict.fromkeys(filter(None, others)))
    if not found and slow:
        raise UnusableError("It holds means over more than an hour; hourly values are needed.")
    if not found:
        unknown = f" data.columns can say what {excerpt(others)} means." if others else ""
        raise UnusableError(f"It holds no valid value of a known variable.{unknown}")
    context.warn("Left out {n} means over more than an hour.", slow)
    context.note(f"Ignored the variables {excerpt(others)}.", len(others))
    _note_ignored(table, measures, context)
    return found


def _valid_numbers(measure: Measure, decimal: Decimal, context: Context) -> Numbers:
    numbers = read_numbers(measure.column, decimal, context)
    if numbers.unread:
        count = measure.column.cells.map(set(numbers.unread).__contains__).sum()
        where = measure.variable or measure.column.name.text
        example = excerpt(numbers.unread[:1])
        context.warn(f"Masked {{n}} cells of {where} that are no numbers, like '{example}'.", count)
    values = numbers.values
    for column in measure.flags:
        valued = ~np.isnan(values)
        invalid = flagged(column, valued, context) & valued
        context.note(f"Masked {{n}} values ruled out by column {column.name.text}.", invalid.sum())
        values = np.where(invalid, np.nan, values)
    return replace(numbers, values=values)


def _key_columns(table: Table, vocabulary: Vocabulary) -> list[list[Column]]:
    """What names each row's station, variable and instrument: all stated columns, or the best."""

    def best(role: str) -> list[Column]:
        columns = [column for column in table.having(role) if column.cells.sample()]
        layers = [column.name.rank[0] for column in columns]
        stated = layers and layers[0] < vocabulary.usual and role == "station"
        return columns[: layers.count(layers[0]) if stated else 1]

    return [best("station"), best("variable"), best("instrument")]


def _joined(columns: list[Column], row: int) -> str:
    return "-".join(re.sub(r"^(\d+)\.0$", r"\1", column.cells[row]) for column in columns)


def _groups(keys: list[list[Column]], usable: Array) -> list[Array]:
    """The usable rows, parted by their keys, each part in the file's order."""
    rows = np.flatnonzero(usable)
    codes = [column.cells.codes[rows] for columns in keys for column in columns]
    codes = [code.astype(np.min_scalar_type(code.max(initial=0))) for code in codes]  # sorts faster
    if not codes or not len(rows):
        return [rows] if len(rows) else []
    order = np.lexsort(codes)
    changes = np.logical_or.reduce([np.diff(code[order]) != 0 for code in codes])
    return np.split(rows[order], np.flatnonzero(changes) + 1)


def _moments(seconds: Array, ending: bool) -> tuple[Array, float]:
    """A moment inside the hour that each value belongs to, and the usual step between values."""
    steps = np.diff(np.sort(seconds))
    steps = steps[steps > 0]
    short = steps[steps < 0.75 * HOUR]
    if len(short) > len(steps) // 100:  # also where a logger went from hours to minutes
        return (seconds - ending).astype(np.int64), float(np.median(short))
    step = float(np.median(steps)) if len(steps) else HOUR
    if step >= DAY and (len(steps) < 2 or (steps % HOUR).any() or (steps < DAY - HOUR).any()):
        step = HOUR  # sparse, not daily
    return (seconds + (HOUR // 2 - 1) - HOUR * ending).astype(np.int64), max(step, HOUR)


def _station(label: str, context: Context) -> str:
    pattern = context.layout.station_pattern
    if pattern and (found := pattern.search(label)):
        return found[1]
    if label.startswith("'") and label[1:].startswith(FORMULA_STARTS):
        label = label[1:]  # as `aqlib.tables` protects it from spreadsheets
    return printable(label)


def _by_unit(
    measure: Measure, variable: str, said: str, rows: Array, values: Array, context: Context
) -> Iterator[tuple[str | None, Array]]:
    """Each unit in which the series has values, and those values with NaN for the others."""
    valued = ~np.isnan(values)
    parts = {said: values} if valued.any() else {}
    for column in measure.units[:1] or measure.flags[:1]:
        codes = column.cells.codes[rows]
        texts = {code: column.cells.texts[code] for code in np.unique(codes[valued])}
        if not measure.units:
            texts = {code: split_flag(text)[1] for code, text in texts.items()}
            texts = {code: text if unit_named(text) else "" for code, text in texts.items()}
        if len(written := set(texts.values()) - {""}) == 1:
            parts = {written.pop(): values}
        elif written:
            parts = {
                text or said: np.where(
                    np.isin(codes, [c for c in texts if texts[c] == text]), values, np.nan
                )
                for text in sorted(set(texts.values()))
            }
    for text, part in parts.items():
        named = unit_named(text.strip("()[]"))
        unit = context.unit(variable, named if named in FACTORS[variable] else None)
        if unit is None and text.strip("-"):
            raise InputError(
                f"{variable} is in '{excerpt([text])}', which is not among "
                f"{', '.join(FACTORS[variable])}. If it means one, set data.units.{variable}=."
            )
        yield unit, part


def _note_ignored(table: Table, measures: list[Measure], context: Context) -> None:
    used = {measure.column.place for measure in measures}
    unused = [c for c in table.having("", "value", "other", "ignore") if c.place not in used]
    names = [column.name.text for column in unused if column.name.text]
    context.note(f"Ignored the columns {excerpt(names, 12)}.", len(names))
