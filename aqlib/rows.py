"""Which issue hours a model trains on, is chosen on and is tested on."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field, NaiveDatetime, PositiveInt, model_validator

from aqlib.design import Design, Series, gather
from aqlib.errors import InputError
from aqlib.files import replacing
from aqlib.panel import Panel
from aqlib.schema import Array, Schema
from aqlib.variables import POLLUTANTS

SPLITS = ("train", "validation", "test")


class Cuts(NamedTuple):
    """Where the three periods begin, and where the last one ends, as positions in the panel."""

    start: int
    validation: int
    test: int
    end: int


class Protocol(Schema):
    """How rows are split and which values count as observed."""

    name: str
    split: Literal["time", "random"]
    measured_only: bool
    """Whether filled values are left out of the targets."""
    daily: bool = False
    """One row a day, issued at 23:00, and not one an hour."""
    held_out: float = Field(0.15, gt=0, le=0.4)
    """The share of the validation split, and that of the test split."""
    folds: PositiveInt = Field(1, le=100)
    """Rolling origins for a split in time; independent draws for a random one."""
    start: NaiveDatetime | None = None
    validation_start: NaiveDatetime | None = None
    test_start: NaiveDatetime | None = None
    end: NaiveDatetime | None = None

    @model_validator(mode="after")
    def _dates_need_one_time_split(self) -> Self:
        if (self.validation_start or self.test_start) and (self.folds > 1 or self.split != "time"):
            raise ValueError("validation_start and test_start need split=time and folds=1")
        return self

    def cuts(self, times: pd.DatetimeIndex, eligible: Array, fold: int = 1) -> Cuts:
        """Divide the `eligible` hours. The last fold ends with the record; others end earlier."""
        local = times.tz_localize(None)
        first, last = self.start or local[0], self.end or pd.Timestamp.max
        hours = np.flatnonzero(eligible & (local >= first) & (local < last))
        size = round(self.held_out * len(hours))
        step = min(size, round(0.45 * len(hours) / self.folds))
        end = len(hours) - step * (self.folds - fold) * (self.split == "time")
        test = int((local[hours] < self.test_start).sum()) if self.test_start else end - step
        validation = test - (round(test * size / (end - size)) if self.test_start else size)
        if self.validation_start:
            validation = int((local[hours] < self.validation_start).sum())
        if not 0 < validation < test < end:
            raise InputError(
                f"The record ({local[0]:%Y-%m-%d} to {local[-1]:%Y-%m-%d}) has too few eligible "
                f"hours ({len(hours)}) for a training, a validation and a test period; "
                "check design.months and the protocol's dates."
            )
        return Cuts._make([*hours[[0, validation, test]].tolist(), int(hours[end - 1]) + 1])


@dataclass(frozen=True, eq=False)
class Rows:
    hours: Array
    """Issue hours as ascending positions in the panel."""
    split: Array
    """Each row's place in `SPLITS`."""

    def __getitem__(self, split: str) -> Array:
        return self.hours[self.split == SPLITS.index(split)]

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(self.hours.tobytes() + self.split.tobytes()).hexdigest()[:20]

    def save(self, path: Path) -> None:
        with replacing(path) as draft:
            table = pa.table({"hour": self.hours, "split": self.split})
            pq.write_table(table, draft, use_dictionary=False, compression="zstd")

    @classmethod
    def load(cls, path: Path) -> Self:
        table = pq.ParquetFile(path).read()
        return cls(table["hour"].to_numpy(), table["split"].to_numpy())


def usable_hours(
    panel: Panel, design: Design, protocol: Protocol, season: Array, required: Sequence[Series]
) -> Array:
    """Issue hours in `season` that have something to score and all of `required` in the window."""
    whole = season & ~np.isnan(gather(panel, required)).any(axis=0)
    gaps_before = np.concatenate([[0], np.cumsum(~whole)])
    hours = np.arange(design.history - 1, len(whole) - max(design.leads))
    keep = gaps_before[hours + 1] == gaps_before[hours + 1 - design.history]
    keep &= season[hours + max(design.leads)]
    targets = gather(panel, design.targets, measured_only=protocol.measured_only)
    keep &= any_value(targets)[np.add.outer(design.leads, hours)].any(axis=0)
    if design.is_estimate:
        keep &= any_neighbour(panel, design)[hours]
    if protocol.daily:
        keep &= panel.clock[1][hours] == 23
    return hours[keep]


def any_neighbour(panel: Panel, design: Design) -> Array:
    """By hour, whether one of the design's pollutant inputs has a value."""
    neighbours = [series for series in design.inputs if series.variable in POLLUTANTS]
    return any_value(gather(panel, neighbours))


def any_value(series: Array) -> Array:
    """By hour, whether any of [series, hour] has a value."""
    return np.logical_or.reduce(~np.isnan(series))


def split_in_time(hours: Array, design: Design, cuts: Cuts) -> Rows:
    """Keep the rows whose targets, and any inputs after the issue hour, lie in one period."""
    first = np.searchsorted(cuts, hours + min(design.leads), side="right") - 1
    last = np.searchsorted(cuts, hours + design.reach, side="right") - 1
    keep = (first == last) & (first >= 0) & (first < len(SPLITS))
    return Rows(hours[keep], first[keep].astype(np.int8))


def split_at_random(hours: Array, cuts: Cuts, held_out: float, seed: Sequence[int]) -> Rows:
    """MATLAB's `dividerand`: neighbouring hours land on both sides, so scores flatter."""
    hours = hours[(hours >= cuts.start) & (hours < cuts.end)]
    size = round(held_out * len(hours))
    split = np.repeat(np.arange(3, dtype=np.int8), [len(hours) - 2 * size, size, size])
    return Rows(hours, np.random.default_rng(seed).permutation(split))
