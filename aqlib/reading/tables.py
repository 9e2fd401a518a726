"""Finding the tables in a sheet: their headers, the rows above them and their columns."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from aqlib.errors import InputError
from aqlib.reading.context import Context
from aqlib.reading.names import TIME_ROLES, Name, Vocabulary
from aqlib.reading.sheets import Cells, Sheet, UnusableError
from aqlib.reading.stamps import is_count, is_date
from aqlib.schema import Array

_NUMERIC = re.compile(r"[-+]?[\d.,]+")
_YEAR = re.compile(r"(19|20)\d\d")
_HOUR_HEADER = re.compile(r"(?i)(?:h|hr|hour)?[ _]?(\d\d?)(?:h|:00|:00:00)?")


@dataclass(frozen=True, eq=False)
class Column:
    place: int
    name: Name
    cells: Cells

    def holds(self, kind: Callable[[str], object]) -> bool:
        """Whether most of a sample of its texts are of a kind."""
        sample = self.cells.sample()
        return 2 * sum(bool(kind(text)) for text in sample) >= len(sample) > 0


@dataclass(frozen=True, eq=False)
class Table:
    sheet: Sheet
    above: list[list[str]]
    """The rows before the data, apart from the header."""
    columns: list[Column]
    lines: Array
    """Each row's number in the file, for messages."""

    def having(self, *roles: str) -> list[Column]:
        """The columns in these roles, best name first."""
        found = [column for column in self.columns if column.name.role in roles]
        return sorted(found, key=lambda column: column.name.rank)

    def heading(self) -> str:
        return "\n".join(map(",".join, self.above))

    def dates(self) -> list[Column]:
        named = self.having("time", "day", "hour")
        return [column for column in named if column.holds(is_date) or column.holds(is_count)]

    def take(self, rows: Array) -> "Table":
        columns = [replace(column, cells=column.cells.take(rows)) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[rows])


def find_tables(sheet: Sheet, vocabulary: Vocabulary, context: Context) -> Iterator[Table]:
    """A sheet holds one table, or several under each other, each with its header."""
    top, header = sheet.top, list(context.fact("header") or ())
    at = -1 if header else _header_row(top, vocabulary)
    below = [number for number in range(at + 1, len(top)) if any(top[number])]
    if not below:
        raise UnusableError("It has no rows of data.")
    least = 0 if at >= 0 else max(map(len, top)) // 2
    start = next((n for n in below if len(top[n]) > least and _is_data(top[n])), below[0])
    if at < 0 and not header:
        if len(top[start]) < 25 or any(top[start][25:]):
            raise UnusableError("It has no header. Name its columns: data.header=[time,PM10].")
        header = ["date", *map(str, range(24))]
    cells = sheet.body(start)
    lines = np.arange(len(cells[0])) + start + 1
    header = header or top[at]
    if len(header) == len(top[start]) - 1 and top[start][0] == "1":  # R's row names
        header = ["row", *header]
    above = [row for n, row in enumerate(top[:start]) if n != at and any(row)]
    for table in _split(
        _named(Table(sheet, above, [], lines), header, cells, vocabulary), vocabulary
    ):
        yield _by_hour(table)


def _is_data(row: list[str]) -> bool:
    cells = list(filter(None, row))
    numbers = [cell for cell in cells if _NUMERIC.fullmatch(cell)]
    return (
        (len(numbers) > 1 and numbers[0] == cells[0])
        or (len(numbers) > 3 and any(map(_YEAR.fullmatch, numbers)))
        or any(is_date(cell) or (cell.isdigit() and is_count(cell)) for cell in cells)
    )


def _header_row(top: list[list[str]], vocabulary: Vocabulary) -> int:
    """The fullest row that names a time, else the fullest before the data; -1 if there is none."""
    scores, run, last = {}, 0, -1
    for number, row in enumerate(top):
        if any(row) and not any(map(is_date, row)):
            roles = [vocabulary.meaning(cell).role for cell in row if not _NUMERIC.fullmatch(cell)]
            timed = sum(map(bool, row)) > 1 and not set(TIME_ROLES).isdisjoint(roles)
            if not _is_data(row) or (timed and not _NUMERIC.fullmatch(row[0])):
                known = sum(map(bool, roles)) + roles.count("value")
                scores[number] = timed, sum(map(bool, row[1:])), known
        if any(row):
            run, last = (0, last) if number in scores else (run + 1, number)
        if run > 8:
            break
    width = sum(map(bool, top[last])) if last >= 0 else 0
    wide = [
        number for number, (timed, filled, _) in scores.items() if timed or 2 * filled >= width - 1
    ]
    before = [number for number in wide if number < last] or wide
    return max(before, key=scores.__getitem__, default=-1)


def _named(table: Table, header: list[str], cells: list[Cells], vocabulary: Vocabulary) -> Table:
    for extra in cells[len(header) :]:
        if len(rows := np.flatnonzero(extra.map(bool))):
            raise InputError(
                f"Line {table.lines[rows[0]]} has more cells than the header. "
                "Look for a stray separator, or a decimal comma without quotes."
            )
    pairs = enumerate(zip(header, cells, strict=False))
    columns = [Column(n, vocabulary.meaning(text), column) for n, (text, column) in pairs]
    table = replace(table, columns=columns)
    if not (table.dates() or table.having("year")):  # then dates are known by their look
        unnamed = (c for c in columns if c.name.role != "issued" and c.holds(is_date))
        if found := next(unnamed, None):
            columns[found.place] = replace(found, name=Name(found.name.text, "time"))
    values = [column.name.variable for column in table.having("value")]
    if not table.having("variable") and not (values and all(values)):
        unnamed = (c for c in table.having("", "station") if c.holds(vocabulary.is_quantity))
        if found := next(unnamed, None):
            columns[found.place] = replace(found, name=Name(found.name.text, "variable"))
    return table


def _split(table: Table, vocabulary: Vocabulary) -> Iterator[Table]:
    """Part the table wherever a header comes again in its column of times."""
    names = {column.name.text for column in table.columns if column.name.role}
    again = [row for c in table.having(*TIME_ROLES)[:1] for row in c.cells.rows_with(names - {""})]
    if not again:
        yield table
        return

    def row(number: int) -> list[str]:
        return [column.cells[number] for column in table.columns]

    above = table.above
    for start, stop in pairwise([-1, *again, len(table.lines)]):
        end = stop
        while end > start + 1 and not _is_data(row(end - 1)):
            end -= 1
        part = replace(table.take(np.arange(start + 1, end)), above=above)
        cells = [column.cells for column in part.columns]
        if len(part.lines):
            yield part if start < 0 else _named(part, row(start), cells, vocabulary)
        above = [*table.above, *filter(any, map(row, range(end, stop)))]


def _by_hour(table: Table) -> Table:
    """Turn a row a day, with a column for each of its hours, into a row an hour."""
    found = [(_HOUR_HEADER.fullmatch(column.name.text), column) for column in table.columns]
    hours = {int(hour[1]): column for hour, column in found if hour}
    if len(hours) != 24 or max(hours) > 24 or table.having("hour"):
        return table
    days = np.arange(len(table.lines))
    others = [column for hour, column in found if not hour]
    table = replace(table, columns=others).take(np.tile(days, 24))
    clock = Cells.of([str(hour) for hour in range(24)]).take(np.arange(24).repeat(len(days)))
    values = Cells.of(np.concatenate([column.cells.map(str) for column in hours.values()]))
    added = [
        Column(len(found), Name("hour beginning", "hour"), clock),
        Column(len(found) + 1, Name("value", "value"), values),
    ]
    return replace(table, columns=[*table.columns, *added])
