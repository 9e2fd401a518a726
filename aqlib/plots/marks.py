"""Ways of drawing that several plots use."""

import re
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from aqlib.plots.style import BLUE, INK, PALE, name_ticks
from aqlib.schema import Array


def density(axes: Axes, x: Array, y: Array, extent: tuple[float, float, float, float]) -> None:
    """A scatter plot of any number of points: darker cells hold more, on a log scale."""
    across, up = _edges(x, *extent[:2]), _edges(y, *extent[2:])
    counts, *_ = np.histogram2d(y, x, bins=[up, across])
    shades = LogNorm(0.2, max(counts.max(), 2))  # from under 1, so that a lone point shows
    style: dict[str, Any] = {"origin": "lower", "aspect": "auto", "interpolation": "none"}
    covered = across[0], across[-1], up[0], up[-1]
    axes.imshow(np.ma.masked_equal(counts, 0), "Blues", shades, extent=covered, **style)
    axes.axis(extent)


def _edges(values: Array, low: float, high: float) -> Array:
    """Whole numbers get cells of whole widths, or they would show as stripes."""
    width = (high - low) / 60
    if (values % 1 == 0).all():
        low, width = low - 0.5, np.ceil(width)
    return low + width * np.arange(62)


def span(*values: Array) -> tuple[float, float]:
    """From 0, or the lowest value if that is less, to just past the highest."""
    low, high = min(0, *map(np.min, values)), max(map(np.max, values))
    return float(low), float(high + 0.03 * (high - low) or low + 1)


def boxes(axes: Axes, table: pd.DataFrame, by: str, value: str, reach: tuple[int, int]) -> None:
    """A box for each group: quartiles, a dot for the mean, whiskers to the percentiles `reach`."""
    groups = dict(list(table.dropna(subset=value).groupby(by, sort=False, observed=True)[value]))
    levels = [reach[0], 25, 50, 75, reach[1]]
    low, lower, median, upper, high = np.transpose(
        [np.percentile(values, levels) for values in groups.values()]
    )
    at = np.arange(len(groups))
    axes.vlines(at, low, high, BLUE, linewidth=1, zorder=1)
    axes.bar(at, upper - lower, 0.55, lower, color=PALE, edgecolor=BLUE, linewidth=0.8)
    axes.hlines(median, at - 0.275, at + 0.275, BLUE)
    axes.plot(at, [values.mean() for values in groups.values()], "o", color=INK, markersize=3)
    axes.use_sticky_edges = False
    axes.set_xlim(-0.7, len(at) - 0.3)
    name_ticks(axes, "x", groups, most=16)


def shaded_table(
    axes: Axes, table: pd.DataFrame, colours: str, low: float, high: float, form: str = ""
) -> Any:
    """A heat map of a table with named rows and columns, printed in the format `form`."""
    values = table.to_numpy(float, na_value=np.nan)
    image = axes.imshow(values, colours, vmin=low, vmax=high, aspect="auto", interpolation="none")
    name_ticks(axes, "x", table.columns, most=16)
    name_ticks(axes, "y", table.index)
    axes.spines[:].set_visible(False)
    dark = image.to_rgba(values)[..., :3] @ [0.3, 0.59, 0.11] < 0.5
    for row, column in np.argwhere(np.isfinite(values)) if form else ():
        text = re.sub(r"\b0\.(?=\d\d)", ".", format(values[row, column], form)).replace("-", "−")
        colour = "white" if dark[row, column] else INK
        label = axes.text(column, row, text, size=7, color=colour, in_layout=False)
        label.set(ha="center", va="center_baseline")
    return image
