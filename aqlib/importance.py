"""Which inputs a fitted network leans on."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch

from aqlib.cells import Cell
from aqlib.design import Series
from aqlib.models.base import predict
from aqlib.models.perceptron import Perceptron
from aqlib.models.scaled import channel_counts
from aqlib.panel import Panel
from aqlib.results import results
from aqlib.schema import Array, Weights
from aqlib.sweep import Sweep

COLUMNS = ["input", "garson", "permutation"]


def garson(hidden: Array, output: Array) -> Array:
    """Each input's share, from weights [unit, input] and [output, unit] without biases.

    A unit's inputs divide its weight to the output among them. This is Eq. 4 of the Athens paper;
    in the version of R's NeuralNetTools that weight cancels.
    """
    shares = np.abs(hidden) / np.abs(hidden).sum(axis=1, keepdims=True)
    importance = np.abs(output).sum(axis=0) @ shares
    return importance / importance.sum()


def permutation_importance(
    cell: Cell, weights: Weights, panel: Panel, hours: Array, repeats: int = 5
) -> Array:
    """By how much the MAE on `hours` rises, in µg/m³, when each input is moved in time.

    The series is rotated over the hours that the rows span, which cuts its tie to the target and
    keeps its own shape within a window.
    """
    design = cell.design
    observed = design.observed(panel, hours, measured_only=cell.measured_only)

    def error(data: Panel) -> float:
        predicted = predict(cell.model, weights, data, design, hours).mean
        return float(np.nanmean(np.abs(predicted - observed)))

    def rotated(series: Series, share: float) -> Panel:
        (station, variable, _), values = series, panel.values.copy()
        own = values[:, panel.stations.index(station), panel.variables.index(variable)]
        known = np.flatnonzero(~np.isnan(own))
        span = known[(known > hours[0] - design.history) & (known <= hours[-1])]
        own[span] = np.roll(own[span], round(share * len(span)))
        return replace(panel, values=values)

    shares = np.linspace(0, 1, repeats + 2)[1:-1]
    moved = [[error(rotated(series, share)) for share in shares] for series in design.inputs]
    return np.mean(moved, axis=1) - error(panel)


def importance(sweep: Sweep, keys: list[str] | None = None) -> pd.DataFrame:
    """A row per input of the perceptrons `keys`, by default each target's best.

    `garson` is in per cent and needs one hidden layer; `permutation` is on validation rows.
    """
    if keys is None:
        keys = results(sweep).query("best")["key"].tolist()
    rows = []
    for cell in sweep.cells(keys):
        if not isinstance(model := cell.model, Perceptron):
            continue
        design, weights = cell.design, sweep.workspace.weights(cell.key)
        shares = np.full(len(design.inputs), np.nan)
        if len(model.hidden) == 1:
            layers = model.network(design).layers(torch.tensor(weights["network"]))
            by_weight = garson(*(layer[:, :-1].numpy() for layer in layers))
            widths = design.history * np.array(
                channel_counts(design, model.training.wind_as_vector)
            )
            shares = 100 * np.add.reduceat(by_weight, widths.cumsum() - widths)
        target = design.targets[0]
        stations, variables, _ = zip(target, *design.inputs, strict=True)
        panel = sweep.workspace.panel(cell.panel).select(sorted({*stations}), sorted({*variables}))
        hours = sweep.workspace.rows(cell.rows)["validation"]
        names = [s.variable if s.station == target.station else s.station for s in design.inputs]
        rises = permutation_importance(cell, weights, panel, hours)
        rows += [(cell.key, *row) for row in zip(names, shares, rises, strict=True)]
    return sweep.index.merge(pd.DataFrame(rows, columns=["key", *COLUMNS]).astype({"key": "str"}))
