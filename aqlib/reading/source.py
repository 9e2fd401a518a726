"""What a user or a layout can state about files."""

import os
import re
from datetime import UTC, timedelta, timezone, tzinfo
from fnmatch import fnmatch
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from zoneinfo import ZoneInfo

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from aqlib.errors import InputError
from aqlib.files import check_apart
from aqlib.reading.spelling import key, tidy
from aqlib.reading.units import FACTORS, GASES, unit_named
from aqlib.schema import Schema
from aqlib.variables import UNITS

PACKAGED = Path(str(files("aq_conf"))) / "layout"


def zone_named(text: str) -> tzinfo:
    """A zone from a name such as Europe/Warsaw, or from an offset such as UTC+1 or +05:30."""
    if text.upper() in ("UTC", "GMT", "Z"):
        return UTC
    if offset := re.fullmatch(r"(?i)(?:UTC|GMT)? ?([+-]?)(1[0-4]|0?\d)(?::?([0-5]\d))?", text):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    try:
        return ZoneInfo(text)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{text} is no time zone; write it like Europe/Warsaw or UTC+1") from None


def _listed(value: object) -> object:
    return () if value is None else value if isinstance(value, list | tuple) else [value]


def _text(value: object) -> object:
    return str(value) if isinstance(value, bool) else value


def _variable(name: str) -> str:
    return _one_of(name, list(UNITS))


def _one_of(name: str, choices: list[str]) -> str:
    for choice in choices:
        if key(choice) == key(name):
            return choice
    raise ValueError(f"{name} is not one of {', '.join(choices)}")


def _undotted(values: Any) -> Any:
    """On the command line, the key PM2.5 arrives as 5 inside PM2."""
    if not isinstance(values, dict):
        return values
    nested = {name: inner for name, inner in values.items() if isinstance(inner, dict)}
    flat = {f"{name}.{end}": value for name in nested for end, value in nested[name].items()}
    return {name: value for name, value in values.items() if name not in nested} | flat


T = TypeVar("T")
Several = Annotated[tuple[T, ...], BeforeValidator(_listed)]
Texts = Several[Annotated[str, BeforeValidator(_text)]]
Place = tuple[Annotated[float, Field(ge=-90, le=90)], Annotated[float, Field(ge=-180, le=180)]]
ROLES = (
    *("time", "year", "month", "day", "hour", "minute", "zone", "duration", "issued"),
    *("station", "latitude", "longitude", "instrument", "variable", "value", "unit"),
    *("flag", "valid", "invalid", "other", "ignore"),
)


