"""Where cells run. None of this changes a result."""

from typing import Literal

from pydantic import PositiveFloat

from aqlib.schema import Schema


class Runner(Schema):
    kind: Literal["local", "dask"] = "local"
    address: str | None = None
    """The Dask scheduler."""
    time_limit: PositiveFloat | None = None
    """Seconds after which a cell is stopped and counted as failed."""
