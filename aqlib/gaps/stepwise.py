"""Three simple methods in turn, each filling what the one before left."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import PositiveFloat

from aqlib.gaps.base import BaseFiller
from aqlib.gaps.in_time import HOURS_BEFORE, nearby_hours
from aqlib.gaps.neighbours import fit_neighbours, neighbour_regression, upwind_neighbour
from aqlib.panel import Panel
from aqlib.schema import Weights

Step = Literal["nearby_hours", "upwind_neighbour", "neighbour_regression"]


class StepwiseFiller(BaseFiller):
    """Nearby hours, then the upwind neighbour, then regression on neighbours."""

    method: Literal["paper"] = "paper"
    steps: tuple[Step, ...] = ("nearby_hours", "upwind_neighbour", "neighbour_regression")
    radius_km: PositiveFloat = 10
    """How far away an upwind neighbour may be."""

    @property
    def memory(self) -> int:
        return HOURS_BEFORE

    def fit(self, panel: Panel) -> Weights:
        values = panel.measured().values
        median = pd.DataFrame(values.reshape(len(values), -1)).median().to_numpy()
        return fit_neighbours(panel) | {"median": np.array(median).reshape(values.shape[1:])}

    def fill(self, weights: Weights, panel: Panel) -> Panel:
        for step in self.steps:
            match step:
                case "nearby_hours":
                    panel = nearby_hours(panel, weights["median"], causal=self.causal)
                case "upwind_neighbour":
                    panel = upwind_neighbour(panel, weights, self.radius_km)
                case "neighbour_regression":
                    panel = neighbour_regression(panel, weights)
        return panel
