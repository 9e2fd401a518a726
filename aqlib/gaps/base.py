"""What every gap filler offers."""

from abc import abstractmethod
from typing import Literal

import numpy as np

from aqlib.panel import Panel
from aqlib.schema import Array, Schema, Weights
from aqlib.variables import POLLUTANTS

NEVER_NEGATIVE = (*POLLUTANTS, "rain", "wind_speed", "humidity")


class BaseFiller(Schema):
    """Settings of a filler. What it learns is kept apart from them, as weights."""

    causal: bool = False
    """Whether no filled value may depend on a later hour."""

    @property
    @abstractmethod
    def memory(self) -> int:
        """The most hours before a filled value that it depends on."""

    def fit(self, panel: Panel) -> Weights:
        """Learn from the measured values of a training period."""
        return {}

    @abstractmethod
    def fill(self, weights: Weights, panel: Panel) -> Panel:
        """Fill a panel of any period that has the stations and variables of the fitted one."""


class NoFiller(BaseFiller):
    """Leave every gap as it is."""

    method: Literal["none"] = "none"

    @property
    def memory(self) -> int:
        return 0

    def fill(self, weights: Weights, panel: Panel) -> Panel:
        return panel


def is_direction(panel: Panel) -> Array:
    """Which of the panel's variables are angles."""
    return np.isin(panel.variables, "wind_direction")


def credit(panel: Panel, estimates: Array, origin: str) -> Panel:
    """Fill the panel's gaps with `estimates`, brought into each variable's physical range."""
    lowest = np.where(np.isin(panel.variables, NEVER_NEGATIVE), 0, -np.inf)
    highest = np.where(np.isin(panel.variables, "humidity"), 100, np.inf)
    estimates = estimates.clip(lowest, highest)
    estimates[..., is_direction(panel)] %= 360
    return panel.filled(estimates, origin)
