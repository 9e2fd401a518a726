"""How far to go along a direction. Each search returns the new point, or None if it is stuck."""

import math
from typing import NamedTuple

from torch import Tensor

from aqlib.solvers.base import Point

SUFFICIENT_DECREASE = 0.001
FLAT_ENOUGH = 0.1
FIRST_STEP, SHORTEST_STEP, LONGEST_STEP = 0.01, 1e-6, 100.0
MOST_PROBES = 20


class _Probe(NamedTuple):
    at: float
    point: Point
    slope: float | None = None


def backtracking(start: Point, direction: Tensor, last_gain: float | None) -> Point | None:
    """Dennis and Schnabel's search: the full step, then a parabola's minimum, then a cubic's."""
    length, slope = float(direction.norm()), float(start.gradient @ direction)
    at, before = min(1.0, LONGEST_STEP / length), None
    while at * length >= SHORTEST_STEP:
        point = start.moved(at * direction)
        if point.loss <= start.loss + SUFFICIENT_DECREASE * at * slope:
            return point
        # The loss is modelled as start.loss + slope a + (square + cube a) a².
        bend = (point.loss - start.loss - slope * at) / at**2
        cube = (bend - before[1]) / (at - before[0]) if before else 0.0
        before = (at, bend) if math.isfinite(bend) else None
        at = _clamp(_cubic_minimum(slope, bend - cube * at, cube), 0.1 * at, 0.5 * at)
    return None


def strong_wolfe(start: Point, direction: Tensor, last_gain: float | None) -> Point | None:
    """Bracket and interpolate until the loss has fallen enough and its slope is nearly flat."""
    length, slope = float(direction.norm()), float(start.gradient @ direction)
    longest = LONGEST_STEP / length

    def probe(at: float) -> _Probe:
        return _Probe(at, start.moved(at * direction))

    low, high = _Probe(0.0, start, slope), None
    # The first guess expects the last epoch's gain again. It is rarely right, so it only lends
    # its loss to a parabola and its slope, which costs as much again, is not computed.
    trial = probe(min(-2 * last_gain / slope if last_gain else FIRST_STEP / length, longest))
    refined = _clamp(_interpolate(low, trial), 0.1 * trial.at, min(10 * trial.at, longest))
    if abs(refined / trial.at - 1) > FLAT_ENOUGH / 2:
        trial = probe(refined)

    for _ in range(MOST_PROBES):
        ceiling = min(start.loss + SUFFICIENT_DECREASE * trial.at * slope, low.point.loss)
        behind = low
        if trial.point.loss < ceiling:
            here = float(trial.point.gradient @ direction)
            if abs(here) <= -FLAT_ENOUGH * slope:
                return trial.point
            if here * (trial.at - low.at) > 0:
                high = low
            low = trial._replace(slope=here)
        else:
            high = trial
        if high is None:
            at = _clamp(_interpolate(behind, low), 1.1 * low.at, min(10 * low.at, longest))
        else:
            margin = 0.1 * (high.at - low.at)
            at = _clamp(_interpolate(low, high), *sorted((low.at + margin, high.at - margin)))
        if abs(at - low.at) * length < SHORTEST_STEP:
            break
        trial = probe(at)
    return low.point if low.at else None


def _interpolate(near: _Probe, far: _Probe) -> float:
    """The minimum of the cubic through both probes, or of the parabola if `far` has no slope."""
    assert near.slope is not None
    width = far.at - near.at
    slope = near.slope * width
    bend = far.point.loss - near.point.loss - slope
    cube = 0.0 if far.slope is None else far.slope * width - slope - 2 * bend
    return near.at + width * _cubic_minimum(slope, bend - cube, cube)


def _cubic_minimum(slope: float, square: float, cube: float) -> float:
    """Where slope a + square a² + cube a³ has its local minimum; infinity if it has none."""
    if not math.isfinite(square):
        return 0.0
    discriminant = square * square - 3 * cube * slope
    root = square + math.sqrt(discriminant) if discriminant >= 0 else 0.0
    return -slope / root if root > 0 else math.inf


def _clamp(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)
