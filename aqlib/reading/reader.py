"""The reader: files -> sheets -> tables -> series -> panel, with an account of each step."""

import json
from dataclasses import replace
from functools import lru_cache
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from aqlib.errors import InputError
from aqlib.reading.account import Account, Reading
from aqlib.reading.checks import in_own_units, stuck_runs
from aqlib.reading.context import Context
from aqlib.reading.files import File, download, find_files
from aqlib.reading.hourly import Clock, to_hours
from aqlib.reading.join import join
from aqlib.reading.names import Vocabulary
from aqlib.reading.places import lists_stations, read_places
from aqlib.reading.series import Series, read_series
from aqlib.reading.sheets import Sheet, UnusableError, read_sheets
from aqlib.reading.source import Layout, Place, Source, matches
from aqlib.reading.spelling import excerpt, key
from aqlib.reading.stations import locate, name_stations
from aqlib.reading.tables import find_tables
from aqlib.variables import UNITS, relative_humidity

Where = Source | str | PathLike[str] | list[Any] | tuple[Any, ...]
UNNAMED = "station"


def read(where: Where, **settings: Any) -> Reading:
    """Read a `Source`, or files, folders and zips with settings: `read("data", zone="UTC+1")`."""
    source, account = _source(where, settings), Account()
    if source.simulated and not source.path:
        from aqlib.simulate import simulated_city  # brings in scipy

        return Reading(simulated_city(), ("These data are simulated and describe no real place.",))
    written, places = _gather(source, account, forecasts=False)
    found = name_stations(in_own_units(written), source, UNNAMED)
    if not found:
        raise InputError(f"No value is possible. {account.warnings.lines()[-1]}")
    times, hourly = to_hours(found, source, account)
    stuck = stuck_runs(times, hourly, account)
    panel = join(times, hourly, found, locate(found, places, source), account)
    return Reading(panel, account.warnings.lines(), account.notes.lines(), _files(written), stuck)


def read_forecasts(where: Where, **settings: Any) -> pd.DataFrame:
    """Forecast weather as rows of issue_time, valid_time, station, variable and value.

    A file that names no station gives the station "", and one without issue times gives NaT.
    The warnings are in `attrs["warnings"]`.
    """
    source, account = _source(where, settings), Account()
    written = [s if s.named else replace(s, station="") for s in _gather(source, account, True)[0]]
    found = name_stations(in_own_units(written), source, "")
    clock = Clock.common(found, source)
    rows = (
        pd.concat(
            pd.DataFrame(
                {
                    "issue_time": clock.times(np.nan * s.values if s.issued is None else s.issued),
                    "valid_time": clock.starts(clock.hours(s.moments)),
                    "station": s.station,
                    "variable": s.variable,
                    "value": s.values,
                }
            )
            for s in found
        )
        .dropna(subset="value")
        .drop_duplicates()
    )
    keys = ["issue_time", "valid_time", "station"]
    if (twice := rows.duplicated([*keys, "variable"])).any():
        row = rows[twice].iloc[0]
        raise InputError(
            f"There are several forecasts of {row.variable} for {row.valid_time:%Y-%m-%d %H:%M}. "
            "Give hourly rows, and name the column of issue times issue_time."
        )
    wide = rows.pivot(index=keys, columns="variable", values="value")
    if "humidity" not in wide and {"temperature", "dew_point"} <= set(wide):
        wide["humidity"] = relative_humidity(wide["temperature"], wide["dew_point"])
    rows = wide.melt(ignore_index=False).dropna().reset_index()
    rows.attrs["warnings"] = account.warnings.lines()
    return rows


def _source(where: Where, settings: dict[str, Any]) -> Source:
    given = where.model_dump() if isinstance(where, Source) else {"path": where}
    return Source.checked(given | settings, "data")


