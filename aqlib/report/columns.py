"""How columns, numbers and lists read on a page."""

from collections.abc import Iterable

import pandas as pd

from aqlib.plots.style import UNIT, in_words
from aqlib.variables import UNITS

ABOUT_LIMITS = "A limit on a daily or 8 h mean is not exceeded by a single hour above it."
PERIODS = {"hour": "hourly", "day": "daily mean", "max8h": "highest 8 h mean"}
SHARES = {"tpr", "fpr", "far", "si", "skill", "capture", "share", "coverage"}
SHARES |= {"brier_skill", "stations_passing"}
"""Stored from 0 to 1 and shown in per cent."""
_CONCENTRATIONS = {"mae", "mae_sd", "mb", "rmse", "width", "pinball", "level", "permutation", "rv"}
_UNITS = (
    dict.fromkeys(SHARES | {"garson"}, "%")
    | dict.fromkeys(_CONCENTRATIONS, UNIT)
    | {"lead": "h", "longest_gap": "h", "seconds": "s", "distance_km": "km"}
)
_DECIMALS = {"r": 3, "r2": 3, "ia": 3} | dict.fromkeys(SHARES, 1)
_HEADINGS = {
    name: name.upper() for name in ["mae", "rmse", "r", "ia", "fb", "tpr", "fpr", "far", "si", "sd"]
} | {
    "r2": "R²",
    "mb": "Bias",
    "mae_sd": "SD of error",
    "n": "Values",
    "tp": "Hits",
    "fn": "Misses",
    "fp": "False alarms",
    "tn": "Correct calms",
    "p98": "98th percentile",
    "distance_km": "Distance",
    "seconds": "CPU time",
    "mqi": "MQI",
    "rv": "RV",
    "ur": "Ur",
    "alpha": "α",
}


def heading(column: str) -> tuple[str, str]:
    """A column's title and its unit, if it has one."""
    words = column.replace("_", " ")
    title = words if column in UNITS else words[:1].upper() + words[1:]
    return _HEADINGS.get(column, title), _UNITS.get(column, "")


def as_text(column: str, values: pd.Series) -> list[str]:
    """An undefined value is empty."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return number(value * (100 if column in SHARES else 1), _DECIMALS.get(column))
        return f"{value:,}" if isinstance(value, int) and column != "year" else in_words(str(value))

    return ["" if pd.isna(value) else cell(value) for value in values.tolist()]


def number(value: float, decimals: int | None = None) -> str:
    """By default to about three significant digits."""
    if decimals is None:
        decimals = int(abs(value) < 99.95) + int(abs(value) < 9.995)
    return f"{value:z,.{decimals}f}".replace("-", "−")


def listed(names: Iterable[object], most: int = 6) -> str:
    """`a, b and c`; of more than `most`, the first few and a count of the others."""
    words = [str(name) for name in names]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def period(first: pd.Timestamp, last: pd.Timestamp) -> str:
    return f"{first.day} {first:%b %Y} to {last.day} {last:%b %Y}"
