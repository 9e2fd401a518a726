"""Training the pooled forecaster's networks: AdamW on random batches, with averaged weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import silu, softplus

from aqlib.design import Design
from aqlib.models.base import Examples, Fit
from aqlib.models.pooled_inputs import FLOOR, Inputs, layout_of
from aqlib.models.pooled_network import Batch, Operations, forward, starting_weights
from aqlib.schema import Array, Weights
from aqlib.scores import MISS
from aqlib.solvers.base import Stop

if TYPE_CHECKING:
    from aqlib.models.pooled import Pooled

STEPS = 100
"""In an epoch, however long the record is."""
ROWS, STATIONS, LEADS = 128, 2, 4
"""Drawn for a step. Neighbouring stations and leads say much the same."""
AVERAGING = 200
"""The steps that the running mean of the weights spans."""
OUTLOOK_LOST = 0.1
"""The share of training rows that go without their weather forecast, as some days will."""
TORCH = Operations(silu, torch.sigmoid, softplus, fixed=torch.detach)
Case = tuple[Batch, Tensor]
"""Inputs, and what was observed as [row, station, lead, pollutant] in units of its mean."""


@dataclass
class Draws:
    """Random batches of some rows."""

    inputs: Inputs
    design: Design
    level: Array
    examples: Examples
    random: np.random.Generator

    def __post_init__(self) -> None:
        places = layout_of(self.design).places(self.design)
        self.monitors = np.unique(places[0])
        self.target = np.full(self.level.shape, -1)
        self.target[places] = np.arange(len(self.design.targets))
        self.unit = np.where(self.target < 0, np.nan, self.level)

    def case(self) -> Case:
        rows = self.random.integers(len(self.examples.hours), size=ROWS)
        monitors = self.random.choice(self.monitors, (ROWS, min(STATIONS, len(self.monitors))))
        spread = (np.arange(LEADS) + self.random.random(LEADS)) * len(self.design.leads) / LEADS
        leads = spread.astype(np.int64)
        at = self.target[monitors][:, :, None], leads[:, None], rows[:, None, None, None]
        observed = self.examples.observed[at] / self.unit[monitors][:, :, None]
        hours = self.examples.hours[rows]
        batch = Batch.of(self.inputs, hours, monitors, np.take(self.design.leads, leads))
        return Batch(*map(torch.from_numpy, batch)), torch.from_numpy(observed)


def train_until_validation(rules: "Pooled", draws: Draws, validation: Sequence[Case]) -> Fit:
    """The network of the best epoch, and the losses of all."""
    train = [draws.case() for _ in range(8)]
    curves: dict[str, list[float]] = {"train_loss": [], "validation_loss": []}
    stop = Stop.EPOCHS
    for epoch, weights in enumerate(epochs(rules, draws, rules.epochs)):
        curves["train_loss"].append(_mean_loss(weights, train))
        curves["validation_loss"].append(_mean_loss(weights, validation))
        if (since := epoch - best_epoch(curves)) == 0:
            best = weights
        elif since >= rules.patience:
            stop = Stop.VALIDATION
            break
    return Fit(best, epoch, stop.value, curves)


def best_epoch(curves: dict[str, list[float]]) -> int:
    return int(np.argmin(curves["validation_loss"]))


def epochs(rules: "Pooled", draws: Draws, count: int) -> Iterator[Weights]:
    """The running mean of a new network's weights, at the start and after each epoch."""
    random = torch.Generator().manual_seed(int(draws.random.integers(2**32)))

    def dropout(values: Tensor, share: float) -> Tensor:
        return values * ((torch.rand(values.shape, generator=random) > share) / (1 - share))

    def disturbed(batch: Batch) -> Batch:
        city = batch.city + rules.noise * torch.randn(batch.city.shape, generator=random)
        kept = torch.rand(ROWS, 1, 1, generator=random) > OUTLOOK_LOST
        return batch._replace(city=dropout(city, rules.noise), outlook=batch.outlook * kept)

    average = starting_weights(draws.case()[0], len(draws.level), rules.width, draws.random)
    weights = {name: torch.tensor(array, requires_grad=True) for name, array in average.items()}
    groups = [
        {"params": [w for w in weights.values() if w.ndim > 1], "weight_decay": rules.weight_decay},
        {"params": [w for w in weights.values() if w.ndim == 1], "weight_decay": 0},
    ]
    solver = torch.optim.AdamW(groups, rules.learning_rate, fused=True)
    yield average
    for step in range(1, STEPS * count + 1):
        batch, observed = draws.case()
        solver.zero_grad()
        _loss(
            forward(weights, disturbed(batch), TORCH._replace(dropout=dropout)), observed
        ).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
        solver.step()
        if step % 4 == 0:
            share = max(4 / AVERAGING, 12 / (step + 8))
            average = {k: v + share * (weights[k].detach().numpy() - v) for k, v in average.items()}
        if step % STEPS == 0:
            yield average


def _loss(logs: list[Tensor], observed: Tensor) -> Tensor:
    """Squared error for the mean and pinball loss for the quantiles, over measured values.

    Errors grow with the level, so rows with a high forecast count for less. That weight depends
    on the inputs alone, and so biases nothing.
    """
    values = torch.stack(logs).exp() - FLOOR
    weight = observed.isfinite() * (values[1].detach() + 0.3).rsqrt()
    errors = observed.nan_to_num() - values
    levels = torch.tensor([0.5, MISS / 2, 1 - MISS / 2]).view(3, 1, 1, 1, 1)
    pinball = torch.maximum(levels * errors[1:], (levels - 1) * errors[1:])
    return (weight * (0.1 * weight * errors[0] ** 2 + pinball[0] + pinball.sum(0))).mean()


def _mean_loss(weights: Weights, cases: Sequence[Case]) -> float:
    tensors = {name: torch.from_numpy(array) for name, array in weights.items()}
    return float(np.mean([_loss(forward(tensors, batch, TORCH), seen) for batch, seen in cases]))
