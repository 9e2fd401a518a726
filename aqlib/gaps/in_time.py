"""Filling a series from its own nearby hours."""

from typing import Literal

import numpy as np
from pydantic import PositiveInt

from aqlib.gaps.base import BaseFiller, credit, is_direction
from aqlib.geo import turn
from aqlib.panel import Panel
from aqlib.schema import Array, Weights

HOURS_BEFORE, HOURS_AFTER = 5, 4
STEPS = {"PM2.5": 1, "PM10": 1, "SO2": 0.5, "NO2": 0.5, "CO": 50, "O3": 0.5}  # µg/m³


class LinearFiller(BaseFiller):
    """A straight line across each gap. With a value on one side only, that value is held."""

    method: Literal["linear"] = "linear"
    reach: PositiveInt = 24
    """How many hours away a measured value may be."""

    @property
    def memory(self) -> int:
        return self.reach

    def fill(self, weights: Weights, panel: Panel) -> Panel:
        gaps = _Gaps(panel, self.reach, 0 if self.causal else self.reach)
        line = gaps.between(gaps.since / (gaps.since + gaps.until))
        return credit(panel, gaps.spread(np.where(np.isnan(line), gaps.either, line)), "linear")


def nearby_hours(panel: Panel, typical: Array, *, causal: bool = False) -> Panel:
    """The mean of the last value within 5 hours and the next within 4.

    With only one of them, it moves by a fixed step towards `typical` [station, variable].
    """
    gaps = _Gaps(panel, HOURS_BEFORE, 0 if causal else HOURS_AFTER)
    _, station, variable = gaps.at
    step = np.array([STEPS.get(name, 0) for name in panel.variables])[variable]
    lone = gaps.either + np.nan_to_num(typical[station, variable] - gaps.either).clip(-step, step)
    mean = gaps.between(0.5)
    return credit(panel, gaps.spread(np.where(np.isnan(mean), lone, mean)), "nearby_hours")


class _Gaps:
    """For each empty cell, the measured values before and after it; NaN if out of reach."""

    def __init__(self, panel: Panel, back: int, ahead: int) -> None:
        values = panel.measured().values
        self.shape = values.shape
        self.at = hour, station, variable = np.nonzero(np.isnan(values))
        self.circular = is_direction(panel)[variable]

        # A series with nothing on one side points at its own first or last hour, which is empty.
        hours, end = np.arange(len(values), dtype=np.int32)[:, None, None], len(values) - 1
        last = np.maximum.accumulate(np.where(np.isnan(values), 0, hours))[self.at]
        following = np.minimum.accumulate(np.where(np.isnan(values), end, hours)[::-1])[::-1]
        following = following[self.at]
        self.since, self.until = np.maximum(hour - last, 1), np.maximum(following - hour, 1)
        self.before = np.where(self.since <= back, values[last, station, variable], np.nan)
        self.after = np.where(self.until <= ahead, values[following, station, variable], np.nan)
        self.either = np.where(np.isnan(self.before), self.after, self.before)

    def between(self, share: Array | float) -> Array:
        """That share of the way from the value before to the value after."""
        change = np.where(self.circular, turn(self.before, self.after), self.after - self.before)
        return self.before + share * change

    def spread(self, estimates: Array) -> Array:
        """An estimate per empty cell, laid out like the panel."""
        cube = np.full(self.shape, np.nan)
        cube[self.at] = estimates
        return cube
