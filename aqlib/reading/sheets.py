"""From a file's bytes to sheets of text cells, whatever its format.

A column is held as its distinct texts and an index into them, so each text is interpreted once.
"""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any, Self, SupportsIndex

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from aqlib.errors import InputError
from aqlib.reading.files import MAX_FILE_BYTES, PARQUET, WORKBOOKS, File, check_size
from aqlib.schema import Array

TOP_ROWS = 100
MAX_SHEET_CELLS = 50_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class UnusableError(InputError):
    """A table without hourly measurements, which a folder may hold beside the others."""


class Cells:
    """One column: its distinct `labels`, and for each row the place of its label."""

    def __init__(self, column: pa.Array | pa.ChunkedArray, null: str = "") -> None:
        self._column, self._null = column, null

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        return cls(pa.array(texts, pa.string()))

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        return pa.chunked_array(self._column.dictionary_encode()).combine_chunks()

    @cached_property
    def labels(self) -> pa.StringArray:
        """The last is the text that null stands for."""
        texts = pc.utf8_trim_whitespace(self._encoded.dictionary.cast(pa.string()))
        return pa.concat_arrays([texts, pa.array([self._null])])

    @cached_property
    def codes(self) -> Array:
        indices = self._encoded.indices
        return (
            indices.fill_null(len(self.labels) - 1) if indices.null_count else indices
        ).to_numpy()

    @cached_property
    def texts(self) -> list[str]:
        return self.labels.to_pylist()

    def __getitem__(self, row: SupportsIndex) -> str:
        return self.labels[self.codes[row]].as_py()

    def __len__(self) -> int:
        return len(self._column)

    def floats(self) -> Array | None:
        """The quick way to read a column of nothing but plain numbers."""
        if self._column.type == pa.float32():
            return None  # through text, 0.1 stays 0.1
        try:
            self._column[:50].cast(pa.float64())  # fail early
            return np.asarray(self._column.cast(pa.float64()))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return None

    def contains(self, text: str) -> bool:
        return bool(pc.any(pc.match_substring(self._column, text)).as_py())

    def rows_with(self, texts: Iterable[str]) -> Array:
        found = pc.is_in(self.labels, pa.array(texts, pa.string()))
        return np.flatnonzero(found.to_numpy(zero_copy_only=False).take(self.codes))

    def map(self, meaning: Callable[[str], Any]) -> Array:
        """`meaning` of each row's text."""
        return np.array([meaning(text) for text in self.texts]).take(self.codes)

    def take(self, rows: Array) -> Self:
        return type(self)(self.labels.take(self.codes[rows]))

    def sample(self) -> list[str]:
        """Some of the texts that are not empty."""
        return [text for text in self.labels[:-1][:40].to_pylist() if text]


@dataclass(frozen=True)
class Sheet:
    title: str
    top: list[list[str]]
    """The first rows, among which is the header."""
    body: Callable[[int], list[Cells]]
    """The columns, from a given row down."""
    typed: bool = False
    """Whether numbers were stored as numbers, so that a point can only be a decimal point."""
    zone: str | None = None
    encoding: str = "utf_8"
    cut_short: bool = False
    """Whether a last row was left out because the file ends in the middle of it."""


def read_sheets(file: File, encoding: str | None) -> Iterator[Sheet]:
    data = file.content()
    try:
        if file.ending in PARQUET:
            yield _parquet(data)
        elif file.ending in WORKBOOKS:
            yield from _workbook(data)
        elif file.ending == ".json":
            raise InputError("JSON is not read. Give CSV, xlsx or Parquet.")
        else:
            yield _text(data, encoding)
    except (
        pa.ArrowException,
        CalamineError,
        csv.Error,
        zipfile.BadZipFile,
        zlib.error,
        OSError,
    ) as error:
        cause = str(error).partition("\n")[0][:100]
        raise InputError(f"It is damaged, or not a {file.ending} file ({cause}).") from None


def _parquet(data: bytes) -> Sheet:
    file = pq.ParquetFile(pa.BufferReader(data))
    cells = file.metadata.num_rows * file.metadata.num_columns
    check_size("Unpacked, it", 4 * cells, MAX_FILE_BYTES)
    table = file.read().flatten()
    table = table.select([n for n, f in enumerate(table.schema) if not pa.types.is_nested(f.type)])
    columns = [Cells(column) for column in table.columns]
    zones = [field.type.tz for field in table.schema if getattr(field.type, "tz", None)]
    rows = [[column[row] for column in columns] for row in range(min(len(table), 3))]
    return Sheet("", [table.column_names, *rows], lambda _: columns, True, next(iter(zones), None))