def _gather(
    source: Source, account: Account, forecasts: bool
) -> tuple[list[Series], dict[str, Place]]:
    """Every file's series, and the coordinates in any tables of stations."""
    if not (source.path or source.url):
        raise InputError("No data was given. Name your files with data.path=, or try `aq demo`.")
    paths = source.path or (download(str(source.url), source.checksum),)
    layouts = source.known_layouts()
    found: list[Series] = []
    places: dict[str, Place] = {}
    refusals, names = [], []
    for file in (file for path in paths for file in find_files(path)):
        names.append(file.name)
        if not file.readable or any(matches(pattern, file.name) for pattern in source.ignore):
            account.notes.add("Not read.", file=file.name)
            continue
        try:
            found += _read_file(file, source, layouts, places, account, forecasts)
        except InputError as error:
            refusals.append(f"{file.name}: {error}")
            if file.named or not isinstance(error, UnusableError):
                raise InputError(refusals[-1]) from None
            account.warnings.add(f"Not read. {error}", file=file.name)
    if not found:
        nothing = f"There is no table of measurements in {excerpt([str(p) for p in paths])}."
        raise InputError(refusals[0] if refusals else nothing)
    for pattern in source.files:
        idle = "." not in pattern and not any(matches(pattern, name) for name in names)
        account.warnings.add(f"data.files.{pattern} matches no file.", idle)
    return found, places


def _read_file(
    file: File,
    source: Source,
    layouts: dict[str, Layout],
    places: dict[str, Place],
    account: Account,
    forecasts: bool,
) -> list[Series]:
    own = source.facts_of(file.name)
    encoding = own.encoding or source.encoding
    found: list[Series] = []
    refusals, listed = {}, False
    for sheet in read_sheets(file, encoding):
        layout = _layout(own.layout or source.layout, layouts, file.name, sheet)
        context = Context(file.name, own, layout, source, account)
        usual = layouts["ordinary"].columns
        lists = [
            own.columns,
            source.columns,
            {} if layout.columns is usual else layout.columns,
            usual,
        ]
        vocabulary = _vocabulary(json.dumps(lists))
        guessed = not encoding and not sheet.encoding.startswith(("utf", "ascii"))
        guess = f"It is not UTF-8 and was read as {sheet.encoding}; data.encoding gives another."
        try:
            for table in find_tables(sheet, vocabulary, context):
                if table.having("issued") and not forecasts:
                    raise UnusableError("It has issue times, so it holds forecasts.")
                if lists_stations(table):
                    places |= read_places(table)
                    context.note("Read as a list of stations.")
                    listed = True
                else:
                    found += read_series(table, vocabulary, context)
        except UnusableError as error:
            refusals[sheet.title] = UnusableError(f"{error} {guess}" if guessed else error)
            continue
        context.warn(str(layout.caveat), bool(layout.caveat))
        context.warn(guess, guessed)
    if not found and not listed:
        raise next(iter(refusals.values()), UnusableError("It is empty."))
    for title, refusal in refusals.items():
        account.warnings.add(f"Left out sheet {title}. {refusal}", file=file.name)
    return found


def _layout(chosen: str | None, layouts: dict[str, Layout], name: str, sheet: Sheet) -> Layout:
    if chosen and chosen not in layouts:
        raise InputError(f"There is no layout {chosen}. Choose among {', '.join(layouts)}.")
    top = sheet.top[:30]
    text, keys = "\n".join(map(",".join, top)), [set(map(key, row)) for row in top]
    fitting = (one for one in layouts.values() if one.recognise.found(name, text, keys))
    return layouts[chosen] if chosen else next(fitting, layouts["ordinary"])


@lru_cache(maxsize=64)
def _vocabulary(lists: str) -> Vocabulary:
    """Shared between files, so that each header is interpreted once."""
    return Vocabulary(*json.loads(lists))


def _files(written: list[Series]) -> pd.DataFrame:
    rows = dict.fromkeys(
        (
            series.context.name,
            series.context.layout.title,
            str(series.zone or "unknown"),
            "ending" if series.ending else "beginning",
            series.variable,
            series.unit or f"{UNITS[series.variable]} (assumed)",
        )
        for series in written
    )
    return pd.DataFrame(list(rows), columns=["file", "layout", "zone", "hours", "variable", "unit"])
