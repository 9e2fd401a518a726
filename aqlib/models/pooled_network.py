"""The pooled forecaster's network: city, then station, then lead.

It is written once for NumPy and for torch, so that issuing a forecast need not load torch, which
takes longer than all the rest.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from aqlib.design import Design
from aqlib.models.pooled_inputs import Inputs, layout_of
from aqlib.outlook import STEP
from aqlib.schema import Array, Weights

REVERSION = 0.7
"""The share of last week's departure from the training mean that a long lead starts from."""
OUTPUTS = ("shift", "memory", "skew", "below", "above")
Values = Any
"""An array or a tensor."""


class Batch(NamedTuple):
    """Inputs gathered for some issue hours, with some stations each and some leads."""

    city: Values
    """[row, input]."""
    station: Values
    """[row, station, input]."""
    monitor: Values
    """[row, station]."""
    days: Values
    """[lead, 1]: the lead in days."""
    log_days: Values
    timing: Values
    """[row, lead, input]: the lead, and the calendar at the hour being forecast."""
    outlook: Values
    """[row, lead, input]."""
    habit: Values
    """[row, station, lead, pollutant]."""
    latest: Values
    """[row, station, 1, pollutant]."""
    week: Values

    @classmethod
    def of(cls, inputs: Inputs, hours: Array, monitors: Array, leads: Array) -> Self:
        """`monitors` is [row, station]."""
        hour, days = hours[:, None], (leads[:, None] / 24).astype(np.float32)
        week = inputs.week[hour, monitors][:, :, None]
        same_hour = (hour - (-leads % 24)).clip(0)
        turn = np.pi * days.clip(max=1)
        shapes = [
            2 * days**0.5 - 1,
            np.log(days) + 1,
            np.exp(-8 * days),
            np.cos(turn),
            np.sin(turn),
        ]
        timing = np.tile(np.hstack(shapes), (len(hours), 1, 1))
        return cls(
            inputs.city[hours],
            inputs.station[hour, monitors],
            monitors,
            days,
            np.log(days),
            np.dstack([timing, inputs.calendar[hour + leads]]),
            inputs.outlook[hour, (leads - 1) // STEP],
            3 * np.nan_to_num(inputs.habit[same_hour[:, None], monitors[:, :, None]] - week),
            inputs.latest[hour, monitors][:, :, None],
            week,
        )


class Operations(NamedTuple):
    """What differs between training and answering."""

    silu: Callable[[Values], Values]
    sigmoid: Callable[[Values], Values]
    softplus: Callable[[Values], Values]
    dropout: Callable[[Values, float], Values] = lambda values, share: values
    fixed: Callable[[Values], Values] = lambda values: values
    """Lets no gradient through."""


def _sigmoid(values: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * values)


NUMPY = Operations(
    lambda values: values * _sigmoid(values),
    _sigmoid,
    lambda values: np.log1p(np.exp(values.clip(max=30))),
)


def starting_weights(
    batch: Batch, monitors: int, width: int, random: np.random.Generator
) -> Weights:
    """Matrices are [input, output], and each has its bias."""
    head, pollutants = width // 2, batch.latest.shape[-1]
    shapes = {
        "city": (batch.city.shape[-1], width),
        "city to station": (width, width),
        "station": (batch.station.shape[-1], width),
        "level": (width, head),
        "trend": (width, head),
        "timing": (batch.timing.shape[-1], head),
        "outlook": (batch.outlook.shape[-1], head),
        "habit": (pollutants, head),
    } | dict.fromkeys(OUTPUTS, (head, pollutants))
    weights = {"identity": np.zeros((monitors, width)), "fading": np.zeros(pollutants)}
    for name, (inputs, outputs) in shapes.items():
        size = (0.1 if name in OUTPUTS else 1) / max(inputs, 1) ** 0.5
        weights[name] = random.uniform(-size, size, (inputs, outputs))
        weights[f"{name} bias"] = np.zeros(outputs)
    return {name: array.astype(np.float32) for name, array in weights.items()}


def forward(weights: Mapping[str, Values], batch: Batch, do: Operations = NUMPY) -> list[Values]:
    """Logarithms of the mean, median, lower and upper end, each [row, station, lead, pollutant].

    The city's state is worked out once an hour, so that each station and lead costs little. The
    median starts from a blend of the latest value and the week's level, which lets it follow
    episodes and trends beyond the training range.
    """

    def layer(name: str, values: Values) -> Values:
        *axes, inputs = values.shape
        flat = values.reshape(math.prod(axes), inputs) @ weights[name] + weights[f"{name} bias"]
        return flat.reshape(*axes, -1)

    city = do.dropout(do.silu(layer("city", batch.city)), 0.2)
    own = layer("station", batch.station) + weights["identity"][batch.monitor]
    own = do.dropout(do.silu(layer("city to station", city)[:, None] + own), 0.1)[:, :, None]
    lead = (layer("timing", batch.timing) + layer("outlook", batch.outlook))[:, None]
    hidden = layer("level", own) + layer("trend", own) * (2 * batch.days**0.5 - 1.2)
    hidden = do.silu(hidden + lead + layer("habit", batch.habit))

    kept = do.sigmoid(layer("memory", hidden) + (weights["fading"] - 1.3) * (batch.log_days + 1.2))
    median = layer("shift", hidden) + kept * batch.latest + (1 - kept) * (REVERSION * batch.week)
    centre, reach = do.fixed(median), batch.days**0.3
    return [
        centre + reach * layer("skew", hidden),
        median,
        centre - reach * do.softplus(layer("below", hidden)),
        centre + reach * do.softplus(layer("above", hidden)),
    ]


def mean_logs(networks: Sequence[Weights], inputs: Inputs, design: Design, hours: Array) -> Array:
    """The networks' mean answer, [4, target, lead, row], in pieces that fit the cache."""
    monitor, pollutant = layout_of(design).places(design)
    monitors, monitor = np.unique(monitor, return_inverse=True)
    leads = np.array(design.leads)
    logs = np.empty((4, len(design.targets), len(leads), len(hours)), np.float32)
    size = max(4096 // (len(monitors) * len(leads)), 1)
    for first in range(0, len(hours), size):
        rows = np.s_[first : first + size]
        batch = Batch.of(inputs, hours[rows], np.tile(monitors, (len(hours[rows]), 1)), leads)
        mean = np.mean([forward(network, batch) for network in networks], axis=0)
        logs[..., rows] = mean[:, :, monitor, :, pollutant].transpose(1, 0, 3, 2)
    return logs
