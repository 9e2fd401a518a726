"""Hiding measured values, to teach a filler and to score one."""

import numpy as np

from aqlib.schema import Array

LONGEST_RUN = 168  # hours


def points(empty: Array, share: float, random: np.random.Generator) -> Array:
    """About that share of the measured cells, each drawn on its own."""
    return (random.random(empty.shape) < share) & ~empty


def runs(empty: Array, share: float, random: np.random.Generator) -> Array:
    """About that share of the measured cells [hour, station, variable], shaped like the gaps.

    The real gaps are moved to other days and stations, so they keep their lengths and still
    strike a station's variables together. A record with next to none gets runs of 2 to 24 hours.
    """
    used = ~empty.all(axis=0)
    pattern = empty & used
    if pattern.mean() < 0.002:
        pattern = _plain_runs(empty.shape, random)
    hidden = np.zeros_like(empty)
    rate = pattern.sum() / max(used.sum() * len(empty), 1)
    layers = int(np.ceil(share / rate))
    for _ in range(layers):
        moved = np.roll(pattern, random.integers(len(empty)), axis=0)
        moved = moved[:, random.permutation(empty.shape[1])]
        hidden |= _thinned(moved, share / (rate * layers), random)
    return hidden & ~empty


def _plain_runs(shape: tuple[int, ...], random: np.random.Generator) -> Array:
    hours = np.arange(shape[0]).reshape(-1, 1, 1)
    day = (hours + random.integers(24, size=shape[1:])) // 24
    lengths = random.integers(2, 25, size=(day.max() + 1, *shape[1:]))
    return hours % 24 < np.take_along_axis(lengths, day, axis=0)


def _thinned(gaps: Array, keep: float, random: np.random.Generator) -> Array:
    """Keep that share of the runs. Those that begin together at a station mostly go together."""
    hours = np.arange(len(gaps), dtype=np.int32).reshape(-1, 1, 1)
    begun = np.maximum.accumulate(np.where(gaps, 0, hours))
    begun += (hours - begun) // LONGEST_RUN * LONGEST_RUN
    kept = random.random((*gaps.shape[:2], 1)) < keep
    return gaps & np.take_along_axis(kept, begun, axis=0)
