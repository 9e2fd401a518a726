"""First looks at a panel: completeness, filling, correlations, components and statistics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from aqlib.errors import InputError
from aqlib.panel import Panel
from aqlib.schema import Array

SEASONS = ("DJF", "MAM", "JJA", "SON")
UNFILLED = "unfilled"


@dataclass(frozen=True)
class Components:
    explained: pd.Series
    """The share of the variance in each component."""
    loadings: pd.DataFrame
    """Variable x component: the correlation between the two."""
    clusters: pd.Series
    """Each variable's group, numbered from 1 in the variables' order."""


def completeness(panel: Panel) -> pd.DataFrame:
    """For each measured series: hours, measured, missing, capture (0 to 1) and longest_gap."""
    rows, hours = [], len(panel.times)
    for station, variable, values in _measured_series(panel):
        at = np.flatnonzero(~np.isnan(values))
        gap = np.diff(at, prepend=-1, append=hours).max() - 1
        rows.append((station, variable, hours, len(at), hours - len(at), len(at) / hours, gap))
    columns = ["station", "variable", "hours", "measured", "missing", "capture", "longest_gap"]
    return pd.DataFrame(rows, columns=columns)


def filled_shares(panel: Panel) -> pd.DataFrame:
    """For each measured series: how many of its gaps, and what share, each method filled."""
    rows, origins = [], (UNFILLED, *panel.origins[1:])
    for station, variable, values in _measured_series(panel):
        origin = panel.origin[:, panel.stations.index(station), panel.variables.index(variable)]
        counts = np.bincount(origin[np.isnan(values)], minlength=len(origins))
        for place in (*range(1, len(origins)), 0):
            share = counts[place] / counts.sum() if counts.any() else np.nan
            rows.append((station, variable, origins[place], counts[place], share))
    return pd.DataFrame(rows, columns=["station", "variable", "origin", "count", "share"])


def mean_correlations(panel: Panel) -> pd.DataFrame:
    """Pearson's r between the variables at each station, averaged over the stations."""
    each = pd.concat(frame.corr() for frame in _station_frames(panel))
    return each.groupby(level=0, sort=False).mean()


def principal_components(panel: Panel, clusters: int = 3) -> Components:
    """PCA of the standardised variables, and k-means groups of those that load alike.

    It pools the stations' complete hours. Variables that are constant are left out, and so are
    the sparsest for as long as complete hours are too few.
    """
    from sklearn.cluster import KMeans  # slow to import
    from sklearn.decomposition import PCA

    rows = pd.concat(_station_frames(panel))
    while len(rows.columns) > 1 and len(rows.dropna()) <= 10 * len(rows.columns):
        rows = rows.drop(columns=rows.count().idxmin())
    rows = rows.dropna()
    rows = rows.loc[:, rows.max() > rows.min()]
    if len(rows.columns) < 2:
        raise InputError("Principal components need two variables that were measured together.")
    pca = PCA().fit((rows - rows.mean()) / rows.std())
    names = [f"PC{number + 1}" for number in range(pca.n_components_)]
    loadings = pca.components_.T * np.sqrt(pca.explained_variance_)
    groups = KMeans(min(clusters, len(names)), n_init=20, random_state=0).fit_predict(loadings)
    return Components(
        pd.Series(pca.explained_variance_ratio_, names),
        pd.DataFrame(loadings, rows.columns, names),
        pd.Series(pd.factorize(groups)[0] + 1, rows.columns),
    )


def statistics(
    panel: Panel,
    by: Sequence[Literal["year", "season"]] = (),
    months: Sequence[int] | None = None,
) -> pd.DataFrame:
    """n, mean, sd, min, median, p98 and max of each measured series, in the given `months`.

    By year and season together, December counts with the winter of the next year. Wind direction
    is left out: a circle has no such statistics.
    """
    month = panel.times.month.to_numpy()
    periods = {
        "year": panel.times.year.to_numpy() + ((month == 12) & ("season" in by)),
        "season": pd.Categorical.from_codes(month % 12 // 3, SEASONS),
    }
    chosen = np.isin(month, months or range(1, 13))
    keys = [periods[name][chosen] for name in by] or [np.zeros(chosen.sum())]
    summaries = ["count", "mean", "std", "min", "median"]
    parts = []
    for station, variable, values in _measured_series(panel):
        if variable != "wind_direction":
            groups = pd.Series(values[chosen]).groupby(keys)
            part = groups.agg(summaries).assign(p98=groups.quantile(0.98), max=groups.max())
            part = part.rename_axis(list(by) or None).reset_index(drop=not by)
            parts.append(part[part["count"] > 0].assign(station=station, variable=variable))
    columns = ["station", "variable", *by, *summaries, "p98", "max"]
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns)
    return table[columns].rename(columns={"count": "n", "std": "sd"})


def _measured_series(panel: Panel) -> Iterator[tuple[str, str, Array]]:
    for station in panel.stations:
        for variable in panel.variables:
            if panel.has(station, variable):
                yield station, variable, panel.series(station, variable, measured_only=True)


def _station_frames(panel: Panel) -> Iterator[pd.DataFrame]:
    for values in np.moveaxis(panel.measured().values, 1, 0):
        yield pd.DataFrame(values, columns=panel.variables)
