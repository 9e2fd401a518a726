"""Filling a series from the same hour at one other station."""

import numpy as np
import pandas as pd

from aqlib.gaps.base import credit, is_direction
from aqlib.geo import bearings, distances, turn
from aqlib.panel import Panel
from aqlib.schema import Array, Weights

SECTOR = 22.5  # degrees either side of the wind: one of eight compass points
FEWEST_SHARED_HOURS = 24


def fit_neighbours(panel: Panel) -> Weights:
    """Distances and bearings, and a line for each [station, neighbour, variable]."""
    values = panel.measured().values
    lines = [
        (_rotations if circular else pairwise_lines)(values[..., place])
        for place, circular in enumerate(is_direction(panel))
    ]
    slope, intercept, r2, hours = np.stack(lines, axis=-1)
    usable = (hours >= FEWEST_SHARED_HOURS) & ~np.eye(len(panel.stations), dtype=bool)[..., None]
    return {
        "distance": distances(panel),
        "bearing": bearings(panel),
        "slope": np.where(usable, slope, np.nan),
        "intercept": np.where(usable, intercept, np.nan),
        "r2": np.where(usable, r2, np.nan),
        "hours": hours.astype(np.int64),
    }


def neighbour_regressions(panel: Panel) -> pd.DataFrame:
    """A row per station, neighbour and variable: station = slope * neighbour + intercept."""
    fit = fit_neighbours(panel)
    station, neighbour, variable = at = np.nonzero(np.isfinite(fit["slope"]))
    names = np.array(panel.stations)
    return pd.DataFrame(
        {
            "station": names[station],
            "neighbour": names[neighbour],
            "variable": np.array(panel.variables)[variable],
            "distance_km": fit["distance"][station, neighbour],
            **{name: fit[name][at] for name in ("slope", "intercept", "r2", "hours")},
        }
    )


def upwind_neighbour(panel: Panel, fit: Weights, radius_km: float) -> Panel:
    """Copy the value of the nearest station within the radius that the wind comes from."""
    measured = panel.measured().values
    estimates = np.full(measured.shape, np.nan)
    for station, name in enumerate(panel.stations):
        wind = panel.series(name, "wind_direction")
        near = np.flatnonzero(fit["distance"][station] <= radius_km)
        gaps = np.flatnonzero(np.isnan(panel.values[:, station]).any(axis=1))
        for neighbour in near[np.argsort(-fit["distance"][station, near])]:  # the nearest wins
            hours = gaps[abs(turn(wind[gaps], fit["bearing"][station, neighbour])) <= SECTOR]
            offered = measured[hours, neighbour]
            usable = ~np.isnan(offered) & (fit["hours"][station, station] > 0)
            estimates[hours, station] = np.where(usable, offered, estimates[hours, station])
    return credit(panel, estimates, "upwind_neighbour")


def neighbour_regression(panel: Panel, fit: Weights) -> Panel:
    """Apply the line of the nearest station that reports; without coordinates, of the best fit."""
    distance = np.broadcast_to(fit["distance"][..., None], fit["r2"].shape)
    rank = np.lexsort((-fit["r2"], distance), axis=1).argsort(axis=1)
    hour, station, variable = at = np.nonzero(np.isnan(panel.values))
    pairs = np.s_[station, :, variable]
    offers = panel.measured().values[hour, :, variable] * fit["slope"][pairs]  # [gap, neighbour]
    offers += fit["intercept"][pairs]
    first = np.where(np.isnan(offers), len(panel.stations), rank[pairs]).argmin(axis=1)
    estimates = np.full(panel.values.shape, np.nan)
    estimates[at] = offers[np.arange(len(first)), first]
    return credit(panel, estimates, "neighbour_regression")


def pairwise_lines(values: Array) -> Array:
    """Least squares of each column of [hour, series] on each other, over the hours they share.

    Stacks the slope, the intercept, R² and the count of those hours.
    """
    seen, y = (~np.isnan(values)).astype(float), np.nan_to_num(values)
    hours = seen.T @ seen
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = y.T @ seen / hours  # the station's; the neighbour's is its transpose
        square = (y**2).T @ seen / hours
        variance = np.where(square - mean**2 > 1e-12 * square, square - mean**2, np.nan)
        covariance = y.T @ y / hours - mean * mean.T
    slope = covariance / variance.T
    return np.stack([slope, mean - slope * mean.T, slope * covariance / variance, hours])


def likeness(values: Array) -> Array:
    """R² between the columns of [hour, series]; 0 for a pair that shares too few hours."""
    _, _, r2, hours = pairwise_lines(values)
    return np.nan_to_num(r2) * (hours >= FEWEST_SHARED_HOURS)


def _rotations(degrees: Array) -> Array:
    """The same for angles: the mean turn, and the squared length of its mean vector."""
    seen, unit = (~np.isnan(degrees)).astype(float), np.nan_to_num(np.exp(1j * np.radians(degrees)))
    hours = seen.T @ seen
    mean = unit.T @ unit.conj() / np.maximum(hours, 1)
    return np.stack([np.ones_like(hours), np.angle(mean, deg=True), abs(mean) ** 2, hours])
