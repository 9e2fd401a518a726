"""Plots of the measurements. Most take one variable's rows of `Panel.to_frame()`."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from aqlib.plots.marks import boxes, density, shaded_table, span
from aqlib.plots.style import (
    BLUE,
    ORANGE,
    PALETTE,
    RULE,
    add_key,
    canvas,
    coloured,
    in_words,
    label_points,
    measure,
    name_ticks,
    styled,
)


@styled()
def station_map(stations: pd.DataFrame) -> Figure:
    """From `station, latitude, longitude`, to scale; a `role` column colours the stations."""
    figure, axes = canvas("Longitude (°E)", "Latitude (°N)", height=3.6, grid="")
    roles = coloured(stations, "role") if "role" in stations else [(None, stations, BLUE)]
    for role, rows, colour in roles:
        axes.plot(rows["longitude"], rows["latitude"], "o", color=colour, label=role)
    axes.margins(0.15)
    axes.set_aspect(1 / np.cos(np.radians(stations["latitude"].mean())), adjustable="datalim")
    add_key(axes)
    label_points(axes, stations[["station", "longitude", "latitude"]].to_numpy().tolist())
    return figure


@styled()
def capture_map(capture: pd.DataFrame) -> Figure:
    """From `station, month, capture`: when each station reported."""
    table = capture.pivot_table("capture", "station", "month", sort=False)
    figure, axes = canvas("Month", height=1.9 + 0.14 * min(len(table), 40), grid="")
    image = shaded_table(axes, 100 * table, "Oranges_r", 0, 100)
    name_ticks(axes, "x", table.columns, most=8)
    figure.colorbar(image, location="top", label="Hours measured (%)", aspect=30)
    return figure


@styled()
def monthly_means(series: pd.DataFrame) -> Figure:
    """From `time, variable, value`: the course of each year, the latest eight if there are more."""
    figure, axes = canvas("Month", measure(series["variable"].iloc[0]))
    when = series["time"].dt
    means = series["value"].groupby([when.month, when.year]).mean().unstack().reindex(range(1, 13))
    for year, colour in zip(means.columns[-len(PALETTE) :], PALETTE, strict=False):
        axes.plot(means[year].to_numpy(), "o-", color=colour, markersize=3, label=str(year))
    name_ticks(axes, "x", "JFMAMJJASOND")
    axes.set_ylim(bottom=min(0, means.min(axis=None)))
    add_key(axes)
    return figure


@styled()
def concentration_histogram(series: pd.DataFrame) -> Figure:
    """From `station, variable, value`: up to four stations side by side, or more as one.

    The last class takes everything above its lower edge.
    """
    figure, axes = canvas(measure(series["variable"].iloc[0]), "Share of hours (%)")
    top = max(series["value"].quantile(0.98), 1)
    edges = np.array(MaxNLocator(16, steps=[1, 2, 5, 10]).tick_values(0, top))
    step, apart = edges[1] - edges[0], series["station"].nunique() <= 4
    groups = list(coloured(series, "station")) if apart else [("all stations", series, BLUE)]
    width = 0.9 * step / len(groups)
    for place, (name, rows, colour) in enumerate(groups):
        counts, _ = np.histogram(rows["value"].clip(edges[0], edges[-1]), edges)
        left = edges[:-1] + 0.05 * step + place * width
        bars = axes.bar(left, 100 * counts / len(rows), width, align="edge", color=colour)
        bars[0].set_label(name)
    add_key(axes)
    return figure


@styled()
def seasonal_boxes(series: pd.DataFrame) -> Figure:
    """From `season, variable, value`, with whiskers from the 2nd to the 98th percentile."""
    figure, axes = canvas("", measure(series["variable"].iloc[0]))
    boxes(axes, series, "season", "value", (2, 98))
    return figure


@styled()
def regression_scatter(pairs: pd.DataFrame) -> Figure:
    """The second of two columns against the first, with the least-squares line."""
    figure, axes = canvas(*pairs.columns, grid="")
    across, up = pairs.dropna().to_numpy().T
    ends = span(across)
    density(axes, across, up, (*ends, *span(up)))
    if np.ptp(across) and np.ptp(up):
        (slope, intercept), r = np.polyfit(across, up, 1), np.corrcoef(across, up)[0, 1]
        axes.plot(ends, intercept + slope * np.array(ends), color=ORANGE, scaley=False)
        line = f"y = {slope:.2f} x {intercept:+.1f},  R = {r:.2f},  R² = {r**2:.2f}"
        axes.set_title(
            line.replace("x +", "x + ").replace("x -", "x - ").replace("-", "−"),
            loc="right",
            size=8,
        )
    return figure


@styled()
def correlation_matrix(correlations: pd.DataFrame) -> Figure:
    """The lower triangle of a square table of correlations."""
    below = correlations.where(np.tri(len(correlations), k=-1, dtype=bool)).iloc[1:, :-1]
    side = max(2.4, 1.2 + 0.26 * len(below))
    figure, axes = canvas(width=max(side, 3.6), height=0.9 * side, grid="")
    shaded_table(axes, below.rename(index=in_words, columns=in_words), "RdBu_r", -1, 1, "z.2f")
    return figure


@styled()
def component_loadings(loadings: pd.DataFrame, explained: pd.Series) -> Figure:
    """From `variable, PC1, PC2, cluster` and each component's share of the variance."""
    x, y = (f"Loading on {pc} ({explained[pc]:.0%} of variance)" for pc in ("PC1", "PC2"))
    figure, axes = canvas(x, y, height=3.6, grid="")
    for zero in (axes.axhline, axes.axvline):
        zero(0, color=RULE, linewidth=0.9)
    for cluster, rows, colour in coloured(loadings.sort_values("cluster"), "cluster"):
        axes.plot(rows["PC1"], rows["PC2"], "o", color=colour, label=f"cluster {cluster}")
    axes.margins(0.2)
    add_key(axes)
    points = zip(map(in_words, loadings["variable"]), loadings["PC1"], loadings["PC2"], strict=True)
    label_points(axes, list(points))
    return figure
