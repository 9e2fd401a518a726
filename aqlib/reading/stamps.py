"""Dates and clock times as people write them, as seconds since 1970 on the file's own clock."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from aqlib.errors import InputError
from aqlib.reading.context import Context
from aqlib.reading.sheets import Cells
from aqlib.reading.spelling import tidy
from aqlib.schema import Array

HOUR, DAY = 3600, 86400
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONES |= {
    "est": -5,
    "edt": -4,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
}  # CST is several
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*"
_STAMP = re.compile(
    r"(?:[a-z]{3,9},? )??"
    rf"(?P<date>\d{{1,4}}(?:[-/.年] ?)\d\d?(?:[-/.月] ?)\d{{1,4}}|(?:19|20)\d{{6}}"
    rf"|\d{{1,4}}[-/. ]*{_MONTH}[-/., ]*\d{{2,4}}|{_MONTH}\.? \d\d?,? \d{{4}})"
    r"[.日]?(?:[t_,: -]*(?P<clock>\d.*))?"
)
_USUAL_STAMP = r"^(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{1,4})[ T](?P<clock>\d.*)$"
_CLOCK = re.compile(
    r"h?(\d\d??)(?:[:.h]?(\d\d)(?:[:.]?(\d\d(?:[.,]\d+)?))?)? ?(?:h|uhr)? ?(?:([ap])\.?m\.?)? ?"
    rf"({'|'.join(_ZONES)})? ?(?:([+-]) ?(\d\d?)(?::?(\d\d))?)?(?: utc)?"
)
_NUMBER = re.compile(r"\d+(\.\d+)?(e\+?\d+)?")


@dataclass(frozen=True)
class Stamps:
    """For each row, in seconds; NaN where the row does not say."""

    day: Array
    clock: Array
    offset: Array

    @property
    def wall(self) -> Array:
        return np.round(self.day + self.clock)  # spreadsheets drift by milliseconds


def is_date(text: str) -> bool:
    """Whether the text is a date, with or without a time."""
    found = _STAMP.fullmatch(tidy(text).lower()) if 5 < len(text) < 50 else None
    return bool(found and (not found["clock"] or _CLOCK.fullmatch(found["clock"])))


def is_count(text: str) -> bool:
    """Whether the text could be a time counted in seconds or, as spreadsheets do, in days."""
    return not np.isnan(_counted(text)[0])


def is_clock(text: str) -> bool:
    return not np.isnan(_clock(text)[0])


def read_stamps(cells: Cells, context: Context) -> Stamps:
    """A column of dates, which may hold times and offsets too."""
    day, clock, offset = _iso(cells) or _written(cells, context)
    return Stamps(day[cells.codes], clock[cells.codes], offset[cells.codes])


def read_clocks(cells: Cells) -> tuple[Array, Array]:
    """A column of times of day: each row's seconds after midnight, and its offset."""
    texts = cells.texts
    if all(text.isdigit() for text in texts if text) and max(map(len, texts)) > 2:
        texts = [text and text.zfill(4) for text in texts]  # 0, 30, 100 ... 2330
    clock, offset = _clocks(texts)
    return clock[cells.codes], offset[cells.codes]


