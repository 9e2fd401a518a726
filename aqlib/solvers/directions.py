"""Which way to go next: the conjugate-gradient and quasi-Newton rules."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor


@dataclass(frozen=True)
class Move:
    """The step just taken."""

    gradient: Tensor
    old_gradient: Tensor
    direction: Tensor
    step: Tensor

    @cached_property
    def change(self) -> Tensor:
        return self.gradient - self.old_gradient


Rule = Callable[[Move], Tensor | None]
"""The next direction, or None to start afresh with steepest descent."""


def fletcher_reeves(move: Move) -> Tensor:
    g, old = move.gradient, move.old_gradient
    return (g @ g) / (old @ old) * move.direction - g


def polak_ribiere(move: Move) -> Tensor:
    g, old = move.gradient, move.old_gradient
    return (g @ move.change) / (old @ old) * move.direction - g


class PowellBeale:
    """Beale's (1972) three-term directions, restarted by Powell's (1977) tests."""

    def __init__(self) -> None:
        self.restart: Move | None = None
        self.age = 0

    def __call__(self, move: Move) -> Tensor:
        def conjugate_to(earlier: Move) -> Tensor:
            return (g @ earlier.change) / (earlier.direction @ earlier.change) * earlier.direction

        g = move.gradient
        two_terms, size = conjugate_to(move) - g, float(g @ g)
        self.age += 1
        if self.restart and self.age < len(g) and abs(g @ move.old_gradient) < 0.2 * size:
            three_terms = two_terms + conjugate_to(self.restart)
            if -1.2 * size <= g @ three_terms <= -0.8 * size:
                return three_terms
        self.restart, self.age = move, 0
        return two_terms


def one_step_secant(move: Move) -> Tensor | None:
    """Battiti (1992): one BFGS update of the identity."""
    g, s, y = move.gradient, move.step, move.change
    if (sy := float(s @ y)) <= 0:
        return None
    along_y = float(s @ g) / sy
    along_s = float(y @ g) / sy - (1 + float(y @ y) / sy) * along_y
    return along_s * s + along_y * y - g


class Bfgs:
    """Keeps a dense inverse Hessian, so it suits small networks."""

    def __init__(self) -> None:
        self.inverse: Tensor | None = None

    def __call__(self, move: Move) -> Tensor | None:
        s, y = move.step, move.change
        if (sy := float(s @ y)) <= 0:
            return None
        if self.inverse is None:
            self.inverse = torch.eye(len(s), dtype=s.dtype)
        # (I - syᵀ/sy) H (I - ysᵀ/sy) + ssᵀ/sy, written as H + suᵀ + usᵀ.
        hy = self.inverse @ y
        u = ((1 + float(y @ hy) / sy) / 2 * s - hy) / sy
        return -(self.inverse.addr_(s, u).addr_(u, s) @ move.gradient)
