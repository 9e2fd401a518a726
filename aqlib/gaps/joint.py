"""The Gaussian model of a whole network, applied to stretches of bounded length."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from aqlib.gaps.gaussian import Autoregression
from aqlib.gaps.neighbours import FEWEST_SHARED_HOURS, likeness
from aqlib.schema import Array, Weights

BLOCK, MARGIN = 72, 48  # hours
MEMORY = BLOCK + MARGIN - 1
SHRINKAGE = (6, 0.1)  # weights of two simpler models at one series per hour of record
MOST_SERIES = 200  # in one autoregression, whose size grows with their square


class Episode(NamedTuple):
    hours: slice
    """What is looked at, as positions in the record."""
    block: slice
    """What is answered for, as positions in `hours`."""


def episodes(times: pd.DatetimeIndex, *, causal: bool) -> Iterator[Episode]:
    """Blocks tied to the calendar, so that a value does not depend on where the record begins."""
    elapsed = int(times[0].timestamp() // 3600)
    for first in range(-(elapsed % BLOCK), len(times), BLOCK):
        start, stop = max(first - MARGIN, 0), first + BLOCK + (0 if causal else MARGIN)
        yield Episode(slice(start, stop), slice(max(first, 0) - start, first + BLOCK - start))


def fit_joint(values: Array, hour_of_day: Array, random: np.random.Generator) -> Weights:
    """Learn from [hour, station, channel]. Series with too few values are in no group (-1)."""
    table = pd.DataFrame(values.reshape(len(values), -1))
    known = table.count().to_numpy().reshape(values.shape[1:]) >= FEWEST_SHARED_HOURS
    centre = table.mean().to_numpy().reshape(known.shape)
    spread = table.std().to_numpy().reshape(known.shape)
    weights = {
        "centre": np.where(known, centre, 0),
        "spread": np.where(known & (spread > 1e-6), spread, 1),
        "group": np.full(known.shape, -1),
    }
    standard = (values - weights["centre"]) / weights["spread"]
    for number, stations in enumerate(_groups(standard, known, np.flatnonzero(known.any(axis=1)))):
        weights["group"][stations] = np.where(known[stations], number, -1)
        members = weights["group"] == number
        series = _with_clock(standard[:, members], hour_of_day)
        model = Autoregression.fit(series, _trust(members, *series.shape), random)
        weights[f"whitener{number}"] = model.whitener
    return weights


class Joint:
    """What `fit_joint` learned, ready to use."""

    def __init__(self, weights: Weights) -> None:
        self.centre, self.spread = weights["centre"], weights["spread"]
        self.known = weights["group"] >= 0
        self.groups = [
            (weights["group"] == number, Autoregression(weights[f"whitener{number}"]))
            for number in range(weights["group"].max() + 1)
        ]

    def complete(self, values: Array, hour_of_day: Array, *, causal: bool) -> Array:
        """An episode [hour, station, channel] without NaNs; zero for series that are not known."""
        standard, completed = (values - self.centre) / self.spread, np.zeros(values.shape)
        for members, model in self.groups:
            series = model.complete(_with_clock(standard[:, members], hour_of_day), causal=causal)
            completed[:, members] = series[:, : members.sum()]
        return completed * self.spread + self.centre


def daily_cycle(hour_of_day: Array) -> Array:
    """[hour, 4]: the first two harmonics of the day."""
    angles = np.multiply.outer(hour_of_day, [1, 2]) * (2 * np.pi / 24)
    return np.hstack([np.sin(angles), np.cos(angles)])


def _with_clock(series: Array, hour_of_day: Array) -> Array:
    return np.column_stack([series, np.ones(len(series)), daily_cycle(hour_of_day)])


def _trust(members: Array, hours: int, width: int) -> Array:
    """Draw a short record towards a model for each channel, and a little to one for each series."""
    clock = -1 - np.arange(width - members.sum())
    channel = np.append(np.nonzero(members)[1], clock)
    by_channel, by_series = np.array(SHRINKAGE) * width / hours
    trust = 1 + by_channel * (channel[:, None] == channel) + by_series * np.eye(width)
    return trust / trust[0, 0]


def _groups(standard: Array, known: Array, stations: Array) -> Iterator[Array]:
    """Halve the stations by spectral bisection until each part is small enough."""
    if known[stations].sum() > MOST_SERIES:
        alike = sum(likeness(channel) for channel in np.moveaxis(standard[:, stations], -1, 0))
        _, vectors = np.linalg.eigh(np.diag(np.sum(alike, axis=1)) - alike)
        for half in np.array_split(stations[np.argsort(vectors[:, 1])], 2):
            yield from _groups(standard, known, half)
    elif len(stations):
        yield stations
