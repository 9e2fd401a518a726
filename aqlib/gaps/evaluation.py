"""Scoring fillers on a user's own record."""

from collections.abc import Mapping
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from aqlib.errors import InputError
from aqlib.gaps import hiding
from aqlib.gaps.base import BaseFiller, is_direction
from aqlib.gaps.in_time import LinearFiller
from aqlib.gaps.learned import LearnedFiller
from aqlib.gaps.stepwise import Step, StepwiseFiller
from aqlib.geo import turn
from aqlib.panel import Panel
from aqlib.variables import UNITS

IN_POINTS, IN_RUNS = 0.02, 0.05  # shares of the measured values


def every_filler(*, causal: bool = False) -> dict[str, BaseFiller]:
    """Each method with its default settings, by the name that `gaps=` knows it by."""
    return {
        "linear": LinearFiller(causal=causal),
        **{step: StepwiseFiller(steps=(step,), causal=causal) for step in get_args(Step)},
        "paper": StepwiseFiller(causal=causal),
        "learned": LearnedFiller(causal=causal),
    }


def evaluate(
    panel: Panel, fillers: Mapping[str, BaseFiller] | None = None, seed: int = 0
) -> pd.DataFrame:
    """Hide measured values, fit and fill without them, and compare.

    A row per pattern (`points`, `runs`), variable and method: how many values were `hidden`, the
    share of them that the method `filled`, and its `mae` and `rmse` on those, in `unit`.
    """
    panel, random = panel.measured(), np.random.default_rng(seed)
    empty = np.isnan(panel.values)
    patterns = {"runs": hiding.runs(empty, IN_RUNS, random)}
    patterns["points"] = hiding.points(empty | patterns["runs"], IN_POINTS, random)
    hidden = patterns["runs"] | patterns["points"]
    if not hidden.any():
        raise InputError("The record is too short to hide values from.")
    shown = replace(panel, values=np.where(hidden, np.nan, panel.values))

    rows = []
    for method, filler in (fillers or every_filler()).items():
        filled = filler.fill(filler.fit(shown), shown).values
        errors = np.where(is_direction(panel), turn(panel.values, filled), filled - panel.values)
        for pattern, cells in patterns.items():
            for place in np.flatnonzero(cells.any(axis=(0, 1))):
                error, variable = (
                    pd.Series(errors[cells[..., place], place]),
                    panel.variables[place],
                )
                rows.append(
                    {
                        "pattern": pattern,
                        "variable": variable,
                        "method": method,
                        "hidden": len(error),
                        "filled": error.notna().mean(),
                        "mae": error.abs().mean(),
                        "rmse": np.sqrt((error**2).mean()),
                        "unit": UNITS[variable],
                    }
                )
    return pd.DataFrame(rows)
