"""Plots of predictions against measurements. Most take rows of `aqlib.predictions`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from aqlib.plots.marks import density, span
from aqlib.plots.style import (
    BLUE,
    GREY,
    GUIDE,
    INK,
    ORANGE,
    PALE,
    RED,
    RULE,
    UNIT,
    add_key,
    canvas,
    coloured,
    name_ticks,
    styled,
)

FEWEST_IN_BIN = 20


@styled()
def skill_by_lead(leads: pd.DataFrame) -> Figure:
    """From `model, lead, skill`: the mean at each lead, cut off below -50%."""
    figure, axes = canvas("Lead (h)", "Skill against persistence (%)")
    axes.axhline(0, **GUIDE)
    for model, rows, colour in coloured(leads, "model"):
        means = 100 * rows.groupby("lead")["skill"].mean()
        marker = "o" if len(means) <= 12 else ""
        axes.plot(means, color=colour, marker=marker, markersize=3, label=model, zorder=3)
    axes.set_ylim(bottom=max(axes.get_ylim()[0], -50))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 3, 6], integer=True, min_n_ticks=1))
    add_key(axes)
    return figure


@styled()
def observed_against_predicted(pairs: pd.DataFrame) -> Figure:
    """From `observed, predicted`, with the line of perfect agreement."""
    figure, axes = canvas(f"Observed ({UNIT})", f"Predicted ({UNIT})", height=3.0, grid="")
    observed, predicted = pairs[["observed", "predicted"]].dropna().to_numpy().T
    ends = span(observed, predicted)
    density(axes, observed, predicted, (*ends, *ends))
    axes.plot(ends, ends, **GUIDE)
    return figure


@styled()
def conditional_quantiles(pairs: pd.DataFrame) -> Figure:
    """From `observed, predicted`: the spread of what was observed at each predicted level."""
    figure, axes = canvas(f"Predicted ({UNIT})", f"Observed ({UNIT})", grid="")
    pairs = pairs[["observed", "predicted"]].dropna()
    shares = [0, 0.02, *np.arange(1, 10) / 10, 0.95, 0.98, 0.99, 0.997, 1]
    bins = pairs.groupby(np.searchsorted(pairs["predicted"].quantile(shares), pairs["predicted"]))
    full = bins.size() >= min(FEWEST_IN_BIN, bins.size().max())
    x = bins["predicted"].mean()[full]
    levels = bins["observed"].quantile(np.array([0.1, 0.25, 0.5, 0.75, 0.9])).unstack()[full]
    axes.fill_between(x, levels[0.1], levels[0.9], color=PALE, lw=0, label="10 to 90%")
    axes.fill_between(x, levels[0.25], levels[0.75], color="#86b9db", lw=0, label="25 to 75%")
    axes.plot(x, levels[0.5], color=BLUE, label="median")
    ends = span(x.to_numpy())
    axes.plot(ends, ends, label="perfect", **GUIDE)
    add_key(axes)
    return figure


@styled()
def taylor_diagram(pairs: pd.DataFrame) -> Figure:
    """From `model, observed, predicted`, normalised by the observed standard deviation."""
    points = {}
    for model, rows, colour in coloured(pairs.dropna(subset=["observed", "predicted"]), "model"):
        (variance, shared), (_, own) = np.cov(rows["observed"], rows["predicted"])
        if variance > 0:
            x = shared / variance
            points[model] = x, np.sqrt(max(own / variance - x**2, 0)), colour
    reach = max([1.25, *(1.1 * np.hypot(x, y) for x, y, _ in points.values())])
    left = min([0, *(x - 0.1 for x, _, _ in points.values() if x < 0)])

    figure, axes = canvas("Standard deviation ÷ observed (ratio)", height=3.2, grid="")
    turn = np.exp(1j * np.linspace(0, np.arccos(left / reach), 60))
    half = np.exp(1j * np.linspace(0, np.pi, 90))
    for radius, style in ((reach, "-"), (1, ":")):
        axes.plot(radius * turn.real, radius * turn.imag, style, color=GREY, linewidth=0.9)
    for error in (0.25, 0.5, 0.75, 1):
        arc = np.where(abs(1 + error * half) <= reach, 1 + error * half, np.nan)
        axes.plot(arc.real, arc.imag, color=PALE, linewidth=0.9, zorder=1)
    for r in (0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99):
        x, y = reach * r, reach * np.sqrt(1 - r**2)
        axes.plot([0, x], [0, y], color=RULE, linewidth=0.8, zorder=0)
        axes.text(1.02 * x, 1.02 * y, f"{r:g}", size=7.5, color=GREY, in_layout=False)
    axes.text(0.8 * reach, 0.86 * reach, "Correlation", rotation=-43, ha="center", va="center")
    axes.plot(1, 0, "*", color=INK, markersize=10, clip_on=False, zorder=4, label="observed")
    for model, (x, y, colour) in points.items():
        axes.plot(x, y, "o", color=colour, markersize=7, mec="white", clip_on=False, label=model)
    axes.set(xlim=(left, 1.14 * reach), ylim=(0, 1.1 * reach), aspect=1, yticks=[])
    axes.spines["left"].set_visible(False)
    axes.spines["bottom"].set_bounds(left, reach)
    add_key(axes)
    return figure


@styled()
def reliability_diagram(outcomes: pd.DataFrame) -> Figure:
    """From `probability, exceeded`, in ten classes; the line joins those with many cases."""
    figure, axes = canvas("Forecast probability (%)", "Exceeded (% of cases)", grid="")
    classes = outcomes.groupby((10 * outcomes["probability"]).clip(upper=9).astype(int))
    x, y = (100 * classes[column].mean() for column in ("probability", "exceeded"))
    axes.plot([0, 100], [0, 100], **GUIDE)
    telling = classes.size() >= FEWEST_IN_BIN
    axes.plot(x[telling], y[telling], color=BLUE, linewidth=1)
    axes.scatter(x, y, 8 + 150 * classes.size() / len(outcomes), BLUE, zorder=3)
    return figure


@styled()
def quality_indicators(indicators: pd.DataFrame) -> Figure:
    """From `pollutant, mqi`: FAIRMODE's forecast indicator, a dot for each station."""
    figure, axes = canvas("", "Forecast MQI (ratio)")
    groups = dict(list(indicators.groupby("pollutant", sort=False, observed=True)["mqi"]))
    for place, values in enumerate(groups.values()):
        aside = np.linspace(-0.25, 0.25, len(values) + 2)[1:-1]
        axes.scatter(place + aside, values, 18, np.where(values <= 1, BLUE, ORANGE))
    axes.axhline(1, **GUIDE)
    name_ticks(axes, "x", groups)
    axes.set(xlim=(-0.6, len(groups) - 0.4), ylim=(0, 1.1 * max(1, indicators["mqi"].max())))
    return figure


