"""Levenberg-Marquardt, and Bayesian regularisation as the same with an evidence update."""

from typing import Literal

from pydantic import NonNegativeInt, PositiveFloat

from aqlib.solvers.base import Point, Solver, Steps, Stop

LEAST_MU, MOST_MU, MU_FACTOR = 1e-20, 1e10, 10.0


class LevenbergMarquardt(Solver):
    name: Literal["lm"] = "lm"
    min_gradient: float = 1e-7
    mu: PositiveFloat = 0.001
    """The first damping. It is added to JᵀJ / N, so it means the same for any number of rows."""

    def steps(self, point: Point) -> Steps:
        mu = self.mu
        while found := damped_step(point, mu):
            point, mu = found
            yield point
        return Stop.DAMPING


class BayesianRegularisation(Solver):
    """Minimises β eᵀe + α wᵀw and re-estimates α and β (MacKay 1992; Foresee and Hagan 1997)."""

    name: Literal["br"] = "br"
    min_gradient: float = 1e-7
    mu: PositiveFloat = 0.005
    warm_up: NonNegativeInt = 1
    """Epochs without a penalty. Judged before the fit has begun, the evidence can take all the
    signal for noise and shrink the network to a constant."""

    def steps(self, point: Point) -> Steps:
        mu, epoch = self.mu, 0
        ridge = 0.0 if self.warm_up else evidence_ridge(point, len(point.weights))
        while found := damped_step(point, mu, ridge):
            before, (point, mu), epoch = point, found, epoch + 1
            yield point
            if epoch >= self.warm_up:
                gamma = before.curvature.effective_parameters(ridge or mu)
                ridge = evidence_ridge(point, gamma)
        return Stop.DAMPING


def damped_step(point: Point, mu: float, ridge: float = 0.0) -> tuple[Point, float] | None:
    """Raise μ until a step lowers loss + ridge wᵀw. Gives the new point and the next μ."""

    def penalised(at: Point) -> float:
        return at.loss + ridge * float(at.weights @ at.weights)

    downhill = -(point.gradient / 2 + ridge * point.weights)
    while mu <= MOST_MU:
        step = point.curvature.solve(downhill, ridge + mu)
        if step is not None and penalised(trial := point.moved(step)) < penalised(point):
            return trial, max(mu / MU_FACTOR, LEAST_MU)
        mu *= MU_FACTOR
    return None


def evidence_ridge(point: Point, gamma: float) -> float:
    """α / (β N), with α and β at their most probable values given γ."""
    weights, errors = float(point.weights @ point.weights), point.loss * point.count
    alpha = gamma / (2 * weights) if weights else 1.0
    beta = (point.count - gamma) / (2 * errors) if errors and point.count > gamma else 1.0
    return alpha / (beta * point.count)
