"""Cells as numbers: decimal marks, compass points, missing-value codes and validity flags."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aqlib.errors import InputError
from aqlib.reading.context import Context
from aqlib.reading.sheets import Sheet
from aqlib.reading.spelling import excerpt, key, tidy
from aqlib.reading.tables import Column
from aqlib.reading.units import unit_named
from aqlib.schema import Array

CODES = (
    -9.999,
    -99,
    -99.9,
    -99.99,
    -200,
    -999,
    -999.9,
    -999.99,
    -9999,
    -99999,
    9999,
    9999.9,
    99999,
)
_NOTHING = re.compile("|na|nan|n?null|none|nil|nd|nodata|missing|calm|vrb|variable|cv|m")
_POINTS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw".split()  # noqa: SIM905
_COMPASS = {point: 22.5 * place for place, point in enumerate(_POINTS)}
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_DECIMAL = re.compile(r"-?\d+,\d+")
_WRITTEN = re.compile(r"([-+]?[.,]?\d(?:[\d.,]|[ '’](?=\d{3}))*(?:[eE][-+]?\d+)?) ?(.*)")
_GOOD = re.compile(
    "|v|ok|good|valid(ated)?|verified|ratified|provisional|preliminary|unverified|pass(ed)?|normal"
    "|measured|active|final|raw|na|none"
)
_BAD = re.compile(
    "i|(in|not)valid.*|missing|nodata|bad|suspect|err(or)?|fail.*|fault.*|reject.*|cal|calib.*"
    "|maint.*|offline|down|zero|span|void|filled|imputed|interpolated|estimated"
)


@dataclass(frozen=True)
class Numbers:
    values: Array
    unit: str = ""
    """What follows the numbers within their cells."""
    unread: Sequence[str] = ()
    """Texts that are neither numbers nor usual words for nothing."""


@dataclass(frozen=True)
class Decimal:
    """Settles whether 1,234 is about one or about a thousand, from a table's other numbers."""

    columns: list[Column]
    sheet: Sheet

    def is_point(self, column: Column, context: Context) -> bool:
        """Whether it is plain at a glance that any point in the column is a decimal point."""
        stated = context.fact("decimal")
        if self.sheet.typed or stated == "point" or (not stated and self._point_in_top):
            return True
        return not column.cells.contains(".")

    def thousands_mark(self, column: Column, context: Context) -> str:
        """The point or the comma, if either separates thousands in this column."""
        if not _any(column, r"^[-+−]?[1-9]\d{0,2}[.,]\d{3}($|[^\d.,])"):
            return ""
        marks = {context.fact("decimal")} - {None} or _decimal_marks(column) or self._marks
        # 950 beside 1.050 suggests thousands; 9 beside 1.050 does not.
        if not marks and (_any(column, ",") or (_any(column, r"^\d{3}$") and not self.sheet.typed)):
            example = next(text for text in column.cells.texts if re.search(r"[.,]\d{3}", text))
            raise InputError(
                f"In column {column.name.text}, {example} may have a decimal or a thousands mark. "
                "Set data.decimal=point or data.decimal=comma."
            )
        return (
            ","
            if marks == {"point"}
            else "."
            if marks == {"comma"} and not self.sheet.typed
            else ""
        )

    @cached_property
    def _point_in_top(self) -> bool:
        places = {column.place for column in self.columns}
        cells = (cell for row in self.sheet.top[-20:] for n, cell in enumerate(row) if n in places)
        return any(re.fullmatch(r"-?\d+\.(\d\d?|\d{4,})", cell) for cell in cells)

    @cached_property
    def _marks(self) -> set[str]:
        return set().union(*map(_decimal_marks, self.columns))


def read_numbers(column: Column, decimal: Decimal, context: Context) -> Numbers:
    missing = [code for facts in context.layers for code in facts.missing]
    values = column.cells.floats()
    if values is not None and decimal.is_point(column, context):
        numbers = Numbers(values)
    else:
        numbers = _written(column, decimal.thousands_mark(column, context), missing)
    codes = np.array([*CODES, *(_number(code, "")[0] for code in missing), np.inf, -np.inf])
    values = numbers.values
    near = codes[(codes >= np.fmin.reduce(values)) & (codes <= np.fmax.reduce(values))]
    if not len(near):
        return numbers
    coded = np.isin(values, near)
    context.note("Masked {n} missing-value codes.", coded.sum())
    return replace(numbers, values=np.where(coded, np.nan, values))


