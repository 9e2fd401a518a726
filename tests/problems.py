"""Any residual function as a problem for the solvers, differentiated by autograd."""

from functools import cached_property

import torch

from aqlib.solvers.base import Point
from aqlib.solvers.exact import ExactCurvature


def vector(*values):
    return torch.tensor(values, dtype=torch.float64)


class Problem(Point):
    def __init__(self, residuals, weights):
        self.residuals, self.weights, self.errors = residuals, weights, residuals(weights)
        self.count, self.loss = len(self.errors), float(self.errors.square().mean())

    @cached_property
    def jacobian(self):
        return torch.func.jacrev(self.residuals)(self.weights)

    @property
    def gradient(self):
        return 2 * self.jacobian.T @ self.errors / self.count

    @cached_property
    def curvature(self):
        return ExactCurvature(self.jacobian.T @ self.jacobian / self.count)

    def moved(self, step):
        return Problem(self.residuals, self.weights + step)