class Facts(Schema):
    """What a file may leave unsaid. docs/data.md explains each setting."""

    layout: str | None = None
    zone: str | None = None
    hours: Literal["beginning", "ending"] | None = None
    day_first: bool | None = None
    units: Annotated[dict[str, str], BeforeValidator(_undotted)] = Field(default_factory=dict)
    columns: Annotated[dict[str, Texts], BeforeValidator(_undotted)] = Field(default_factory=dict)
    header: Texts = ()
    station: str | None = None
    variable: Annotated[str, AfterValidator(_variable)] | None = None
    missing: Texts = ()
    valid: Texts = ()
    decimal: Literal["point", "comma"] | None = None
    encoding: str | None = None

    @field_validator("zone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        return zone and str(zone_named(zone))

    @field_validator("columns")
    @classmethod
    def _known_meanings(cls, columns: dict[str, Texts]) -> dict[str, Texts]:
        return {_one_of(name, [*UNITS, *ROLES]): headers for name, headers in columns.items()}

    @field_validator("units")
    @classmethod
    def _known_units(cls, units: dict[str, str]) -> dict[str, str]:
        named = {_one_of(name, [*UNITS, "gases"]): unit for name, unit in units.items()}
        if "gases" in named:
            named = dict.fromkeys(GASES, named.pop("gases")) | named
        for variable, unit in named.items():
            if unit_named(unit) not in FACTORS[variable]:
                raise ValueError(f"{variable} is in {', '.join(FACTORS[variable])}, not {unit}")
        return {variable: str(unit_named(unit)) for variable, unit in named.items()}


class Marks(Schema):
    """What tells a layout's files from all others. Every mark that is given must be there."""

    columns: Texts = ()
    text: re.Pattern[str] | None = None
    name: str | None = None

    def found(self, name: str, text: str, rows: list[set[str]]) -> bool:
        """Whether a file has the marks, given the text of its top and the keys in each row."""
        wanted = {key(column) for column in self.columns}
        return (
            bool(self.columns or self.text or self.name)
            and (not self.name or matches(self.name, name))
            and (not self.text or bool(self.text.search(text)))
            and (not wanted or any(wanted <= row for row in rows))
        )


class Layout(Facts):
    """How one network writes its files: a YAML file in conf/layout."""

    title: str
    recognise: Marks = Marks()
    caveat: str = ""
    """An assumption to tell the user of."""
    coordinates: dict[str, Place] = Field(default_factory=dict)
    station_pattern: re.Pattern[str] | None = None
    """Its first group is the station's name within a longer label."""
    zone_pattern: re.Pattern[str] = re.compile(r"(?i)time ?zone[:,= ]+([^,\s]+)")
    """Its first group is the zone's name within the rows above the header."""
    stations_above: bool = False


class Source(Facts):
    """The `data` settings: where the files are, and what they leave unsaid."""

    path: Several[Path] = ()
    url: str | None = None
    """A zip archive to download when there is no `path`."""
    checksum: str | None = None
    simulated_days: int = Field(0, ge=0, le=20_000)
    """Simulate a city for this long when there is no `path`."""
    files: dict[str, Facts] = Field(default_factory=dict)
    ignore: Texts = ()
    layouts: Several[Path] = ()
    stations: Texts = ()
    rename: dict[str, Texts] = Field(default_factory=dict)
    coordinates: dict[str, Place] = Field(default_factory=dict)
    duplicates: Literal["refuse", "mean", "first", "last"] = "refuse"

    def facts_of(self, name: str) -> Facts:
        """What `files` says of one file. Of several matching patterns, the last wins."""
        stated: dict[str, Any] = {}
        for pattern, facts in self.files.items():
            if matches(pattern, name):
                for setting, value in facts.model_dump(exclude_defaults=True).items():
                    merge = isinstance(value, dict)
                    stated[setting] = stated.get(setting, {}) | value if merge else value
        return Facts(**stated)

    def check_output(self, path: Path) -> None:
        check_apart(path, self.path)

    def known_layouts(self) -> dict[str, Layout]:
        """By name: the user's own first, then those in `$AQ_CONF/layout`, then the packaged."""
        shared = [Path(folder, "layout") for folder in [os.environ.get("AQ_CONF")] if folder]
        layouts: dict[str, Layout] = {}
        for place in (*self.layouts, *filter(Path.is_dir, shared), PACKAGED):
            for path in sorted(place.glob("*.y*ml")) if place.is_dir() else [place]:
                if not path.is_file():
                    raise InputError(f"There is no layout file {path}.")
                layouts.setdefault(path.stem, _layout(path.name, path.read_bytes()))
        return layouts


def matches(pattern: str, name: str) -> bool:
    """Whether a file's name fits a pattern with dots or wildcards, or else contains a word."""
    if not re.search(r"[.*?]", pattern):
        return key(pattern) in key(name)
    return any(fnmatch(name.lower(), start + pattern.lower()) for start in ("", "*/"))


@cache
def _layout(name: str, content: bytes) -> Layout:
    try:
        return Layout.checked(yaml.safe_load(content))
    except (yaml.YAMLError, InputError) as error:
        raise InputError(f"Layout {name}: {tidy(str(error))}") from None
