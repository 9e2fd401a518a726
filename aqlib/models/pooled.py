"""The recommended forecaster: small networks that serve every station, pollutant and lead."""

from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from aqlib.design import Design
from aqlib.models.base import Examples, Fit, Footprint, Model, Prediction, Samples, under
from aqlib.models.pooled_inputs import FLOOR, inputs_of, layout_of
from aqlib.models.pooled_network import mean_logs
from aqlib.panel import Panel
from aqlib.schema import Array, Weights
from aqlib.scores import MISS

NETWORKS = "networks/"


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
        from aqlib.models.pooled_training import (  # torch
            Draws,
            best_epoch,
            epochs,
            train_until_validation,
        )

        panel, design, weights = samples.panel, samples.design, Weights()
        inputs = inputs_of(panel, design, weights, samples.train.hours)
        train = Draws(inputs, design, weights["level"], samples.train, np.random.default_rng(seed))
        validation = replace(train, examples=samples.validation)
        check = [validation.case() for _ in range(48)]
        fits = [train_until_validation(self, train, check) for _ in range(self.members)]
        typical = sorted(fits, key=lambda fit: best_epoch(fit.curves))[self.members // 2]
        networks = [fit.weights for fit in fits]

        hours, observed = samples.validation
        logs = mean_logs(networks, inputs, design, hours)
        weights["widening"] = _widening(logs, observed / _level(weights, design), design)
        weights["seen until"] = _seconds(panel, hours[-1:] + max(design.leads))
        if self.refit:
            parts = zip(samples.train, samples.validation, strict=True)
            both = replace(train, examples=Examples(*(np.concatenate(p, axis=-1) for p in parts)))
            networks += [list(epochs(self, both, best_epoch(typical.curves)))[-1] for _ in fits]
        for name in networks[0]:
            weights[NETWORKS + name] = np.stack([network[name] for network in networks])
        return replace(typical, weights=weights)

    def predict(self, weights: Weights, panel: Panel, design: Design, hours: Array) -> Prediction:
        first = max(hours[0] + 1 - design.history, 0)
        panel, hours = panel.hours(first, hours[-1] + 1), hours - first
        inputs, stacked = inputs_of(panel, design, weights, None), under(NETWORKS, weights)
        networks = [{k: v[n] for k, v in stacked.items()} for n in range(len(stacked["city"]))]
        seen = _seconds(panel, hours) < weights["seen until"]
        earlier = mean_logs(networks[: self.members], inputs, design, hours[seen])
        logs = np.concatenate([earlier, mean_logs(networks, inputs, design, hours[~seen])], -1)
        for end in logs[2:]:
            end[:] = logs[1] + (end - logs[1]) * weights["widening"][..., None]
        np.exp(logs, out=logs)
        logs -= FLOOR
        logs *= _level(weights, design)
        return Prediction(*logs)

    def footprint(self, design: Design, rows: int) -> Footprint:
        per_member = 20 + 1e-7 * rows * len(design.targets) * len(design.leads)
        return Footprint(self.members * per_member, self.members * 8 * self.width**2)


def _level(weights: Weights, design: Design) -> Array:
    """[target, 1, 1]: each target's training mean."""
    return weights["level"][layout_of(design).places(design)][:, None, None]


def _seconds(panel: Panel, hours: Array) -> Array:
    return panel.times[hours].as_unit("s").asi8


def _widening(logs: Array, observed: Array, design: Design) -> Array:
    """[target, lead]: by how much the interval must stretch to hold its share of `observed`.

    Conformal calibration, with a pollutant's stations taken together.
    """
    _, median, lower, upper = logs
    error = np.log(observed.clip(0) + FLOOR) - median
    stretch = error / (np.where(error > 0, upper, lower) - median)
    widening = np.ones(stretch.shape[:2], np.float32)
    pollutants = layout_of(design).places(design)[1]
    for pollutant in np.unique(pollutants):
        for lead, needed in enumerate(stretch[pollutants == pollutant].swapaxes(0, 1)):
            if np.isfinite(needed).any():
                widening[pollutants == pollutant, lead] = np.nanquantile(needed, 1 - MISS)
    return widening
