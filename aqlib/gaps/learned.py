"""Filling from neighbours, other variables and nearby hours together."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt
from scipy.ndimage import maximum_filter1d

from aqlib.gaps import hiding
from aqlib.gaps.base import BaseFiller, credit
from aqlib.gaps.channels import Channels
from aqlib.gaps.clues import Clues, Scene, fit_clues
from aqlib.gaps.joint import BLOCK, MARGIN, MEMORY, Joint, episodes, fit_joint
from aqlib.gaps.neighbours import likeness
from aqlib.panel import Panel
from aqlib.schema import Array, Weights

REACH = 24  # hours within which a related series must have been measured
RELATED = 0.25  # R²
# Lessons: measured values are hidden, and the network learns to mend the Gaussian estimate.
HIDDEN_IN_RUNS, HIDDEN_IN_POINTS = 0.12, 0.03
ROUNDS, ROWS_A_ROUND, ROWS_A_STEP = 6, 150_000, 110
FEWEST_ROWS = 2000  # with fewer, the Gaussian estimate stands


class LearnedFiller(BaseFiller):
    """The conditional mean of a Gaussian model of all series, corrected by a small network."""

    method: Literal["learned"] = "learned"
    steps: NonNegativeInt = 8000
    """The most training steps for the network; a short record takes fewer. 0 leaves it out."""
    seed: NonNegativeInt = 0

    @property
    def memory(self) -> int:
        return MEMORY

    def fit(self, panel: Panel) -> Weights:
        random, channels = np.random.default_rng(self.seed), Channels(panel.variables)
        values = channels.encode(panel)
        weights = fit_joint(values, panel.clock[1], random)
        known = weights["group"].ravel() >= 0
        related = likeness(values.reshape(len(values), -1)) >= RELATED
        weights["related"] = (related | np.eye(len(known), dtype=bool)) & known & known[:, None]
        weights |= fit_clues(values, weights)

        lessons = list(self._lessons(weights, panel, values, random)) if self.steps else []
        if sum(len(lesson[0]) for lesson in lessons) >= FEWEST_ROWS:
            from aqlib.gaps.blend import train_blend

            offers, context, kind, truth, importance = map(
                np.concatenate, zip(*lessons, strict=True)
            )
            weights |= train_blend(
                Clues(offers, context, kind),
                truth,
                importance,
                random,
                kinds=len(channels.names),
                steps=min(self.steps, len(truth) // ROWS_A_STEP),
            )
        return weights

    def fill(self, weights: Weights, panel: Panel) -> Panel:
        from aqlib.gaps.blend import blend

        channels, joint = Channels(panel.variables), Joint(weights)
        values = np.where(joint.known, channels.encode(panel), np.nan)
        estimates = np.full(values.shape, np.nan)
        for hours, block in episodes(panel.times, causal=self.causal):
            seen, hour_of_day = ~np.isnan(values[hours]), panel.clock[1][hours]
            asked = np.zeros_like(seen)
            asked[block] = (~seen & self._supported(weights, seen))[block]
            if not asked.any():
                continue
            completed = joint.complete(values[hours], hour_of_day, causal=self.causal)
            estimates[hours][asked] = completed[asked]
            if "blend.last" in weights:
                scene = Scene(weights, completed, seen, asked, causal=self.causal)
                correction = blend(weights, scene.clues(channels, hour_of_day))[:, 0]
                estimates[hours][asked] += correction * weights["step"][scene.series]
        return credit(panel, channels.decode(estimates), "learned")

    def _supported(self, weights: Weights, seen: Array) -> Array:
        """Where there is something to go on."""
        size, origin = (REACH + 1, REACH // 2) if self.causal else (2 * REACH + 1, 0)
        nearby = maximum_filter1d(seen, size, axis=0, mode="constant", origin=origin)
        support = nearby.reshape(len(seen), -1).astype(np.float32) @ weights["related"]
        return support.reshape(seen.shape) > 0

    def _lessons(
        self, weights: Weights, panel: Panel, values: Array, random: np.random.Generator
    ) -> Iterator[tuple[Array, ...]]:
        """Clues about hidden values, the right corrections, and what an error in each costs."""
        channels, joint = Channels(panel.variables), Joint(weights)
        empty = np.isnan(panel.measured().values)
        usable = ~np.isnan(values) & joint.known
        physical = pd.DataFrame(channels.unrooted(values).reshape(len(values), -1))
        deviation = physical.std().to_numpy()
        deviation = np.where(deviation > 1e-6, deviation, 1)

        for round_ in range(ROUNDS):
            hidden = hiding.runs(empty, HIDDEN_IN_RUNS, random)
            hidden |= hiding.points(empty, HIDDEN_IN_POINTS, random)
            hidden = hidden[..., channels.variable] & usable
            # Single days teach the ends of a record, where there are hours on one side only.
            length = 24 if round_ % 2 and not self.causal else BLOCK + 2 * MARGIN
            starts = random.permutation(np.arange(-random.integers(length), len(values), length))
            rows = 0
            for start in starts:
                hours = slice(max(start, 0), start + length)
                asked, hour_of_day = hidden[hours], panel.clock[1][hours]
                if rows >= ROWS_A_ROUND or not asked.any():
                    continue
                seen = usable[hours] & ~asked
                shown = np.where(seen, values[hours], np.nan)
                completed = joint.complete(shown, hour_of_day, causal=self.causal)
                scene = Scene(weights, completed, seen, asked, causal=self.causal)
                clues, step = scene.clues(channels, hour_of_day), weights["step"][scene.series]
                # The slope of the square turns an error in a root into one in physical units.
                slope = np.where(channels.rooted[clues.kind], 2 * (abs(completed[asked]) + step), 1)
                truth = (values[hours][asked] - completed[asked]) / step
                yield *clues, truth, step * slope / deviation[scene.series]
                rows += len(truth)