def flagged(column: Column, valued: Array, context: Context) -> Array:
    """Whether a column of flags marks each row as invalid."""
    listed = {key(flag) for flag in context.fact("valid") or ()}
    role = column.name.role

    def verdict(text: str) -> float:
        """1 for invalid, 0 for valid and NaN for a flag of unknown meaning."""
        text = split_flag(text)[0].removesuffix(".0")
        if not text or listed:
            return bool(text) and (text.startswith("-") or key(text) not in listed)
        if role != "flag" and re.fullmatch(r"-?\d+|true|false|yes|no|[tfyn]", text.lower()):
            yes = int(text) > 0 if text[-1].isdigit() else text[0].lower() in "ty"
            return yes == (role == "invalid")
        return 0 if _GOOD.fullmatch(key(text)) else 1 if _BAD.fullmatch(key(text)) else np.nan

    verdicts = column.cells.map(verdict).astype(float)
    if (unknown := np.isnan(verdicts) & valued).any():
        flags = [column.cells.texts[code] for code in np.unique(column.cells.codes[valued])]
        if len(flags) > 1 or not unknown.any():
            raise InputError(
                f"Column {column.name.text} holds the flags {excerpt([f for f in flags if f])}. "
                f"List those of good values, as in data.valid=[{flags[0] or 0}], "
                f"or set data.columns.ignore='{column.name.text}'."
            )
        context.warn(f"Took the flag {excerpt(flags)} as valid; data.valid lists the good flags.")
    return verdicts == 1


def split_flag(text: str) -> tuple[str, str]:
    """The flag and the unit in a cell such as 'V ugm-3'."""
    flag, _, rest = text.partition(" ")
    return (flag, rest) if len(flag) <= 2 and rest else (text, "")


def _any(column: Column, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(column.cells.labels, pattern)).as_py())


def _decimal_marks(column: Column) -> set[str]:
    """The marks that a column uses in a way that can only be decimal: 0,123 or 1,5 or 1.234,5."""
    proof = r"^[-+−]?((0?|\d{4,}|\d+[ .,]\d{3})@\d+($|[^\d.,])|\d+@(\d\d?|\d{4,})($|[^\d.,]))"
    marks = {"point": r"\.", "comma": ","}
    return {name for name, mark in marks.items() if _any(column, proof.replace("@", mark))}


def _written(column: Column, grouping: str, missing: list[str]) -> Numbers:
    labels = column.cells.labels
    plain = pc.match_substring_regex(labels, _PLAIN)
    values = pc.if_else(plain, labels, "nan").cast(pa.float64()).to_numpy().copy()
    odd = np.flatnonzero(np.isnan(values) | ("." in grouping))
    units, unread = set(), []
    for place, text in zip(odd, labels.take(odd).to_pylist(), strict=True):
        values[place], unit = _number(text, grouping)
        units.add(unit or "")
        if unit is None and not _NOTHING.fullmatch(key(text)) and text not in missing:
            if key(text) in _COMPASS and column.name.variable in ("wind_direction", ""):
                values[place] = _COMPASS[key(text)]
                units.add("°")
            else:
                unread.append(text)
    if len(units := units - {""}) > 1 and column.name.variable:
        raise InputError(f"Column {column.name.text} mixes units: {excerpt(sorted(units))}.")
    return Numbers(values.take(column.cells.codes), units.pop() if len(units) == 1 else "", unread)


def _number(text: str, grouping: str) -> tuple[float, str | None]:
    """The number and the unit after it; NaN and None for any other text."""
    if grouping != "," and _DECIMAL.fullmatch(text):
        return float(text.replace(",", ".")), ""
    found = _WRITTEN.fullmatch(text if text.isascii() else tidy(text).replace("–", "-"))
    unit = unit_named(found[2]) if found and found[2] else ""
    if not found or unit is None:
        return np.nan, None
    digits = re.sub("[ '’]", "", found[1])
    marks = re.findall("[.,]", digits)
    if len(marks) > 1 or (marks and marks[0] == grouping):
        digits = re.sub(rf"(?<=\d)[{marks[0]}](?=\d{{3}}(?!\d))", "", digits)
    try:
        return float(digits.replace(",", ".")), unit
    except ValueError:
        return np.nan, None