def _workbook(data: bytes) -> Iterator[Sheet]:
    if zipfile.is_zipfile(io.BytesIO(data)):
        _check_extent(zipfile.ZipFile(io.BytesIO(data)))
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for title in book.sheet_names:
        cells = book.get_sheet_by_name(title, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
        rows = [list(map(_cell_text, row)) for row in cells]
        yield Sheet(
            title if len(book.sheet_names) > 1 else "",
            rows[:TOP_ROWS],
            lambda start, rows=rows: _transposed(rows[start:]),  # type: ignore[misc]
        )


def _check_extent(book: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far out can take all memory."""
    check_size("Unpacked, it", sum(part.file_size for part in book.infolist()), MAX_FILE_BYTES)
    for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").match, book.namelist()):
        if corner := re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)', book.open(name).read(4096)):
            width = sum((letter - 64) * 26**n for n, letter in enumerate(corner[1][::-1]))
            if width * int(corner[2]) > MAX_SHEET_CELLS:
                raise InputError(
                    f"A sheet reaches cell {(corner[1] + corner[2]).decode()}, over the limit of "
                    f"{MAX_SHEET_CELLS:,} cells. Delete its unused rows and columns."
                )


def _cell_text(cell: object) -> str:
    if isinstance(cell, timedelta):  # how a spreadsheet keeps 24:00
        return "{}:{:02}".format(*divmod(round(cell.total_seconds() / 60), 60))
    if isinstance(cell, float):
        text = str(cell).removesuffix(".0")
        return text + "0" * (text[-4:-3] == ".")  # 1.2340 cannot be taken for thousands
    return str(cell).strip()


def _text(data: bytes, encoding: str | None) -> Sheet:
    allowed = [encoding] if encoding else ENCODINGS
    # Tables look like noise to the library's test of prose, so it gets one character to judge.
    decoded = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=1, threshold=9, cp_isolation=allowed
    ).best()
    if decoded is None:
        raise UnusableError(
            f"It is not text in {encoding or 'UTF-8 or a Western encoding'}. "
            "Name its encoding, as in data.encoding=cp1250."
        )
    text = str(decoded)
    first = list(islice(io.StringIO(text[: 2**18], newline=None), TOP_ROWS))
    separator = _separator(first)

    def parse(lines: Iterable[str]) -> Any:
        lines = map(str.strip, lines) if separator == " " else lines
        return csv.reader(lines, delimiter=separator, skipinitialspace=True)

    # A file that is still being written may end inside a number, and 251 must not become 2.
    whole, _, rest = text.rpartition("\n")
    above = whole[whole.rfind("\n") + 1 :]
    full, last = (next(parse(part.splitlines()[-1:]), ()) for part in (above, rest))
    cut_short = len(last) < len(full) and bool(re.search(r"\d", rest))
    if cut_short:
        text, first = whole, first[: whole.count("\n") + 1]

    reader = parse(first)
    top, ends = [], [0]
    for row in reader:
        top.append([cell.strip() for cell in row])
        ends.append(reader.line_num)

    def body(start: int) -> list[Cells]:
        if separator != " " and not any(f'{separator} "' in line for line in first):
            try:
                return _rectangle(text.encode(), separator, ends[start], len(top[start]))
            except pa.ArrowInvalid:
                pass  # rows of several lengths
        rows = list(islice(parse(io.StringIO(text, newline=None)), start, None))
        if separator == " " and len({len(row) for row in rows if row and row[0][:1].isdigit()}) > 1:
            raise InputError("Spaces separate its cells, and some rows lack one. Save it as CSV.")
        return _transposed(rows)

    return Sheet("", top, body, encoding=decoded.encoding, cut_short=cut_short)


def _separator(lines: list[str]) -> str:
    """The one that splits most lines into the same number of cells."""
    bare = [re.sub(r'"[^"]*"', "", line) for line in lines if line.strip()]

    def agreement(separator: str) -> int:
        counts = Counter(line.count(separator) for line in bare if separator in line)
        return max(counts.values(), default=0)

    best = max("\t;|,", key=agreement)
    return best if 4 * sum(best in line for line in bare) > len(bare) else " "


def _rectangle(data: bytes, separator: str, skip: int, width: int) -> list[Cells]:
    names = [str(place) for place in range(width)]
    null = "NA" if f"{separator}NA".encode() in data else ""
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(
            column_names=names, skip_rows=skip, use_threads=False, block_size=2**22
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[null],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    return [Cells(column, null) for column in table.columns]


def _transposed(rows: Sequence[Sequence[str]]) -> list[Cells]:
    return [Cells.of(column) for column in zip_longest(*rows, fillvalue="")]
