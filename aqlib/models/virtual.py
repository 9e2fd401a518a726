"""A virtual station: a target's concentration from whichever of its neighbours report.

The gap filler's Gaussian model stands in for neighbours that are down. A regression on the
neighbours gives a first estimate, and the gap filler's network corrects it and adds an interval.
Both scale with the neighbours' level, so the estimate follows an episode that training never saw.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import PositiveInt
from scipy.optimize import nnls

from aqlib.design import Design, Series, gather
from aqlib.errors import InputError
from aqlib.gaps.blend import PREFIX, blend, train_blend
from aqlib.gaps.clues import Clues
from aqlib.gaps.joint import MEMORY, Joint, daily_cycle, episodes, fit_joint
from aqlib.models.base import Fit, Footprint, Model, Prediction, Samples
from aqlib.panel import Panel
from aqlib.schema import Array, Weights
from aqlib.scores import MISS
from aqlib.variables import POLLUTANTS, direction_vector

QUANTILES = (MISS / 2, 0.5, 1 - MISS / 2)
PEARSON_TUKEY = (0.185, 0.63, 0.185)  # a mean from these three quantiles
BACKGROUND = 72  # hours; the longest mean of the neighbours' past
ROWS_A_STEP = 10
NETWORK: dict[str, Any] = {"hidden": 48, "batch": 256, "decay": 0.3, "quantiles": QUANTILES}
BLUR = 0.7  # noise on the context in training, in standard deviations; it stops memorising
DRIFT = 0.02  # coverage that is lost between the validation period and later ones
OUTAGE_HOURS, MOST_DOWN = 48, 0.8  # of the outages that are rehearsed in training


class Inputs(NamedTuple):
    """The design's inputs over a stretch of hours, each [hour, series] with NaNs."""

    times: pd.DatetimeIndex
    neighbours: Array
    weather: Array

    @classmethod
    def of(cls, panel: Panel, design: Design) -> "Inputs":
        def table(series: Sequence[Series]) -> Array:
            return gather(panel, series, measured_only=True).T

        neighbours = [series for series in design.inputs if series.variable in POLLUTANTS]
        directions = [series for series in design.inputs if series.variable == "wind_direction"]
        others = [series for series in design.inputs if series not in neighbours + directions]
        weather = np.hstack([table(others), *direction_vector(table(directions))])
        return cls(panel.times, table(neighbours).clip(min=0), weather)

    def with_outages(self, random: np.random.Generator) -> "Inputs":
        spells = len(self.times) // OUTAGE_HOURS + 1
        chance = random.uniform(0, MOST_DOWN, (spells, 1))
        down = random.random((spells, self.neighbours.shape[1] + 1)) < chance
        down = down[np.arange(len(self.times)) // OUTAGE_HOURS]
        neighbours = np.where(down[:, 1:], np.nan, self.neighbours)
        return Inputs(self.times, neighbours, np.where(down[:, :1], np.nan, self.weather))


class Surroundings:
    """What is known around the target by hour, from at most `ahead` hours later."""

    def __init__(self, weights: Weights, inputs: Inputs, ahead: int) -> None:
        self.inputs, self.ahead, self.hours = inputs, ahead, np.arange(len(inputs.times))
        self.hour_of_day = inputs.times.hour.to_numpy()
        joint, roots = Joint(weights), np.sqrt(inputs.neighbours)[..., None]
        self.seen = ~np.isnan(roots[:, joint.known])
        completed = [
            joint.complete(roots[hours], self.hour_of_day[hours], causal=True)[block]
            for hours, block in episodes(inputs.times, causal=True)
        ]
        self.now = now = np.concatenate(completed)[:, joint.known].clip(min=0) ** 2
        self.regressors = np.column_stack(
            [now, self._mean(now, 3, 2), self._mean(now, 12, 12), np.median(now, 1), now.min(1)]
        )

    def clues(self, weights: Weights, rows: Array) -> tuple[Clues, Array, Array]:
        """The network's inputs, the first estimate, and the unit in which both are measured."""
        floor = weights["floor"]
        first = (self.regressors @ weights["slopes"] + weights["intercept"]).clip(min=0)[:, None]
        unit = first + floor
        city = self.now.mean(axis=1)
        lags = np.minimum([-3, -2, -1, 1, 2, 3], self.ahead)
        around = city.take(self.hours[:, None] + lags, mode="clip")
        levels = np.column_stack([self.regressors, around, self._mean(city, BACKGROUND, 12)])
        weather = (self.inputs.weather - weights["weather"][0]) / weights["weather"][1]
        season = self.inputs.times.day_of_year.to_numpy() * 360 / 365.25
        context = [
            2 * np.log((levels + floor) / unit),
            2 * np.log(unit / (3 * floor)),
            self.seen,
            self._mean(self.seen.mean(axis=1), 12, 12),
            daily_cycle(self.hour_of_day),
            self.inputs.times.day_of_week.to_numpy()[:, None] == [5, 6],
            np.transpose(direction_vector(season)) * weights["whole_year"],
            np.isnan(weather),
            np.nan_to_num(weather),
            self._mean(np.nan_to_num(weather), 12, 12),
        ]
        offers = np.hstack([levels - first, first]) / unit
        clues = Clues(
            offers[rows].astype(np.float32),
            np.column_stack(context)[rows].astype(np.float32),
            np.zeros(len(rows), np.int64),
        )
        return clues, first[rows, 0], unit[rows, 0]

    def _mean(self, values: Array, back: int, ahead: int) -> Array:
        table = values.reshape(len(values), -1)
        sums = np.cumulative_sum(table, axis=0, include_initial=True)
        start = (self.hours - back).clip(min=0)
        stop = (self.hours + min(ahead, self.ahead) + 1).clip(max=len(table))
        return (sums[stop] - sums[start]) / (stop - start)[:, None]


class VirtualStation(Model):
    """Looks back over about eight days of the neighbours, whatever the design's history."""

    kind: Literal["virtual"] = "virtual"
    members: PositiveInt = 4
    """Networks whose answers are averaged."""
    steps: PositiveInt = 1500
    """The most training steps for each; a short campaign takes fewer."""

    def fit(self, samples: Samples, seed: int) -> Fit:
        design, random = samples.design, np.random.default_rng(seed)
        if not design.is_estimate:
            raise InputError("A virtual station estimates the present hour: use study=estimate.")
        hours, observed = samples.train.hours, samples.train.observed[0, 0].astype(np.float64)

        # How the neighbours move together can be learned from before the campaign, too.
        record = Inputs.of(samples.panel.hours(stop=hours[-1] + 1), design)
        roots = np.sqrt(record.neighbours)[..., None]
        weights = fit_joint(roots, record.times.hour.to_numpy(), random)
        if weights["group"].max() < 0:
            raise InputError("No neighbour has a day's values in the training period.")

        inputs, rows = _stretch(samples.panel, design, hours)
        real = Surroundings(weights, inputs, design.ahead)
        weather = pd.DataFrame(inputs.weather[rows])
        spread = weather.std().where(weather.std() > 1e-6, np.inf)  # a constant tells nothing
        weights |= _regression(real.regressors[rows], observed) | {
            "floor": np.array([max(observed.mean() / 2, 0.1)]),
            "weather": np.array([weather.mean().fillna(0), spread]),
            "whole_year": np.array([hours[-1] - hours[0] > 330 * 24]),
        }

        outages = [
            Surroundings(weights, inputs.with_outages(random), design.ahead) for _ in range(3)
        ]
        parts = [case.clues(weights, rows) for case in (real, real, real, *outages)]
        flat = [(*clues, (observed - first) / unit, unit) for clues, first, unit in parts]
        offers, context, kind, truth, unit = map(np.concatenate, zip(*flat, strict=True))
        # The network never sees a context beyond what it was trained on; its offers carry on.
        weights["limits"] = np.quantile(context, [0.002, 0.998], axis=0).astype(np.float32)
        context += BLUR * context.std(axis=0) * random.standard_normal(context.shape, np.float32)
        clues = Clues(offers, context.clip(*weights["limits"]), kind)
        steps = min(self.steps, len(rows) // ROWS_A_STEP)
        members = [
            train_blend(clues, truth, unit, random, steps=steps, **NETWORK)
            for _ in range(self.members)
        ]
        weights |= {name: np.stack([member[name] for member in members]) for name in members[0]}
        return Fit(weights | {"widening": _widening(weights, samples)})

    def predict(self, weights: Weights, panel: Panel, design: Design, hours: Array) -> Prediction:
        quantiles = _quantiles(weights, panel, design, hours)
        lower, median, upper = quantiles.T[:, None, None]
        lower, upper = (median + weights["widening"] * (end - median) for end in (lower, upper))
        return Prediction((quantiles @ PEARSON_TUKEY)[None, None], median, lower, upper)

    def footprint(self, design: Design, rows: int) -> Footprint:
        steps = self.members * min(self.steps, rows // ROWS_A_STEP)
        return Footprint(1.5e-3 * steps + 3e-4 * rows, self.members * 1400 * len(design.inputs))


def _stretch(panel: Panel, design: Design, hours: Array) -> tuple[Inputs, Array]:
    """The inputs that these hours depend on, and the hours' places among them."""
    start = max(hours[0] - MEMORY - BACKGROUND, 0)
    return Inputs.of(panel.hours(start, hours[-1] + design.reach + 1), design), hours - start


def _regression(regressors: Array, observed: Array) -> Weights:
    """Ridge without negative slopes, which could cancel in training and not in an episode."""
    centred, count = regressors - regressors.mean(axis=0), regressors.shape[1]
    penalty = 0.005 * (len(observed) + 5000) * centred.var(axis=0).mean()
    slopes, _ = nnls(
        np.vstack([centred, np.sqrt(penalty) * np.eye(count)]),
        np.pad(observed - observed.mean(), (0, count)),
    )
    return {"slopes": slopes, "intercept": np.array([np.mean(observed - regressors @ slopes)])}


def _quantiles(weights: Weights, panel: Panel, design: Design, hours: Array) -> Array:
    """[hour, quantile], ascending."""
    inputs, rows = _stretch(panel, design, hours)
    clues, first, unit = Surroundings(weights, inputs, design.ahead).clues(weights, rows)
    clues = clues._replace(context=clues.context.clip(*weights["limits"]))
    layers = {name: array for name, array in weights.items() if name.startswith(PREFIX)}
    members = (dict(zip(layers, own, strict=True)) for own in zip(*layers.values(), strict=True))
    corrections = np.sort(np.mean([blend(member, clues) for member in members], axis=0))
    return first[:, None] + unit[:, None] * corrections


def _widening(weights: Weights, samples: Samples) -> Array:
    """By how much the interval must grow to cover its share of unseen hours (conformal)."""
    unseen = samples.validation
    lower, median, upper = _quantiles(weights, samples.panel, samples.design, unseen.hours).T
    miss = unseen.observed[0, 0] - median
    room = np.where(miss > 0, upper - median, median - lower).clip(min=1e-6)
    return np.quantile(abs(miss) / room, [1 - MISS + DRIFT]).clip(min=1)
