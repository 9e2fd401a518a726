"""Variables in a form that is nearer to Gaussian."""

import numpy as np

from aqlib.panel import Panel
from aqlib.schema import Array
from aqlib.variables import POLLUTANTS, direction_degrees, direction_vector

SKEWED = (*POLLUTANTS, "rain", "wind_speed")


class Channels:
    """Square roots of what is skewed. Wind direction is a vector, with its north part last."""

    def __init__(self, variables: tuple[str, ...]) -> None:
        directions = [place for place, name in enumerate(variables) if name == "wind_direction"]
        self._east, self._north = directions, [len(variables)] * len(directions)
        self.variable = np.array([*range(len(variables)), *directions])
        """Each channel's place among the variables."""
        self.names = np.array(variables)[self.variable]
        self.rooted = np.isin(self.names, SKEWED)

    def encode(self, panel: Panel) -> Array:
        """The measured values as [hour, station, channel]."""
        values = panel.measured().values[..., self.variable]
        values[..., self.rooted] = np.sqrt(values[..., self.rooted].clip(min=0))
        values[..., self._east], values[..., self._north] = direction_vector(
            values[..., self._east]
        )
        return values

    def unrooted(self, values: Array) -> Array:
        return np.where(self.rooted, values.clip(min=0) ** 2, values)

    def decode(self, values: Array) -> Array:
        """Back to [hour, station, variable] in physical units."""
        values = self.unrooted(values)
        values[..., self._east] = direction_degrees(
            values[..., self._east], values[..., self._north]
        )
        return np.delete(values, self._north, axis=-1)
