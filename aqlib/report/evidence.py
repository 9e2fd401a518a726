"""What a sweep's report rests on: its results, and its winners' predictions for the test rows."""

from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from aqlib.cells import Cell
from aqlib.models.base import predict
from aqlib.results import TARGET, details
from aqlib.schema import Array
from aqlib.summary import Summary, is_random
from aqlib.sweep import Sweep
from aqlib.variables import POLLUTANTS

NETWORK = "best network"
"""In a `model` column: each target's validation-best network, whatever its name."""
FIT = ["key", "station", "pollutant"]
"""What names a fit in `results`: one cell may serve several targets."""
POWERS = {"rmse": 2, "mae": 1}
MOST_PAIRS = 100_000
"""For a pollutant's diagrams. Scores always use every pair."""
Fit = dict[str, Any]
"""A row of `results`."""


class Trace(NamedTuple):
    """One fit's test rows for one station and pollutant."""

    hours: Array
    leads: tuple[int, ...]
    values: dict[str, Array]
    """[lead, row]: `observed`, `mean` and whatever else the model gives."""

    def on(self, hours: Array) -> dict[str, Array]:
        if len(hours) == len(self.hours):
            return self.values
        return {name: rows[:, np.isin(self.hours, hours)] for name, rows in self.values.items()}


class Trial(NamedTuple):
    """The chosen models on the test rows that they share."""

    days: pd.DataFrame
    """By target, `model` and issue `day`: `n`, and the sums behind `rmse` and `mae`."""
    pairs: pd.DataFrame
    """A sample of `pollutant, lead, model, observed, predicted`."""


