"""Air-quality standards: limit values, each on its own averaging period."""

from datetime import date
from typing import Literal

from pydantic import Field, PositiveFloat

from aqlib.schema import Schema


class Limit(Schema):
    pollutant: str
    period: Literal["hour", "day", "max8h"]
    """One hour, a calendar day's mean, or the highest 8 h mean within a calendar day."""
    value: PositiveFloat
    """µg/m³, for CO too. A concentration exceeds the limit if it is above this."""
    name: str = "limit"
    capture: float = Field(0.75, gt=0, le=1)
    """The share of a period's hours that must have a value."""


class Standard(Schema):
    name: str
    valid_from: date
    limits: tuple[Limit, ...]
    """A pollutant's first limit is the one that `aq results` shows."""
