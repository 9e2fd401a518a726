"""What a network has to beat."""

from typing import ClassVar, Literal

import numpy as np
import pandas as pd
import torch
from pydantic import Field, NonNegativeFloat

from aqlib.design import Design, gather
from aqlib.models.base import Fit, Footprint, Model, Prediction, Samples
from aqlib.models.scaled import input_width, network_prediction, scaled
from aqlib.networks.curvature import Effort, MatrixFreeCurvature
from aqlib.networks.network import Network
from aqlib.networks.objective import NetworkPoint, takes_exact_steps
from aqlib.panel import Panel
from aqlib.schema import Array, Weights

CLOSELY = Effort(1e-3, 50)


def last_value(panel: Panel, design: Design, hours: Array, back: Array | int = 0) -> Array:
    """[target, lead, row]: the latest value known `back` hours (one for each lead) before issue.

    Before a target's first value there is none, and 0 stands in.
    """
    known = pd.DataFrame(gather(panel, design.targets).T).ffill().fillna(0.0)
    at = hours - np.broadcast_to(back, len(design.leads))[:, None]
    return known.to_numpy(np.float32).T.take(np.maximum(at, 0), axis=1)


class Persistence(Model):
    """The last value, for every lead."""

    kind: Literal["persistence"] = "persistence"
    uses_scenario: ClassVar[bool] = False

    def fit(self, samples: Samples, seed: int) -> Fit:
        return Fit({})

    def predict(self, weights: Weights, panel: Panel, design: Design, hours: Array) -> Prediction:
        return Prediction(last_value(panel, design, hours))


class Yesterday(Model):
    """The latest known value at the same hour of the day."""

    kind: Literal["yesterday"] = "yesterday"
    uses_scenario: ClassVar[bool] = False

    def fit(self, samples: Samples, seed: int) -> Fit:
        return Fit({})

    def predict(self, weights: Weights, panel: Panel, design: Design, hours: Array) -> Prediction:
        return Prediction(last_value(panel, design, hours, back=np.negative(design.leads) % 24))


class Climatology(Model):
    """The training mean for the month and the hour of day; for the hour alone in a new month."""

    kind: Literal["climatology"] = "climatology"
    uses_scenario: ClassVar[bool] = False

    def fit(self, samples: Samples, seed: int) -> Fit:
        hours, observed = samples.train
        slots = _month_and_hour(samples.panel, samples.design, hours).ravel()
        means = []
        for values in observed.reshape(len(observed), -1):
            seen = ~np.isnan(values)
            total = np.bincount(slots[seen], values[seen], 12 * 24).reshape(12, 24)
            count = np.bincount(slots[seen], minlength=12 * 24).reshape(12, 24)
            mean = np.full((12, 24), total.sum() / count.sum())
            np.divide(total.sum(0), count.sum(0), out=mean, where=count.sum(0) > 0)
            means.append(np.divide(total, count, out=mean, where=count > 0).ravel())
        return Fit({"means": np.array(means, np.float32)})

    def predict(self, weights: Weights, panel: Panel, design: Design, hours: Array) -> Prediction:
        return Prediction(weights["means"].take(_month_and_hour(panel, design, hours), axis=1))


def _month_and_hour(panel: Panel, design: Design, hours: Array) -> Array:
    times = pd.date_range(panel.times[0], periods=hours[-1] + max(design.leads) + 1, freq="h")
    return ((times.month - 1) * 24 + times.hour).to_numpy()[np.add.outer(design.leads, hours)]


class Ridge(Model):
    """Linear in the networks' own inputs, standardised. A penalty of 0 is least squares."""

    kind: Literal["ridge"] = "ridge"
    penalties: tuple[NonNegativeFloat, ...] = Field((10, 1, 0.1, 0.01, 0.001), min_length=1)
    """Per row. They are tried from the largest down, until validation gets worse."""

    def fit(self, samples: Samples, seed: int) -> Fit:
        network, data = _linear(samples.design), scaled(samples, "standard", True)
        zero = NetworkPoint(network, torch.zeros(network.size), data.train)
        curvature = (
            zero.curvature
            if takes_exact_steps(network, zero.count)
            else MatrixFreeCurvature(network, zero.weights, data.train, data.train, CLOSELY)
        )
        best = NetworkPoint(network, zero.weights, data.validation)
        for tried, penalty in enumerate(sorted(self.penalties, reverse=True)):
            # The floor keeps inputs that are constant or equal from making the matrix singular.
            weights = curvature.solve(-zero.gradient / 2, max(penalty, 1e-5) / len(data.train.mask))
            if weights is None:
                raise FloatingPointError("the regression is singular")
            trial = NetworkPoint(network, weights, data.validation)
            if tried > 1 and trial.loss >= best.loss:
                break
            if not tried or trial.loss < best.loss:
                best = trial
        return Fit(data.scalers | {"network": best.weights.numpy()})

    def predict(self, weights: Weights, panel: Panel, design: Design, hours: Array) -> Prediction:
        return network_prediction(_linear(design), weights, panel, design, hours, True)

    def footprint(self, design: Design, rows: int) -> Footprint:
        return Footprint(5e-7 * rows * len(design.leads), _linear(design).size)


def _linear(design: Design) -> Network:
    return Network([input_width(design, True), len(design.targets) * len(design.leads)])
