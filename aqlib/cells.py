"""A cell is one fit: everything that decides its result, and nothing else."""

from typing import Literal

from pydantic import Field

from aqlib.design import Design
from aqlib.models.kinds import AnyModel
from aqlib.rows import Cuts
from aqlib.schema import Schema, content_key
from aqlib.standards import Limit

ALGORITHM = 1
"""Raise this when a code change alters results, so that stored cells are not taken for current."""

Role = Literal["network", "baseline", "bound"]
"""A bound was given the weather that came. It is shown for reference and never wins."""


class Axes(Schema):
    """A cell's place in its sweep. None marks an axis that does not apply to it."""

    station: str | None = None
    pollutant: str | None = None
    lead: int | None = None
    scenario: str | None = None
    network: str
    start: int | None = None
    fold: int | None = None

    def __str__(self) -> str:
        return " ".join(
            f"{axis}{value}" if isinstance(value, int) else value
            for axis, value in self
            if value is not None
        )

    def seed(self, sweep_seed: int) -> int:
        """From the axes alone, so that neither the data nor the order of work can move it."""
        return int(content_key(self, sweep_seed)[:8], 16)


class Cell(Schema):
    axes: Axes
    role: Role
    panel: str
    """The key of the filled panel, which covers the data, the filler and its training period."""
    rows: str
    """The key of the rows and their split."""
    cuts: Cuts | None
    """None for a random split."""
    measured_only: bool
    design: Design
    model: AnyModel
    seed: int
    limits: tuple[Limit, ...]
    algorithm: int = ALGORITHM
    key: str = Field(default_factory=lambda fields: content_key(fields))
    """Stored with the rest, so that a cell keeps its name when a later version adds a setting."""