class Evidence:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep, self.settings = sweep, sweep.settings
        self.panel = sweep.workspace.panel(sweep.data)
        """As it was read."""
        self.score: str = self.settings["study"]["select_by"]
        self.random = is_random(sweep)
        self.summary = Summary.of(sweep)
        self.results = self.summary.table
        fits = self.ranked.query("split == 'test' and (best or role != 'network')")
        chosen = self.results.merge(fits.drop_duplicates([*TARGET, "network"])[FIT])
        self.bounds = chosen[chosen["role"] == "bound"]
        decided = chosen.loc[chosen["best"], TARGET].drop_duplicates()
        chosen = chosen[chosen["role"] != "bound"].merge(decided)
        models = pd.CategoricalDtype([NETWORK, *self.settings["baselines"]])
        self.chosen = chosen.assign(model=chosen["network"].mask(chosen["best"], NETWORK))
        """The rows of `results` for each target's best network and its baselines."""
        self.chosen["model"] = self.chosen["model"].astype(models)
        self.winners = self.chosen.query("best and split == 'test'")
        self.pollutants = [name for name in POLLUTANTS if name in set(self.winners["pollutant"])]
        self._pooled: dict[str, dict[tuple[str, str], Trace]] = {}
        """Cells that serve several targets are predicted only once."""

    @cached_property
    def references(self) -> list[str]:
        """The baselines that stand beside every score: doing nothing, and a linear model."""
        baselines, present = self.settings["baselines"], self.chosen["model"].unique()
        kinds = {name: model["kind"] for name, model in baselines.items() if name in present}
        usual = [name for name, kind in kinds.items() if kind in ("persistence", "ridge")]
        return list(dict.fromkeys([*usual, *kinds]))[:2]

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The finished rows of `results`, fold by fold, the best fits on validation first."""
        order = self.results.query("split == 'validation'").sort_values(
            ["fold", "rank", self.score]
        )
        return order[FIT].merge(self.results)

    @cached_property
    def contest(self) -> pd.DataFrame:
        """A row per target, scenario and model, with its validation score averaged over starts.

        `excess` is the share by which that lies above the score of the target's best network.
        """
        rows = self.results.query("split == 'validation' and role != 'bound'")
        rows = rows.reindex(columns=list(dict.fromkeys([*rows.columns, "hidden"])))
        entries = rows.groupby([*TARGET, "role", "scenario", "network"], dropna=False, sort=False)
        table = entries[[self.score, "seconds", "hidden"]].mean().reset_index()
        best = table[self.score].where(table["role"] == "network")
        best = best.groupby([table[axis] for axis in TARGET], dropna=False).transform("min")
        return table.assign(excess=table[self.score] / best.where(best > 0) - 1).dropna(
            subset="excess"
        )

    @cached_property
    def trial(self) -> Trial:
        days, pairs = [], []
        targets = self.winners["pollutant"].value_counts()
        tested = self.chosen.query("split == 'test'")
        numbers = tested.groupby(TARGET, dropna=False, sort=False).ngroup()
        fits = tested[[*FIT, "model", "fold"]].fillna({"fold": 0}).assign(target=numbers)
        for _, group in groupby(
            fits.sort_values("target").to_dict("records"), itemgetter("target")
        ):
            traces = [(fit, self.trace(fit)) for fit in group]
            hours = reduce(np.intersect1d, (trace.hours for _, trace in traces))
            first, any_trace = traces[0]
            scored = np.flatnonzero(~np.isnan(any_trace.on(hours)["observed"]))
            size = min(MOST_PAIRS // targets[first["pollutant"]], len(scored))
            sample = np.random.default_rng(0).choice(scored, size, replace=False)
            for fit, trace in traces:
                values, labels = trace.on(hours), {n: fit[n] for n in ("pollutant", "model")}
                sums = _daily_sums(values, self.panel.clock[0][hours])
                days.append((labels | {"target": fit["target"], "fold": fit["fold"]}, sums))
                drawn = {
                    "lead": np.take(trace.leads, sample // len(hours)),
                    "observed": values["observed"].take(sample),
                    "predicted": values["mean"].take(sample),
                }
                pairs.append((labels, drawn))
        return Trial(self._stack(days), self._stack(pairs))

    def trace(self, fit: Fit) -> Trace:
        traces = self._pooled.get(fit["key"]) or self._predict(fit["key"])
        if len(traces) > 1:
            self._pooled[fit["key"]] = traces
        return traces[fit["station"], fit["pollutant"]]

    def series(self, fit: Fit) -> pd.DataFrame:
        """A fit's test rows by `valid_time`, each hour once.

        A model with several leads is issued at 23:00 and again whenever its forecast runs out.
        """
        hours, leads, values = self.trace(fit)
        count = min(len(leads), 24)
        rows = np.flatnonzero((self.panel.clock[1][hours] + 1) % count == 0)
        valid = np.add.outer(hours[rows], leads[:count]).ravel()
        table = pd.DataFrame(
            {name: array[:count, rows].T.ravel() for name, array in values.items()}
        )
        return table.rename(columns={"mean": "predicted"}).assign(
            valid_time=self.panel.times[valid]
        )

    def details(self, name: str) -> pd.DataFrame:
        """The chosen models' test `leads` or `exceedances`."""
        fits = self.chosen.query("split == 'test'")[[*FIT, "split", "model"]]
        rows = details(self.sweep, name, fits["key"])
        return rows.merge(fits) if "split" in rows else rows.iloc[:0]

    def by_pollutant(self, table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
        """The rows of each pollutant that has any, in the usual order."""
        for name in self.pollutants:
            if len(rows := table[table["pollutant"] == name]):
                yield name, rows

    def in_order(self, table: pd.DataFrame) -> pd.DataFrame:
        """Sorted by pollutant, in an order that grouping keeps."""
        table = table.astype({"pollutant": pd.CategoricalDtype(self.pollutants)})
        return table.sort_values("pollutant", kind="stable")

    def cell(self, key: str) -> Cell:
        return Cell.model_validate_json(self._cells[key])

    @cached_property
    def _cells(self) -> pd.Series:
        return pd.read_parquet(self.sweep.folder / "cells.parquet").set_index("key")["cell"]

    def _predict(self, key: str) -> dict[tuple[str, str], Trace]:
        cell, workspace = self.cell(key), self.sweep.workspace
        panel, design = workspace.panel(cell.panel), cell.design
        hours = workspace.rows(cell.rows)["test"]
        values = predict(cell.model, workspace.weights(key), panel, design, hours).arrays()
        values["observed"] = design.observed(panel, hours, measured_only=cell.measured_only)
        return {
            target[:2]: Trace(hours, design.leads, {name: v[place] for name, v in values.items()})
            for place, target in enumerate(design.targets)
        }

    def _stack(self, parts: list[tuple[Fit, dict[str, Array]]]) -> pd.DataFrame:
        """One table from blocks of columns, each with labels that its rows share."""
        labels, blocks = zip(*parts, strict=True)
        kinds = {"pollutant": "category", "model": self.chosen["model"].dtype}
        table = pd.DataFrame(list(labels)).astype(kinds)
        table = table.take(table.index.repeat([len(next(iter(b.values()))) for b in blocks]))
        columns = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
        return table.reset_index(drop=True).assign(**columns)


def _daily_sums(values: dict[str, Array], days: Array) -> dict[str, Array]:
    observed, mean = values["observed"], values["mean"]
    scored, (calendar, day) = ~np.isnan(observed), np.unique(days, return_inverse=True)
    losses = {
        "n": scored,
        "rmse": (mean - observed) ** 2,
        "mae": np.abs(values.get("median", mean) - observed),
    }
    return {"day": calendar} | {
        name: np.bincount(day, np.where(scored, loss, 0).sum(axis=0, dtype=float))
        for name, loss in losses.items()
    }
