"""Plots that compare a sweep's models."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from aqlib.plots.marks import boxes, shaded_table
from aqlib.plots.style import (
    BLUE,
    GUIDE,
    ORANGE,
    UNIT,
    add_key,
    canvas,
    coloured,
    in_words,
    label_points,
    name_ticks,
    styled,
)

EXCESS = "Error above the best (%)"


@styled()
def skill_intervals(skills: pd.DataFrame) -> Figure:
    """From `pollutant, skill, lower, upper`, as shares: a dot and its interval for each row."""
    figure, axes = canvas("Skill: error removed (%)", height=0.8 + 0.24 * len(skills), grid="x")
    at = np.arange(len(skills))
    axes.axvline(0, **GUIDE)
    colours = np.where(skills["upper"] < 0, ORANGE, BLUE)
    unsure = ~((skills["lower"] > 0) | (skills["upper"] < 0))
    axes.hlines(at, 100 * skills["lower"], 100 * skills["upper"], colours.tolist())
    faces = np.where(unsure, "white", colours)
    axes.scatter(100 * skills["skill"], at, c=faces, edgecolors=colours.tolist(), zorder=3)
    name_ticks(axes, "y", skills["pollutant"])
    axes.set_ylim(len(at) - 0.4, -0.6)
    axes.spines["left"].set_visible(False)
    return figure


@styled()
def error_heat_map(errors: pd.DataFrame) -> Figure:
    """From `scenario, network, excess`: the median share by which each pair trails the best."""
    table = 100 * errors.pivot_table("excess", "scenario", "network", "median", sort=False)
    figure, axes = canvas("Network", "Scenario", height=1.1 + 0.21 * len(table), grid="")
    low, high = np.nanpercentile(table, [0, 95])
    form = "z.1f" if high < 10 and table.size < 60 else "z.0f"
    shaded_table(axes, table, "Blues_r", low - 0.2 * (high - low), high, form)
    axes.set_title(EXCESS, loc="right", size=8)
    return figure


@styled()
def error_against_size(errors: pd.DataFrame) -> Figure:
    """From `scenario, hidden, excess`: the median at each size of the hidden layer."""
    figure, axes = canvas("Hidden units", EXCESS)
    for scenario, rows, colour in coloured(errors, "scenario"):
        medians = 100 * rows.groupby("hidden")["excess"].median()
        axes.plot(medians, "o-", color=colour, markersize=2.5, linewidth=1.2, label=scenario)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    add_key(axes)
    return figure


@styled()
def error_against_time(errors: pd.DataFrame) -> Figure:
    """From `network, seconds, excess`: the medians of each network."""
    figure, axes = canvas("CPU time of a fit (s)", EXCESS)
    medians = errors.groupby("network")[["seconds", "excess"]].median().sort_values("excess")
    x, y = medians["seconds"].clip(lower=1e-3), 100 * medians["excess"]
    axes.plot(x, y, "o", color=BLUE)
    axes.margins(0.15)
    axes.set(xscale="log", xlim=(x.min() / 1.8, x.max() * 1.8))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if x.max() < 50 * x.min() else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    label_points(axes, list(zip(medians.index, x, y, strict=True)))
    return figure


@styled()
def score_boxes(scores: pd.DataFrame, score: str, label: str) -> Figure:
    """From `pollutant` and the column `score`, with whiskers from the least to the greatest."""
    figure, axes = canvas("", label)
    boxes(axes, scores, "pollutant", score, (0, 100))
    return figure


@styled()
def learning_curves(curves: pd.DataFrame) -> Figure:
    """From one fit's `epoch, train_loss, validation_loss`; a steep start is cut off."""
    figure, axes = canvas("Epoch", "Loss (scaled, no unit)")
    for split, colour in (("train", BLUE), ("validation", ORANGE)):
        axes.plot(curves["epoch"], curves[f"{split}_loss"], color=colour, label=split)
    lowest = curves["validation_loss"].argmin()
    axes.axvline(curves["epoch"].iloc[lowest], label="lowest validation loss", **GUIDE)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    settled = curves[["train_loss", "validation_loss"]].iloc[lowest:].max(axis=None)
    axes.set_ylim(0, min(axes.get_ylim()[1], 2.5 * settled) or 1)
    add_key(axes)
    return figure


@styled()
def input_importance(importance: pd.DataFrame, method: str = "permutation") -> Figure:
    """From one fit's `input` and `permutation` or `garson`: the fifteen that matter most."""
    rows = importance.nlargest(15, method)
    label = {"permutation": f"Rise in MAE ({UNIT})", "garson": "Share of the weights (%)"}[method]
    figure, axes = canvas(label, height=0.9 + 0.18 * len(rows), grid="x")
    axes.barh(range(len(rows)), rows[method], 0.7, color=BLUE)
    name_ticks(axes, "y", map(in_words, rows["input"]))
    axes.invert_yaxis()
    return figure
