"""From a design in physical units to a network's scaled batches, and back."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from aqlib.design import Design, gather
from aqlib.models.base import Examples, Prediction, Samples
from aqlib.networks.batch import Batch
from aqlib.networks.network import Network, Pass
from aqlib.networks.windows import windows_of
from aqlib.panel import Panel
from aqlib.schema import Array, Weights
from aqlib.variables import direction_vector

Scaling = Literal["standard", "symmetric", "unit"]
"""Mean 0 and deviation 1; from -1 to 1; from 0 to 1. Each over the training rows."""

# glibc returns large freed blocks to the kernel, which must then zero them anew for every pass.
# Once it has seen a block of this size freed, it keeps smaller ones.
np.empty(31 << 20, np.uint8)


@dataclass(frozen=True)
class Scaled:
    scalers: Weights
    train: Batch
    validation: Batch


@lru_cache(maxsize=2)
def scaled(samples: Samples, scaling: Scaling, wind_as_vector: bool) -> Scaled:
    """Cached, so that all networks of a design share its spectra."""
    design, hours = samples.design, samples.train.hours
    inputs = _channels(samples.panel, design, wind_as_vector)
    issued = np.bincount(hours, minlength=inputs.shape[1])
    covered = np.convolve(issued, np.ones(design.history))[design.history - 1 :] > 0
    scalers = {
        "input_scaler": _scaler(inputs[:, covered], scaling),
        "target_scaler": _scaler(samples.train.observed.reshape(len(design.targets), -1), scaling),
    }
    series = _series(inputs, scalers["input_scaler"])

    def batch(examples: Examples) -> Batch:
        centre, spread, _ = scalers["target_scaler"][..., None, None]
        targets = (examples.observed - centre) / np.where(spread > 0, spread, 1)
        flat = torch.tensor(targets, dtype=torch.float32).flatten(0, 1)
        return Batch(series, examples.hours, design.history, flat)

    return Scaled(scalers, batch(samples.train), batch(samples.validation))


def network_prediction(
    network: Network,
    weights: Weights,
    panel: Panel,
    design: Design,
    hours: Array,
    wind_as_vector: bool,
) -> Prediction:
    """A missing input counts as its training mean, and so do hours before the panel's first."""
    first = max(hours[0] - design.history - 24, 0)  # a day more, for daily means
    inputs = _channels(panel.hours(first), design, wind_as_vector)
    inputs = np.pad(inputs, ((0, 0), (design.history, 0)), constant_values=np.nan)
    series = _series(inputs, weights["input_scaler"])
    windows = windows_of(series, hours - first + design.history, design.history)
    output = Pass(network, torch.tensor(weights["network"]), windows).output
    values = output.numpy().take(windows.columns.numpy(), axis=1)
    centre, spread, _ = weights["target_scaler"].astype(np.float32)[..., None, None]
    return Prediction(values.reshape(len(design.targets), -1, len(hours)) * spread + centre)


def channel_counts(design: Design, wind_as_vector: bool) -> list[int]:
    """How many of the network's series each of the design's inputs becomes."""
    return [1 + (wind_as_vector and s.variable == "wind_direction") for s in design.inputs]


def input_width(design: Design, wind_as_vector: bool) -> int:
    return sum(channel_counts(design, wind_as_vector)) * design.history


def _channels(panel: Panel, design: Design, wind_as_vector: bool) -> Array:
    inputs = zip(gather(panel, design.inputs), channel_counts(design, wind_as_vector), strict=True)
    return np.vstack([direction_vector(row) if count == 2 else row for row, count in inputs])


def _scaler(values: Array, scaling: Scaling) -> Array:
    """[centre, spread, mean] of each row. A row that is constant or empty gets no spread."""
    values = np.where(np.isnan(values).all(axis=1, keepdims=True), 0.0, values).astype(np.float64)
    low, high, mean = np.nanmin(values, 1), np.nanmax(values, 1), np.nanmean(values, 1)
    centre, spread = {
        "standard": (mean, np.nanstd(values, 1) * (high > low)),
        "symmetric": ((high + low) / 2, (high - low) / 2),
        "unit": (low, high - low),
    }[scaling]
    return np.stack([centre, spread, mean])


def _series(inputs: Array, scaler: Array) -> Tensor:
    centre, spread, mean = scaler[..., None]
    values = np.where(np.isnan(inputs), mean, inputs) - centre
    return torch.tensor(values / np.where(spread > 0, spread, np.inf), dtype=torch.float32)
