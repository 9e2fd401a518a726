"""Saving result tables as CSV, Parquet or JSON."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from aqlib.errors import InputError
from aqlib.files import replacing

ENDINGS = (".csv", ".parquet", ".json")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def check_ending(path: Path) -> None:
    """Refuse an output name early, before the work that would fill it."""
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"Cannot write {path}: end the name in {', '.join(ENDINGS)}.")
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write `table` in the format that the name's ending picks, with times in ISO 8601."""
    check_ending(path)
    with replacing(path) as draft:
        match path.suffix.lower():
            case ".parquet":
                table.to_parquet(draft, index=False)
            case ".json":
                _iso_times(table).to_json(
                    draft, orient="records", force_ascii=False, double_precision=15
                )
            case _:
                _write_csv(_inert_text(_iso_times(table)), draft)


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    """Arrow is several times as fast as pandas, but quotes all text or none."""
    texts = [
        table.columns,
        *(table[name].cat.categories for name in table.select_dtypes("category")),
    ]
    quoted = any(text.astype(str).str.contains('[",\r\n]').any() for text in texts)
    style = "needed" if quoted else "none"
    options = csv.WriteOptions(quoting_style=style, quoting_header=style)
    csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path, options)


def _iso_times(table: pd.DataFrame) -> pd.DataFrame:
    return _recode(table, ["datetime", "datetimetz"], pd.Timestamp.isoformat)


def _inert_text(table: pd.DataFrame) -> pd.DataFrame:
    return _recode(table, ["object", "str", "category"], as_text).rename(columns=as_text)


def _recode(table: pd.DataFrame, kinds: list[str], code: Callable[..., object]) -> pd.DataFrame:
    """Apply `code` once to each distinct value in the columns of the given kinds."""
    table = table.copy(deep=False)
    for name in table.select_dtypes(kinds):
        table[name] = table[name].astype("category").cat.rename_categories(code)
    return table
