"""Møller's (1993) scaled conjugate gradient: a damped curvature in place of a line search."""

import math
from itertools import count
from typing import Literal

from aqlib.solvers.base import Point, Solver, Steps, Stop

MOST_DAMPING = 1e20


class ScaledConjugateGradient(Solver):
    name: Literal["scg"] = "scg"
    min_gradient: float = 1e-6
    sigma: float = 5e-5
    """The length of the step over which the gradient is differenced."""
    damping: float = 5e-7
    """Møller's λ at the start."""

    def steps(self, point: Point) -> Steps:
        direction, damping, bend = -point.gradient, self.damping, None
        for epoch in count(1):
            size, descent = float(direction @ direction), -float(direction @ point.gradient)
            if not descent or damping > MOST_DAMPING:
                break
            if bend is None:
                h = self.sigma / math.sqrt(size)
                bend = float(direction @ (point.moved(h * direction).gradient - point.gradient)) / h
            if bend + damping * size <= 0:
                damping = -2 * bend / size
            delta = bend + damping * size
            trial = point.moved(descent / delta * direction)
            agreement = 2 * delta * (point.loss - trial.loss) / descent**2
            if not math.isfinite(agreement):
                agreement = -3.0
            if agreement >= 0:
                keep = float(trial.gradient @ (trial.gradient - point.gradient)) / descent
                keep *= epoch % len(direction) != 0
                point, direction, bend = trial, keep * direction - trial.gradient, None
            if agreement >= 0.75:
                damping /= 4
            elif agreement < 0.25:
                damping += delta * (1 - agreement) / size
            yield point
        return Stop.DAMPING
