"""Many series as one Gaussian autoregression, conditioned exactly on what was measured.

The model's precision links only consecutive hours, so the empty cells are eliminated hour by
hour, and the work grows with the number of empty cells rather than with the number of series.
"""

from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import cholesky, lapack

from aqlib.gaps.neighbours import likeness, pairwise_lines
from aqlib.schema import Array

# Days completed in each round of stochastic EM. Early rounds only need to point the right way.
ROUNDS = (80,) * 8 + (160,) * 3 + (1000,)
LEAST_NOISE = 5e-4  # share of the variance; stations that share a sensor would be singular


class Autoregression:
    """Standardised series in which each hour is a linear function of the last, plus noise."""

    def __init__(self, whitener: Array) -> None:
        self.whitener = whitener
        """The inverse Cholesky factor of the second moments of two consecutive hours."""
        width = len(whitener) // 2
        # These map a first hour, and a later one after its predecessor, to independent surprises.
        self._first, self._later = whitener[:width, :width], whitener[width:]
        self._precisions = self._first.T @ self._first, self._later.T @ self._later

    @classmethod
    def fit(cls, series: Array, trust: Array, random: np.random.Generator) -> Self:
        """Estimate the model from [hour, series] with NaNs, by stochastic EM.

        Moments between two series are multiplied by their `trust`, a correlation matrix.
        """
        starts = np.arange(0, len(series) - 1, 24)
        model = cls._of([_first_guess(series)], trust)
        for count in ROUNDS:
            days = [series[start : start + 25] for start in random.permutation(starts)[:count]]
            model = cls._of([model.complete(day, random=random) for day in days], trust)
        return model

    def complete(
        self, episode: Array, *, causal: bool = False, random: np.random.Generator | None = None
    ) -> Array:
        """Replace the NaNs in [hour, series] by their mean given all that was measured.

        If `causal`, given only the hours so far. With `random`, by a draw in place of the mean.
        """
        hours, width = episode.shape
        empty = np.flatnonzero(np.isnan(episode))
        completed = np.nan_to_num(episode.astype(np.float64))
        before = np.searchsorted(empty, np.arange(hours + 1) * width).tolist()
        unknowns = np.zeros(len(empty))
        carried, gains = np.zeros((0, 1)), []

        for hour, pull in enumerate(self._pulls(completed, random)):
            previous = max(hour - 1, 0)
            start, middle, stop = before[previous], before[hour], before[hour + 1]
            if start == stop:
                continue
            cells, old = empty[start:stop] - previous * width, middle - start
            system = np.empty((len(cells), len(cells) + 1))  # [precision | information]
            system[:, :-1] = self._precisions[hour > 0].take(cells, 0).take(cells, 1)
            system[:, -1] = pull.take(cells)
            if old:  # eliminate the previous hour's empty cells
                right = system[:old, old:]
                right[:, -1] += carried[:, -1]
                gain = _solve(system[:old, :old] + carried[:, :-1], right)
                system = system[old:, old:] - system[old:, :old] @ gain
                gains.append((start, middle, stop, gain))
            carried = system
            if middle < stop and (causal or hour == hours - 1):
                unknowns[middle:stop] = _solve(carried[:, :-1], carried[:, -1])

        if not causal:
            for start, middle, stop, gain in reversed(gains):
                unknowns[start:middle] = gain[:, -1] - gain[:, :-1] @ unknowns[middle:stop]
        completed.flat[empty] = unknowns
        return completed

    @classmethod
    def _of(cls, episodes: list[Array], trust: Array) -> Self:
        pairs = np.concatenate([_pairs(episode) for episode in episodes])
        moments = pairs.T @ pairs / len(pairs) * np.tile(trust, (2, 2))
        moments += LEAST_NOISE * np.eye(len(moments))
        whitener, _ = lapack.dtrtri(cholesky(moments, lower=True), lower=True)
        return cls(np.ascontiguousarray(whitener))

    def _pulls(self, known: Array, random: np.random.Generator | None) -> list[Array]:
        """For each hour, the gradient of its log density where every empty cell is zero."""
        pulls: list[Array] = []
        for hours, to_surprise in (known[:1], self._first), (_pairs(known), self._later):
            surprise = hours @ to_surprise.T
            if random:
                surprise += random.standard_normal(surprise.shape)
            pulls.extend(-surprise @ to_surprise)
        return pulls


def _first_guess(series: Array) -> Array:
    """Regress on the most similar series. From the mean, EM would crawl for a short record."""
    slope, intercept, _, _ = pairwise_lines(series)
    similar, own = likeness(series), np.arange(series.shape[1])
    guess = series
    for other in np.argsort(-similar).T[:4]:
        line = series[:, other] * slope[own, other] + intercept[own, other]
        guess = np.where(np.isnan(guess) & (similar[own, other] > 0.5), line, guess)
    return pd.DataFrame(guess).interpolate(limit=12, limit_direction="both").fillna(0).to_numpy()


def _pairs(episode: Array) -> Array:
    return np.hstack([episode[:-1], episode[1:]])


def _solve(positive_definite: Array, right: Array) -> Array:
    return lapack.dposv(positive_definite, right)[1]
