"""The recommended forecaster: small networks that serve every station, pollutant and lead."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from statistics import median_high
from typing import ClassVar, Literal

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor

from aqlib.design import Design
from aqlib.models.base import Examples, Fit, Footprint, Model, Prediction, Samples
from aqlib.models.pooled_inputs import FLOOR, Inputs, inputs_of, layout_of
from aqlib.models.pooled_network import Batch, PooledNetwork, forecast_loss
from aqlib.panel import Panel
from aqlib.schema import Array, Weights
from aqlib.scores import MISS
from aqlib.solvers.base import Stop

STEPS = 100
"""In an epoch, however long the record is."""
ROWS, STATIONS, LEADS = 128, 2, 4
"""Drawn for a step. Neighbouring stations and leads say much the same."""
AVERAGING = 200
"""The steps that the running mean of the weights spans."""


class Pooled(Model):
    kind: Literal["pooled"] = "pooled"
    members: PositiveInt = Field(3, le=50)
    """Networks that learn from the training period and are stopped on validation."""
    refit: bool = True
    """Train as many again on both periods. These join only in forecasts of later hours."""
    width: int = Field(96, ge=2, le=2048)
    noise: float = Field(0.15, ge=0, lt=1)
    """The spread of the noise added to the city's inputs in training, and the share dropped."""
    learning_rate: PositiveFloat = 4e-3
    weight_decay: NonNegativeFloat = 0.7
    epochs: PositiveInt = 40
    patience: PositiveInt = 6
    pooled: ClassVar[bool] = True

    def fit(self, samples: Samples, seed: int) -> Fit:
        panel, design, weights = samples.panel, samples.design, Weights()
        inputs = inputs_of(panel, design, weights, samples.train.hours)
        train, validation = (
            _Draws(inputs, design, weights["level"], examples)
            for examples in (samples.train, samples.validation)
        )
        random = np.random.default_rng(seed)
        check = [validation.batch(random) for _ in range(48)]
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            stopped = [self._stopped(train, check, random) for _ in range(self.members)]
            networks = [network for network, _ in stopped]
            best_epochs = [int(np.argmin(curves["validation_loss"])) for _, curves in stopped]
            epochs = median_high(best_epochs)
            if self.refit:
                both = _Draws(inputs, design, weights["level"], _joined(samples))
                for _ in range(self.members):
                    *_, (network, _) = self._epochs(both, random, epochs)
                    networks.append(network)

        for number, network in enumerate(networks):
            weights |= {f"{number}/{k}": v.numpy() for k, v in network.state_dict().items()}
        hours = samples.validation.hours
        weights["seen until"] = _seconds(panel, hours[-1:] + max(design.leads))
        held_out = _logs(networks[: self.members], inputs, design, hours)
        weights["widening"] = _widening(held_out, validation)
        curves = stopped[best_epochs.index(epochs)][1]
        ran_out = len(curves["train_loss"]) > self.epochs
        return Fit(weights, epochs, (Stop.EPOCHS if ran_out else Stop.VALIDATION).value, curves)

    def predict(self, weights: Weights, panel: Panel, design: Design, hours: Array) -> Prediction:
        first = max(hours[0] + 1 - design.history, 0)
        panel, hours = panel.hours(first, hours[-1] + 1), hours - first
        inputs = inputs_of(panel, design, weights, None)
        networks = [self._network(inputs, weights, n) for n in range(self.members << self.refit)]
        seen = int((_seconds(panel, hours) < weights["seen until"]).sum())
        logs = np.concatenate(
            [
                _logs(networks[: self.members], inputs, design, hours[:seen]),
                _logs(networks, inputs, design, hours[seen:]),
            ],
            axis=-1,
        )
        for end in logs[2:]:
            end[:] = logs[1] + (end - logs[1]) * weights["widening"][..., None]
        level = weights["level"][layout_of(design).places(design)][:, None, None]
        np.exp(logs, out=logs)
        logs -= FLOOR
        logs *= level
        return Prediction(*logs)

    def footprint(self, design: Design, rows: int) -> Footprint:
        per_member = 20 + 1e-7 * rows * len(design.targets) * len(design.leads)
        return Footprint(self.members * per_member, self.members * 4 * self.width**2)

    def _stopped(
        self, train: "_Draws", check: list[tuple[Batch, Tensor]], random: np.random.Generator
    ) -> tuple[PooledNetwork, dict[str, list[float]]]:
        """The network of the best epoch, and the losses of all."""
        losses: list[float] = []
        curves: dict[str, list[float]] = {"train_loss": [], "validation_loss": losses}
        for epoch, (network, train_loss) in enumerate(self._epochs(train, random, self.epochs)):
            curves["train_loss"].append(train_loss)
            losses.append(_loss(network, check))
            if np.argmin(losses) == epoch:
                best = deepcopy(network)
            elif epoch - np.argmin(losses) >= self.patience:
                break
        return best, curves

    def _epochs(
        self, draws: "_Draws", random: np.random.Generator, epochs: int
    ) -> Iterator[tuple[PooledNetwork, float]]:
        """The running mean of the weights and its training loss, at the start and by epoch."""
        network = PooledNetwork(draws.inputs, self.width, self.noise)
        average = deepcopy(network).eval().requires_grad_(False)
        groups = [
            {"params": [p for p in network.parameters() if p.ndim > 1]},
            {"params": [p for p in network.parameters() if p.ndim == 1], "weight_decay": 0},
        ]
        solver = torch.optim.AdamW(
            groups, self.learning_rate, weight_decay=self.weight_decay, fused=True
        )
        check = [draws.batch(random) for _ in range(8)]
        yield average, _loss(average, check)
        for step in range(1, STEPS * epochs + 1):
            batch, observed = draws.batch(random)
            solver.zero_grad()
            forecast_loss(network(batch), observed).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            solver.step()
            if step % 4 == 0:
                for mean, now in zip(average.parameters(), network.parameters(), strict=True):
                    mean.lerp_(now.detach(), max(4 / AVERAGING, 12 / (step + 8)))
            if step % STEPS == 0:
                yield average, _loss(average, check)

    def _network(self, inputs: Inputs, weights: Weights, number: int) -> PooledNetwork:
        network = PooledNetwork(inputs, self.width, self.noise)
        network.load_state_dict(
            {name: torch.tensor(weights[f"{number}/{name}"]) for name in network.state_dict()}
        )
        return network.eval().requires_grad_(False)


