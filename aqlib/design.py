"""Designs: which series, at which hours, go into a model and come out of it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from aqlib.panel import Panel
from aqlib.schema import Array, Schema
from aqlib.variables import POLLUTANTS


class Series(NamedTuple):
    station: str
    variable: str
    daily: bool = False
    """Whether each hour stands for its calendar day's mean."""


class Design(Schema):
    """Hours count from the issue hour: inputs span `1 - history ... ahead`, targets `leads`."""

    targets: tuple[Series, ...]
    inputs: tuple[Series, ...]
    leads: tuple[int, ...]
    history: int = 1
    ahead: int = 0

    @property
    def is_estimate(self) -> bool:
        """Whether the target is the present hour at another place, not a later hour."""
        return self.leads == (0,)

    @property
    def reach(self) -> int:
        """The latest hour that a row touches."""
        return max(*self.leads, self.ahead, *(23 for series in self.inputs if series.daily))

    def visible(self, panel: Panel) -> Panel:
        """What a model may see: a station that is being estimated shows only its weather."""
        if not self.is_estimate:
            return panel
        stations = np.isin(panel.stations, [target.station for target in self.targets])
        hidden = stations[:, None] & np.isin(panel.variables, POLLUTANTS)
        return replace(panel, values=np.where(hidden, np.nan, panel.values))

    def observed(self, panel: Panel, hours: Array, *, measured_only: bool = True) -> Array:
        """[target, lead, row] for the issue `hours`; NaN where there is nothing to score."""
        series = gather(panel, self.targets, measured_only=measured_only).astype(np.float32)
        series = np.pad(series, ((0, 0), (0, max(self.leads))), constant_values=np.nan)
        return series.take(np.add.outer(self.leads, hours), axis=1)


def gather(panel: Panel, series: Sequence[Series], *, measured_only: bool = False) -> Array:
    """[series, hour]."""
    table = np.empty((len(series), len(panel.times)))
    for row, (station, variable, daily) in zip(table, series, strict=True):
        row[:] = panel.series(station, variable, measured_only=measured_only)
        if daily:
            day, present = panel.clock[0], ~np.isnan(row)
            with np.errstate(invalid="ignore"):
                row[:] = (np.bincount(day, np.nan_to_num(row)) / np.bincount(day, present))[day]
    return table
