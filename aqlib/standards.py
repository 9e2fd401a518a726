"""Air-quality standards: limit values, each on its own averaging period."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import AfterValidator, Field, PositiveFloat

from aqlib.errors import InputError
from aqlib.schema import Schema
from aqlib.variables import POLLUTANTS

Period = Literal["hour", "day", "max8h"]


def _pollutant(name: str) -> str:
    if name not in POLLUTANTS:
        raise ValueError(f"{name} is not one of {', '.join(POLLUTANTS)}")
    return name


class Averaging(Schema):
    period: Period
    """One hour, a calendar day's mean, or the highest 8 h mean within a calendar day."""
    capture: float = Field(0.75, gt=0, le=1)
    """The share of a period's hours that must have a value."""


class Limit(Averaging):
    pollutant: Annotated[str, AfterValidator(_pollutant)]
    value: PositiveFloat
    """µg/m³, for CO too. A concentration exceeds the limit if it is above this."""
    name: str = "limit"


class Standard(Schema):
    name: str
    valid_from: date
    limits: tuple[Limit, ...]
    """A pollutant's first limit is the one that `aq results` shows."""

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.checked(yaml.safe_load(path.read_bytes()), "standard")
        except yaml.YAMLError as error:
            raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from None