@dataclass
class _Draws:
    """Random batches of a split's rows."""

    inputs: Inputs
    design: Design
    level: Array
    examples: Examples

    def __post_init__(self) -> None:
        self.places = layout_of(self.design).places(self.design)
        self.monitors = np.unique(self.places[0])
        self.target = np.full(self.level.shape, -1)
        self.target[self.places] = np.arange(len(self.design.targets))
        self.unit = np.where(self.target < 0, np.nan, self.level)

    def batch(self, random: np.random.Generator) -> tuple[Batch, Tensor]:
        """Inputs, and what was observed as [row, station, lead, pollutant]."""
        rows = random.integers(len(self.examples.hours), size=ROWS)
        monitors = random.choice(self.monitors, (ROWS, min(STATIONS, len(self.monitors))))
        leads = (np.arange(LEADS) + random.random(LEADS)) * len(self.design.leads) / LEADS
        leads = leads.astype(np.int64)
        at = self.target[monitors][:, :, None], leads[:, None], rows[:, None, None, None]
        observed = self.examples.observed[at] / self.unit[monitors][:, :, None]
        hours = self.examples.hours[rows]
        batch = Batch.of(self.inputs, hours, monitors, np.take(self.design.leads, leads))
        return batch, torch.from_numpy(observed)


def _joined(samples: Samples) -> Examples:
    both = zip(samples.train, samples.validation, strict=True)
    return Examples(*(np.concatenate(parts, axis=-1) for parts in both))


def _loss(network: PooledNetwork, batches: list[tuple[Batch, Tensor]]) -> float:
    return float(np.mean([forecast_loss(network(batch), seen).item() for batch, seen in batches]))


def _seconds(panel: Panel, hours: Array) -> Array:
    return panel.times[hours].as_unit("s").asi8


def _logs(networks: list[PooledNetwork], inputs: Inputs, design: Design, hours: Array) -> Array:
    """The networks' mean answer, [4, target, lead, row], in pieces that fit the cache."""
    monitor, pollutant = layout_of(design).places(design)
    monitors, monitor = np.unique(monitor, return_inverse=True)
    leads = np.array(design.leads)
    logs = np.empty((4, len(design.targets), len(leads), len(hours)), np.float32)
    size = max(8192 // (len(monitors) * len(leads)), 1)
    for first in range(0, len(hours), size):
        rows = np.s_[first : first + size]
        batch = Batch.of(inputs, hours[rows], np.tile(monitors, (len(hours[rows]), 1)), leads)
        mean = torch.stack([network(batch) for network in networks]).mean(0).numpy()
        logs[..., rows] = mean[:, :, monitor, :, pollutant].transpose(1, 0, 3, 2)
    return logs


def _widening(logs: Array, validation: _Draws) -> Array:
    """[target, lead]: by how much the interval must stretch to hold its share of validation.

    Conformal calibration, with a pollutant's stations taken together.
    """
    _, median, lower, upper = logs
    unit = validation.unit[validation.places][:, None, None]
    error = np.log(validation.examples.observed.clip(0) / unit + FLOOR) - median
    stretch = error / (np.where(error > 0, upper, lower) - median)
    widening = np.ones(stretch.shape[:2], np.float32)
    pollutants = validation.places[1]
    for pollutant in np.unique(pollutants):
        for lead, needed in enumerate(stretch[pollutants == pollutant].swapaxes(0, 1)):
            if np.isfinite(needed).any():
                widening[pollutants == pollutant, lead] = np.nanquantile(needed, 1 - MISS)
    return widening