@styled()
def forecast_series(hours: pd.DataFrame, limit: float | None = None) -> Figure:
    """From `valid_time, observed, predicted` and, if there, `lower, upper`.

    Hours that are absent leave a gap in the lines.
    """
    hours = hours.drop_duplicates("valid_time").set_index("valid_time").sort_index().asfreq("h")
    zone = hours.index.tz
    figure, axes = canvas(f"Time ({zone})" if zone else "Time", f"Concentration ({UNIT})")
    time = hours.index.tz_localize(None)
    if "lower" in hours and hours["lower"].notna().any():
        axes.fill_between(time, hours["lower"], hours["upper"], fc=PALE, label="90% interval")
    axes.plot(time, hours["observed"], color=INK, linewidth=1.1, label="measured")
    axes.plot(time, hours["predicted"], color=BLUE, label="predicted")
    if limit:
        axes.axhline(limit, label="limit", color=RED, linewidth=0.9, linestyle="--")
    axes.set_ylim(bottom=0)
    axes.margins(x=0)
    _date_ticks(axes)
    add_key(axes)
    return figure


def _date_ticks(axes: Axes) -> None:
    locator = AutoDateLocator(minticks=2, maxticks=5, interval_multiples=False)
    formats = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S"]
    zeros = ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"]  # where a larger unit begins
    labels = ConciseDateFormatter(locator, formats=formats, zero_formats=zeros, show_offset=False)
    axes.xaxis.set(major_locator=locator, major_formatter=labels)
