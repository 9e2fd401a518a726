"""What the engine asks of a model."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from aqlib.design import Design
from aqlib.panel import Panel
from aqlib.schema import Array, Schema, Weights


class Examples(NamedTuple):
    hours: Array
    """Issue hours as ascending positions in the panel."""
    observed: Array
    """[target, lead, row]; NaN where there is nothing to learn from."""


@dataclass(frozen=True, eq=False)
class Samples:
    """All that a fit may see. Under a split in time, the panel ends where the test begins."""

    panel: Panel
    design: Design
    train: Examples
    validation: Examples


@dataclass(frozen=True)
class Fit:
    weights: Weights
    epochs: int | None = None
    stop_reason: str | None = None
    curves: dict[str, list[float]] = field(default_factory=dict)
    """Values by epoch, from the start (epoch 0): `train_loss`, `validation_loss` and so on."""


@dataclass(frozen=True)
class Prediction:
    """Concentrations as [target, lead, row]. MAE scores the median and RMSE the mean."""

    mean: Array
    median: Array | None = None
    """None where the model has one value for both."""
    lower: Array | None = None
    upper: Array | None = None
    """With `lower`, a 90% interval."""

    def arrays(self) -> dict[str, Array]:
        """The parts that the model gave."""
        return {name: array for name, array in vars(self).items() if array is not None}


class Footprint(NamedTuple):
    """A rough guess at a fit's cost, for `--dry-run`."""

    seconds: float
    weights: int


class Model(Schema):
    """A way to fit and predict. It holds settings only; what it learns is in `Weights`."""

    pooled: ClassVar[bool] = False
    """Whether one fit serves every station and pollutant, with all series as its inputs."""
    uses_scenario: ClassVar[bool] = True
    """False where the target's own past is all that the model looks at."""

    @abstractmethod
    def fit(self, samples: Samples, seed: int) -> Fit: ...

    @abstractmethod
    def predict(self, weights: Weights, panel: Panel, design: Design, hours: Array) -> Prediction:
        """Answer for each issue hour, however many inputs are missing, in arrays of its own."""

    def footprint(self, design: Design, rows: int) -> Footprint:
        return Footprint(1e-6 * rows, 0)

    def traits(self, design: Design) -> dict[str, str | int]:
        """Columns that describe this model in a table of results."""
        return {}


def predict(
    model: Model, weights: Weights, panel: Panel, design: Design, hours: Array
) -> Prediction:
    """A model's answer, finite and never negative, from no hour that the design does not reach."""
    end = hours[-1] + 1 + (design.reach if design.is_estimate else 0)
    parts = model.predict(weights, design.visible(panel.hours(stop=end)), design, hours).arrays()
    if not all(np.isfinite(part).all() for part in parts.values()):
        raise FloatingPointError("the fit diverged: its predictions are not finite")
    return Prediction(**{name: np.maximum(part, 0, out=part) for name, part in parts.items()})


def under(prefix: str, weights: Weights) -> Weights:
    """The weights whose names begin with `prefix`, without it."""
    return {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}
