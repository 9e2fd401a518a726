"""The one training loop."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from aqlib.solvers.base import Point, Solver, Stop


@dataclass(frozen=True)
class Trained:
    weights: Tensor
    stop: Stop
    train_loss: list[float]
    validation_loss: list[float]
    """Both by epoch, the start being epoch 0."""

    @property
    def epochs(self) -> int:
        return len(self.train_loss) - 1


def train(
    solver: Solver,
    point: Point,
    epochs: int,
    validate: Callable[[Tensor], float] = lambda _: math.nan,
    patience: int | None = None,
    least_gain: float = 0.0,
) -> Trained:
    """Step until something stops it.

    With `patience`, stop after that many epochs that fail to lower the best validation loss by
    `least_gain`, and return the best epoch's weights. Without, return the last epoch's.
    """
    if not math.isfinite(point.loss):
        raise FloatingPointError("the fit diverged: its loss is not finite")
    steps, stop = solver.steps(point), Stop.EPOCHS
    train_loss, validation_loss = [point.loss], [validate(point.weights)]
    best, best_loss, failures = point.weights, validation_loss[0], 0
    for _ in range(epochs):
        if point.gradient.norm() < solver.min_gradient:
            stop = Stop.GRADIENT
            break
        try:
            previous, point = point, next(steps)
        except StopIteration as end:
            stop = end.value
            break
        stayed = point is previous  # a rejected step is an epoch, but no validation failure
        loss = validation_loss[-1] if stayed else validate(point.weights)
        train_loss.append(point.loss)
        validation_loss.append(loss)
        failures = 0 if loss < best_loss - least_gain else failures + (not stayed)
        if loss < best_loss:
            best, best_loss = point.weights, loss
        if failures == patience:
            stop = Stop.VALIDATION
            break
    return Trained(best if patience else point.weights, stop, train_loss, validation_loss)
