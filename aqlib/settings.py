"""A sweep's settings, as validated from the composed config."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from aqlib.errors import InputError
from aqlib.gaps import Filler
from aqlib.models.kinds import AnyModel, Kinds
from aqlib.models.search import Search
from aqlib.outlook import Weather
from aqlib.reading import Source
from aqlib.rows import Protocol
from aqlib.runner import Runner
from aqlib.schema import Schema
from aqlib.standards import Standard
from aqlib.variables import WEATHER

LONGEST_WINDOW = 24 * 31


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Names = Annotated[tuple[str, ...], BeforeValidator(_as_list), Field(min_length=1)]


class Grid(Schema):
    """The part of a study to run. None leaves an axis to the study; `all` takes all there is."""

    stations: Names | None = None
    pollutants: Names | None = None
    scenarios: Names | None = None
    networks: Names | None = None
    leads: Names | None = None


class Window(Schema):
    """The hours that the study's designs span."""

    history: PositiveInt = Field(le=LONGEST_WINDOW)
    """Hours of input, the issue hour included."""
    horizon: NonNegativeInt = Field(le=LONGEST_WINDOW)
    """The longest lead; 0 estimates the present hour."""
    ahead: NonNegativeInt = Field(0, le=LONGEST_WINDOW)
    """Hours of input after the estimated one."""
    per_lead: bool = False
    """A model for each lead, and not one for all."""
    months: tuple[Annotated[int, Field(ge=1, le=12)], ...] | None = None
    complete: bool = True
    """Use only rows on which every scenario that the data allows has all its inputs."""


class Study(Schema):
    name: str
    title: str
    scenarios: dict[str, Names]
    """Inputs: `pollutant` (the target's own past), `neighbours` (the same pollutant elsewhere),
    `weather` (all that the station has), a weather variable, or `daily` and such a variable."""
    defaults: Grid = Grid()
    """What runs unless `grid` says otherwise. Data with none of these stations runs all its own."""
    starts: PositiveInt = Field(1, le=1000)
    """Fits of each network from different starting weights."""
    select_by: Literal["rmse", "mae"] = "rmse"
    keep: PositiveInt = 1
    """How many of a target's best networks are marked as kept."""


class Settings(Schema):
    name: str = Field(pattern=r"^\w[\w .+-]*$", max_length=80)
    seed: NonNegativeInt = 0
    workers: PositiveInt | None = None
    runner: Runner
    data: Source
    weather: Weather = Weather()
    gaps: Filler
    protocol: Protocol
    standard: Standard
    study: Study
    design: Window
    grid: Grid = Grid()
    networks: dict[str, Annotated[Kinds | Search, Field(discriminator="kind")]]
    baselines: dict[str, AnyModel]

    @model_validator(mode="after")
    def _no_input_holds_the_answer(self) -> Self:
        terms = {term for inputs in self.study.scenarios.values() for term in inputs}
        daily = {f"daily {variable}" for variable in WEATHER}
        if unknown := terms - daily - {"pollutant", "neighbours", "weather", *WEATHER}:
            raise InputError(f"Unknown input {unknown.pop()!r} in study.scenarios")
        if self.design.horizon and (self.design.ahead or terms & daily):
            raise InputError("A forecast cannot use design.ahead or daily means: both look ahead")
        if not self.design.horizon and ("pollutant" in terms or self.gaps.method != "none"):
            raise InputError(
                "An estimate needs gaps=none and no `pollutant` input, "
                "or the target's own values would reach the model"
            )
        pooled = any(getattr(network, "pooled", False) for network in self.networks.values())
        if (self.weather.path or self.weather.observed) and not (pooled and self.design.horizon):
            raise InputError("Only study=forecast takes the weather of the coming hours")
        return self

    def identity(self) -> dict[str, Any]:
        """The settings that decide results. The data counts by content, not by where it lies."""
        apart = {"name", "workers", "runner", "data", "weather", "grid"}
        archive = {"weather.path": "given"} if self.weather.path else {}
        return self.model_dump(mode="json", exclude=apart) | archive