def civil_days(year: Array, month: Array, day: Array) -> Array:
    """The start of each date, or NaN where the calendar has none such."""
    real = (month >= 1) & (month <= 12) & (day >= 1) & (year < 10_000)
    months = np.where(real, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
    first = months.min(initial=0)
    starts = np.arange(first, months.max(initial=0) + 2).astype("M8[M]").astype("M8[D]").astype(int)
    days = starts[months - first] + day - 1
    return np.where(real & (days < starts[months - first + 1]), days * float(DAY), np.nan)


def _iso(cells: Cells) -> tuple[Array, Array, Array] | None:
    """The quick way, for a column of nothing but ISO 8601 without offsets."""
    texts = cells.labels[:-1]
    try:
        seconds = texts.cast(pa.timestamp("us")).cast(pa.int64()).to_numpy() / 1e6
    except pa.ArrowInvalid:
        return None
    seconds = np.append(seconds, np.nan)
    return seconds - seconds % DAY, seconds % DAY, np.full(len(seconds), np.nan)


def _written(cells: Cells, context: Context) -> tuple[Array, Array, Array]:
    """Dates and times of day each repeat, so they are parted and each is interpreted once."""
    usual = pc.extract_regex(cells.labels, _USUAL_STAMP)
    if usual.null_count == 1:  # the label for null
        dates, clocks = map(Cells, usual.flatten())
    elif any(found := [_STAMP.fullmatch(tidy(text).lower()) for text in cells.texts]):
        dates = Cells.of([stamp["date"] if stamp else "" for stamp in found])
        clocks = Cells.of([(stamp["clock"] or "0:00") if stamp else "" for stamp in found])
    else:
        seconds, offset = np.array([_counted(text) for text in cells.texts]).T
        return seconds - seconds % DAY, seconds % DAY, offset
    return _days(dates.texts, context)[dates.codes], *read_clocks(clocks)


def _days(dates: list[str], context: Context) -> Array:
    fields = np.array([_fields(date) for date in dates])
    a, b, c, settled = fields.T
    loose = settled == 0
    # In 21-03-14 and 14-03-21 alike, the year is the end that changes less.
    if (c[loose] <= 31).all() and len(set(c[loose])) > len(set(a[loose])) + len(set(b[loose])) - 1:
        loose = np.zeros_like(loose)
    short = loose & (c <= 31) & np.char.count(dates, "-").astype(bool)
    if len(set(a[short])) == 1 and context.fact("day_first") is None:
        raise InputError(
            f"The date {dates[short.argmax()]} may begin or end with its year. Write years in full."
        )
    unsure = [date for date, open_ in zip(dates, loose & (a != b), strict=True) if open_]
    day_first = not unsure or _day_first(a[loose], b[loose], unsure[0], context)
    year, month, day = np.where(loose, (c, b, a) if day_first else (c, a, b), (a, b, c))
    return civil_days(np.where(year < 100, (year + 50) % 100 + 1950, year), month, day)


def _day_first(first: Array, second: Array, example: str, context: Context) -> bool:
    as_days, as_months = np.sum(first > 12), np.sum(second > 12)
    stated = context.fact("day_first")
    # One odd date is more likely a slip than proof, and is then reported as unreadable.
    if as_days != as_months and (stated is None or max(as_days, as_months) > 1):
        return bool(as_days > as_months)
    if stated is None and "." not in example:  # no country writes month.day.year
        raise InputError(
            f"The date {example} may have its day or its month first. "
            "Set data.day_first=true or data.day_first=false."
        )
    return stated is not False


def _fields(date: str) -> tuple[float, float, float, float]:
    """A date's three numbers, and 1 if they are known to be year, month and day."""
    parts = re.findall(r"\d+", date)
    if name := re.search("[a-z]{3}", date):
        day, year = parts[::-1] if len(parts[0]) == 4 else parts
        return int(year), _MONTHS.index(name[0]) + 1, int(day), 1
    if len(parts) == 1:
        return int(date[:4]), int(date[4:6]), int(date[6:]), 1
    if len(parts) == 3:
        return int(parts[0]), int(parts[1]), int(parts[2]), len(parts[0]) > 2
    return np.nan, np.nan, np.nan, 1


def _clocks(texts: list[str]) -> tuple[Array, Array]:
    clock, offset = np.array([_clock(text) for text in texts]).T
    said = ~np.isnan(offset)
    if len(set(offset[said])) > 1 and len(set((clock + offset)[said] % DAY)) == 1:
        offset[:] = np.nan  # 08:00-09:00 is a period, not an offset
    return np.where(np.abs(offset) > 14 * HOUR, np.nan, clock), offset


@lru_cache(maxsize=2**17)
def _clock(text: str) -> tuple[float, float]:
    found = _CLOCK.fullmatch(re.sub(r"^(\d\d?)\.0$", r"\1", tidy(text).lower().strip("'")))
    if not found:
        return np.nan, np.nan
    hour, minute, second, half, zone, sign, zone_hours, zone_minutes = found.groups("0")
    hours = int(hour) if half == "0" or int(hour) > 12 else int(hour) % 12 + 12 * (half == "p")
    seconds = hours * HOUR + int(minute) * 60 + float(second.replace(",", "."))
    offset = float(_ZONES.get(zone, np.nan) * HOUR)
    if sign != "0":
        offset = (int(zone_hours) * HOUR + int(zone_minutes) * 60) * (1 if sign == "+" else -1)
    return (seconds if seconds < DAY + 60 and int(minute) < 60 else np.nan), offset


def _counted(text: str) -> tuple[float, float]:
    """The seconds and the offset of a Unix time or a spreadsheet's day number."""
    number = float(text) if _NUMBER.fullmatch(text) else np.nan
    if 20_000 < number < 80_000:
        return round((number - 25_569) * 1440) * 60, np.nan
    for scale in (1, 1e3, 1e6, 1e9):
        if 3e8 < number / scale < 4e9:
            return number / scale, 0
    return np.nan, np.nan
