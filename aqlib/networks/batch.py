"""Scaled inputs and targets, in the form in which every network of a design trains on them."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from aqlib.networks.windows import Dense, inner, windows_of
from aqlib.schema import Array

SAMPLE_STRIDE = 5
"""Shares no factor with 24, so that a sample sees every hour of the day."""
FEWEST_TO_SAMPLE = 10_000


class Batch:
    """`series` [series, hour] has no NaN; `targets` [output, row] has it wherever none counts."""

    def __init__(self, series: Tensor, hours: Array, history: int, targets: Tensor) -> None:
        self.series, self.hours, self.history, self.targets = series, hours, history, targets
        self.width = len(series) * history
        self.windows = windows_of(series, hours, history)
        spread = targets.new_full((len(targets), self.windows.count), torch.nan)
        spread[:, self.windows.columns] = targets
        self.mask = (~spread.isnan()).to(targets.dtype)
        self.count = int(self.mask.sum(dtype=torch.float64))
        self._minus_targets = -spread.nan_to_num()

    def residuals(self, output: Tensor) -> Tensor:
        """Output less target, and 0 where there is no target."""
        return torch.addcmul(self._minus_targets, output, self.mask)

    @cached_property
    def sample(self) -> "Batch":
        """The windows from which curvature is estimated. Loss and gradient always use all."""
        keep = np.flatnonzero((self.hours - self.hours[0]) % SAMPLE_STRIDE == 0)
        if len(self.hours) < FEWEST_TO_SAMPLE or len(keep) < len(self.hours) / 10:
            return self
        return Batch(self.series, self.hours[keep], self.history, self.targets[:, keep])

    @cached_property
    def matrix(self) -> Tensor:
        """The windows written out, [input and then bias, row]."""
        return Dense(self.series, self.hours, self.history).matrix

    @cached_property
    def input_spectrum(self) -> tuple[Tensor, Tensor]:
        """Eigenvalues and eigenvectors of the windows' mean outer product."""
        return spectrum(self.sample.matrix)


def spectrum(rows: Tensor) -> tuple[Tensor, Tensor]:
    values, vectors = torch.linalg.eigh(inner(rows, rows) / rows.shape[1])
    return values.clamp(min=0), vectors
