"""Scores of predicted against observed concentrations. An undefined score is NaN, never 0."""

import numpy as np

from aqlib.schema import Array

MISS = 0.1
"""The share of observations that an interval is meant to miss."""


def error_scores(
    observed: Array, mean: Array, median: Array | None = None, persistence: Array | None = None
) -> dict[str, Array]:
    """Scores of [lead, row] arrays: each has a value for every lead and, last, the pooled one.

    `mb` is positive and `fb` negative for over-prediction; `r2` is the squared correlation;
    `ia` is Willmott's (1981) index of agreement; `skill` is 1 - RMSE / RMSE of persistence.
    """
    scored = ~np.isnan(observed)
    counts = scored.sum(axis=1)
    n = np.append(counts, counts.sum())

    def masked(values: Array) -> Array:
        return np.where(scored, values, 0).astype(np.float64)

    def average(sums: Array) -> Array:
        return _ratio(np.append(sums, sums.sum()), n)

    def product(a: Array, b: Array) -> Array:
        return average(np.vecdot(a, b))

    o, p = masked(observed), masked(mean)
    o_mean, p_mean = average(o.sum(axis=1)), average(p.sum(axis=1))
    error = p - o
    miss = np.abs(error if median is None else masked(median) - o)
    mae, mse = average(miss.sum(axis=1)), product(error, error)
    o_variance, p_variance = _variance(product(o, o), o_mean), _variance(product(p, p), p_mean)
    r = _ratio(product(o, p) - o_mean * p_mean, np.sqrt(o_variance * p_variance))

    def potential_error(centre: Array) -> Array:
        centre = centre.astype(observed.dtype)
        spread = masked(np.abs(mean - centre) + np.abs(observed - centre))
        return product(spread, spread)

    potential = np.append(
        potential_error(o_mean[:-1, None])[:-1], potential_error(o_mean[-1:, None])[-1]
    )
    reference = np.full_like(mse, np.nan)
    if persistence is not None:
        stale = masked(persistence) - o
        reference = product(stale, stale)
    return {
        "n": n,
        "mae": mae,
        "mae_sd": np.sqrt(np.maximum(product(miss, miss) - mae**2, 0)),
        "mb": p_mean - o_mean,
        "rmse": np.sqrt(mse),
        "r": r,
        "r2": r**2,
        "ia": 1 - _ratio(mse, potential),
        "fb": _ratio(2 * (o_mean - p_mean), o_mean + p_mean),
        "skill": 1 - np.sqrt(_ratio(mse, reference)),
    }


def interval_scores(observed: Array, lower: Array, median: Array, upper: Array) -> dict[str, Array]:
    """Coverage, width and the mean pinball loss of the three quantiles, like `error_scores`."""
    scored = ~np.isnan(observed)

    def average(values: Array) -> Array:
        sums, counts = values.sum(axis=1, where=scored, dtype=np.float64), scored.sum(axis=1)
        return _ratio(np.append(sums, sums.sum()), np.append(counts, counts.sum()))

    quantiles = {MISS / 2: lower, 0.5: median, 1 - MISS / 2: upper}
    losses = [pinball(observed - value, level) for level, value in quantiles.items()]
    return {
        "coverage": average((lower <= observed) & (observed <= upper)),
        "width": average(upper - lower),
        "pinball": average(np.mean(losses, axis=0)),
    }


def pinball(shortfall: Array, level: float) -> Array:
    return np.maximum(level * shortfall, (level - 1) * shortfall)


def _variance(mean_square: Array, mean: Array) -> Array:
    """Exactly 0 for a constant, whose variance would otherwise be rounding error."""
    variance = mean_square - mean**2
    return np.where(variance > 1e-12 * mean_square, variance, 0)


def _ratio(above: Array, below: Array) -> Array:
    return np.divide(above, below, out=np.full(np.shape(above), np.nan), where=below != 0)
