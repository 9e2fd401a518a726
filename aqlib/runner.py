"""Where cells run. None of this changes a result."""

from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from aqlib.schema import Schema


class Runner(Schema):
    kind: Literal["local", "dask"] = "local"
    address: str | None = None
    """The Dask scheduler."""
    time_limit: float | None = Field(None, gt=0, le=1e6)
    """Seconds after which a cell is stopped and counted as failed."""

    @model_validator(mode="after")
    def _dask_has_an_address(self) -> Self:
        if (self.kind == "dask") != bool(self.address):
            raise ValueError("runner=dask and runner.address=tcp://HOST:PORT go together")
        return self


class Execution(Schema):
    """The settings that a rerun may change."""

    workers: PositiveInt | None = None
    runner: Runner = Runner()
