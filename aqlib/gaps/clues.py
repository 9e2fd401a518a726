"""What the correcting network is told about an empty cell."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from aqlib.gaps.channels import Channels
from aqlib.gaps.joint import daily_cycle
from aqlib.gaps.neighbours import likeness
from aqlib.schema import Array, Weights

NEIGHBOURS = 4
LAGS = (1, 2)
NEAR, FAR = 2, 24  # hours over which a series' offset from a neighbour is averaged
LARGEST_OFFER = 12  # steps
PARTNERS = {"PM2.5": "PM10", "PM10": "PM2.5"}  # the one is a part of the other


class Clues(NamedTuple):
    """A row per value to estimate."""

    offers: Array
    """Corrections that might be right. The answer is a weighted sum of them."""
    context: Array
    """What tells how far to trust each offer."""
    kind: Array
    """Which variable the row is about."""


def fit_clues(values: Array, joint: Weights) -> Weights:
    """Each series' usual hourly step, and the most similar series of the same variable."""
    _, stations, channels = values.shape
    change = pd.DataFrame(values.reshape(len(values), -1)).diff().abs().mean().to_numpy()
    alike = np.stack([likeness(values[..., c]) - 2 * np.eye(stations) for c in range(channels)], -1)
    nearest = np.argsort(-alike, axis=1, kind="stable")[:, : min(NEIGHBOURS, stations - 1)]
    series = (nearest * channels + np.arange(channels)).swapaxes(0, 1)
    # A station without the variable is no neighbour: the series stands in for it.
    own = np.arange(stations * channels).reshape(stations, channels)
    series = np.where(joint["group"].ravel()[series] >= 0, series, own)
    return {
        "step": np.fmax(change, 0.1 * joint["spread"].ravel()).astype(np.float32),
        "neighbours": np.ascontiguousarray(series.reshape(len(series), own.size)),
    }


class Scene:
    """An episode as the Gaussian model completed it, and the empty cells that are asked about.

    Offers count from the Gaussian estimate, in the series' usual steps. So a column means the same
    for every series, and one network serves them all.
    """

    def __init__(
        self, weights: Weights, completed: Array, seen: Array, asked: Array, *, causal: bool
    ) -> None:
        self.weights, self.width = weights, completed.shape[-1]
        self.values = completed.reshape(len(completed), -1).astype(np.float32)  # [hour, series]
        self.seen = seen.reshape(self.values.shape).astype(np.float32)
        self.at = self.hour, self.series = np.nonzero(asked.reshape(self.values.shape))
        self.hours, self.sides = np.arange(len(completed)), (-1,) if causal else (-1, 1)

        apart = self.hours[:, None] - self.hours
        self.kernels = {
            span: (np.exp(-abs(apart) / span) * (apart > 0 if causal else apart != 0)).astype("f")
            for span in (NEAR, FAR)
        }
        self.coverage = {span: kernel @ self.seen for span, kernel in self.kernels.items()}
        around = [self.values.take(self.hours + side, 0, mode="clip") for side in self.sides]
        self.bend = (self.values - np.mean(around, axis=0)) / weights["step"]

    def clues(self, channels: Channels, hour_of_day: Array) -> Clues:
        parts = self._own_series(), self._neighbours(), self._own_station(channels)
        offers = np.column_stack([column for offered, _ in parts for column in offered])
        context = [column for _, told in parts for column in told]
        context += [daily_cycle(hour_of_day)[self.hour], np.arcsinh(offers)]
        return Clues(
            offers.clip(-LARGEST_OFFER, LARGEST_OFFER),
            np.concatenate([c.reshape(len(offers), -1) for c in context], 1, dtype=np.float32),
            self.series % self.width,
        )

    def _own_series(self) -> tuple[list[Array], list[Array]]:
        """The hours on either side, the nearest measured values, and the local mean."""
        offers, context = [], []
        for side in self.sides:
            order = np.s_[::-side]
            last = np.maximum.accumulate(np.where(self.seen[order], self.hours[:, None], -1))
            last = last[order][self.at]
            away = np.where(last >= 0, self.hours[order][self.hour] - last, 0)
            for lag in (*LAGS, away):
                hour = (self.hour + side * lag).clip(0, self.hours[-1])
                offers.append(self._offer(self.values[hour, self.series]))
            context += [(away > 0) / away.clip(min=1), np.log(np.where(away, away, 100)) / 3]
        lately = self._offer(self._local_mean(self.values, FAR)[self.at]) / 4
        offers.append(lately * (self.coverage[FAR][self.at] > 1e-3))
        context += [np.log1p(coverage[self.at]) for coverage in self.coverage.values()]
        context.append(np.log(self._local_mean(abs(self.bend), FAR)[self.at] + 0.1))
        return offers, context

    def _neighbours(self) -> tuple[list[Array], list[Array]]:
        """Each neighbour's value, as it is and less its recent offset, and how well they agree."""
        offers, context = [], []
        anomaly = np.zeros_like(self.values)
        for neighbour in self.weights["neighbours"]:
            there = self.hour, neighbour[self.series]
            lead = (self.values[:, neighbour] - self.values) / self.weights["step"]
            near, far = (lead - self._local_mean(lead, span) for span in (NEAR, FAR))
            anomaly += far / NEIGHBOURS
            offers += [lead[self.at], near[self.at], far[self.at], self.bend[there]]
            both, kernel = self.seen * self.seen[:, neighbour], self.kernels[FAR]
            gulf, shared = ((kernel @ x)[self.at] + 0.01 for x in (abs(lead) * both, both))
            agreement = np.log(gulf / shared + 0.01) / 2
            context += [self.seen[there], agreement, self.coverage[NEAR][there] / 2]
        reporting = self.seen.reshape(len(self.hours), -1, self.width).mean(axis=1)
        context.append(reporting[self.hour, self.series % self.width])
        return [*offers, self._of_station(anomaly)], context

    def _own_station(self, channels: Channels) -> tuple[list[Array], list[Array]]:
        """The station's other variables at that hour, and zero where it is a floor."""
        names, channel = channels.names.tolist(), self.series % self.width
        partners = [PARTNERS.get(name) for name in names]
        shift = np.array([names.index(p) - c if p in names else 0 for c, p in enumerate(partners)])
        centre, spread = self.weights["centre"].ravel(), self.weights["spread"].ravel()
        level = np.arcsinh((self.values - centre) / spread)
        offers = [
            self._offer(self.values[self.hour, self.series + shift[channel]]),
            self._offer(0) * channels.rooted[channel],
            self._of_station(self.bend),
        ]
        return offers, [level[self.at], self._of_station(level), self._of_station(self.seen)]

    def _offer(self, value: Array | float) -> Array:
        return (value - self.values[self.at]) / self.weights["step"][self.series]

    def _of_station(self, field: Array) -> Array:
        return field.reshape(len(field), -1, self.width)[self.hour, self.series // self.width]

    def _local_mean(self, field: Array, span: int) -> Array:
        """Over the other hours at which each series was measured, the nearer the weightier."""
        return self.kernels[span] @ (field * self.seen) / (self.coverage[span] + 1e-6)
