"""Solvers that are a direction rule plus a line search."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from torch import Tensor

from aqlib.solvers.base import Point, Solver, Steps, Stop
from aqlib.solvers.directions import (
    Bfgs,
    Move,
    PowellBeale,
    Rule,
    fletcher_reeves,
    one_step_secant,
    polak_ribiere,
)
from aqlib.solvers.line_search import backtracking, strong_wolfe


class Method(NamedTuple):
    new_rule: Callable[[], Rule]
    search: Callable[[Point, Tensor, float | None], Point | None]
    cyclic: bool = False
    """Whether to start afresh after as many steps as there are weights."""


METHODS = {
    "cgb": Method(PowellBeale, strong_wolfe),
    "cgf": Method(lambda: fletcher_reeves, strong_wolfe, cyclic=True),
    "cgp": Method(lambda: polak_ribiere, strong_wolfe, cyclic=True),
    "oss": Method(lambda: one_step_secant, backtracking),
    "bfgs": Method(Bfgs, backtracking),
}


class Descent(Solver):
    name: Literal["cgb", "cgf", "cgp", "oss", "bfgs"]
    min_gradient: float = 1e-10

    def steps(self, point: Point) -> Steps:
        method, gain = METHODS[self.name], None
        while True:
            rule, taken = method.new_rule(), 0
            direction: Tensor | None = -point.gradient
            while direction is not None and point.gradient @ direction < 0:
                if (new := method.search(point, direction, gain)) is None:
                    break
                yield new
                move = Move(new.gradient, point.gradient, direction, new.weights - point.weights)
                point, gain, taken = new, point.loss - new.loss, taken + 1
                direction = None if method.cyclic and taken == len(direction) else rule(move)
            if not taken:
                return Stop.STEP
