"""Going through a source's files: file -> sheets -> tables -> series."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from aqlib.errors import InputError
from aqlib.reading.account import Account
from aqlib.reading.context import Context
from aqlib.reading.files import File, download, find_files
from aqlib.reading.names import Vocabulary
from aqlib.reading.places import lists_stations, read_places
from aqlib.reading.series import Series, read_series
from aqlib.reading.sheets import Sheet, UnusableError, read_sheets
from aqlib.reading.source import Layout, Place, Source, matches
from aqlib.reading.spelling import key
from aqlib.reading.tables import Table, find_tables


@dataclass
class Gathered:
    """What a source's files hold, as they wrote it."""

    source: Source
    forecasts: bool
    """Whether tables with issue times are wanted."""
    series: list[Series] = field(default_factory=list)
    places: dict[str, Place] = field(default_factory=dict)
    """From any lists of stations."""
    account: Account = field(default_factory=Account)


def gather(source: Source, forecasts: bool = False) -> Gathered:
    gathered, layouts = Gathered(source, forecasts), source.known_layouts()
    warnings, refusals, names = gathered.account.warnings, [], []
    for file in _files(source):
        names.append(file.name)
        if not file.readable or any(matches(pattern, file.name) for pattern in source.ignore):
            gathered.account.notes.add("Not read.", file=file.name)
            continue
        try:
            _add_file(file, layouts, gathered)
        except InputError as error:
            refusals.append(f"{file.name}: {error}")
            if file.named or not isinstance(error, UnusableError):
                raise InputError(refusals[-1]) from None
            warnings.add(f"Not read. {error}", file=file.name)
    if not gathered.series:
        where = ", ".join(map(str, source.path)) or source.url
        raise InputError(refusals[0] if refusals else f"There are no measurements in {where}.")
    for pattern in source.files:
        idle = "." not in pattern and not any(matches(pattern, name) for name in names)
        warnings.add(f"data.files.{pattern} matches no file.", idle)
    return gathered


def _files(source: Source) -> Iterator[File]:
    if not (source.path or source.url):
        raise InputError("No data was given. Name your files with data.path=, or try `aq demo`.")
    paths = source.path or (download(str(source.url), source.checksum),)
    alike = len({path.name for path in paths}) < len(paths)
    for path in paths:
        # Among several paths, a folder's name may be all that tells two stations apart.
        folder = path if path.is_dir() else path.parent
        telling = len(paths) > 1 and (alike or path.is_dir())
        yield from find_files(path, f"{folder.resolve().name}/" if telling else "")


def _add_file(file: File, layouts: dict[str, Layout], gathered: Gathered) -> None:
    """Add each usable table of the file. It is unusable itself only if it has none."""
    source, own = gathered.source, gathered.source.facts_of(file.name)
    encoding = own.encoding or source.encoding
    refusals: list[tuple[str, UnusableError]] = []
    used, guess = False, ""
    for sheet in read_sheets(file, encoding):
        layout = _layout(own.layout or source.layout, layouts, file.name, sheet)
        context = Context(file.name, own, layout, source, gathered.account)
        usual = layouts["ordinary"].columns
        network = {} if layout.columns is usual else layout.columns
        vocabulary = _vocabulary(json.dumps([own.columns, source.columns, network, usual]))
        if not encoding and not sheet.encoding.startswith(("utf", "ascii")):
            guess = (
                f"It is not UTF-8, so it was read as {sheet.encoding}; data.encoding gives another."
            )
        tables = []
        with _collecting(refusals, sheet):
            tables = list(find_tables(sheet, vocabulary, context))
        for table in tables:
            with _collecting(refusals, sheet):
                _add_table(table, vocabulary, context, gathered)
                context.warn(layout.caveat, bool(layout.caveat))
                context.warn(guess, bool(guess))
                context.warn("Left out its last line, which stops short.", sheet.cut_short)
                used = True
    if not used:
        raise UnusableError(f"{refusals[0][1] if refusals else 'It is empty.'} {guess}".strip())
    for part, refusal in refusals:
        gathered.account.warnings.add(f"Left out {part}. {refusal}", file=file.name)


def _add_table(table: Table, vocabulary: Vocabulary, context: Context, gathered: Gathered) -> None:
    if table.having("issued") and not gathered.forecasts:
        raise UnusableError("It has issue times, so it holds forecasts and not measurements.")
    if lists_stations(table):
        gathered.places |= read_places(table)
        context.note("Read as a list of stations.")
    else:
        gathered.series += read_series(table, vocabulary, context)


@contextmanager
def _collecting(refusals: list[tuple[str, UnusableError]], sheet: Sheet) -> Iterator[None]:
    try:
        yield
    except UnusableError as error:
        refusals.append((f"sheet {sheet.title}" if sheet.title else "a table", error))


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
