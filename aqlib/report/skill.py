"""Skill against a reference, with an interval that allows for errors that come in runs."""

import math
from typing import NamedTuple

import numpy as np

from aqlib.schema import Array

CONFIDENCE = 0.95
RESAMPLES = 2000
FEWEST_DAYS = 14


class Skill(NamedTuple):
    skill: float
    lower: float
    upper: float


def block_length(days: int) -> int:
    """The usual rate for a block bootstrap: the cube root of the length of the series."""
    return math.ceil(days ** (1 / 3))


def bootstrap_skill(own: Array, reference: Array, power: int = 2) -> Skill:
    """1 - error / error of the reference, from each day's sum of |error| to the `power`.

    The interval comes from a circular block bootstrap that draws the same runs of days for both.
    Under `FEWEST_DAYS` days there is none.
    """

    def skill(days: Array) -> Array:
        below = reference[days].sum(axis=-1)
        return 1 - (own[days].sum(axis=-1) / np.where(below > 0, below, np.nan)) ** (1 / power)

    count = len(own)
    whole = float(skill(np.arange(count)))
    if count < FEWEST_DAYS:
        return Skill(whole, math.nan, math.nan)
    length = block_length(count)
    starts = np.random.default_rng(0).integers(count, size=(RESAMPLES, -(-count // length), 1))
    days = (starts + np.arange(length)).reshape(RESAMPLES, -1)[:, :count] % count
    lower, upper = np.quantile(skill(days), [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return Skill(whole, float(lower), float(upper))
