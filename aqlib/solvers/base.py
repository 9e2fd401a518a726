"""What a solver sees of a least-squares problem, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from enum import StrEnum
from typing import Protocol

from torch import Tensor

from aqlib.schema import Schema


class Stop(StrEnum):
    EPOCHS = "epochs"
    VALIDATION = "validation"
    GRADIENT = "gradient"
    DAMPING = "damping"
    """No step lowered the loss, however heavily damped: Levenberg-Marquardt has converged."""
    STEP = "step"
    """The line search found nothing lower."""


class Curvature(Protocol):
    """H = JᵀJ / N, for the Jacobian J of N residuals."""

    def solve(self, right: Tensor, damping: float) -> Tensor | None:
        """x with (H + damping I) x = right, or None if that matrix is numerically singular."""

    def effective_parameters(self, ridge: float) -> float:
        """MacKay's γ, the trace of H (H + ridge I)⁻¹."""


class Point(ABC):
    """A problem evaluated at one weight vector. Derivatives cost nothing until asked for."""

    weights: Tensor
    loss: float
    """The mean squared residual."""
    count: int
    """The number of residuals."""

    @property
    @abstractmethod
    def gradient(self) -> Tensor: ...

    @property
    @abstractmethod
    def curvature(self) -> Curvature: ...

    @abstractmethod
    def moved(self, step: Tensor) -> "Point": ...


Steps = Generator[Point, None, Stop]
"""The point after each epoch, and in the end the reason why there is no other."""


class Solver(Schema):
    """Proposes steps. Epochs, validation and the best weights belong to the training loop."""

    min_gradient: float

    @abstractmethod
    def steps(self, point: Point) -> Steps: ...
