"""Run one cell: fit, predict, score. Nothing here touches a disk, so it can run anywhere."""

import time
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from aqlib.cells import Cell
from aqlib.design import Design
from aqlib.exceedance import exceedance_scores, judged
from aqlib.models.base import Examples, Fit, Samples, predict
from aqlib.models.baselines import last_value
from aqlib.panel import Panel
from aqlib.probabilities import Periods, brier_scores
from aqlib.rows import SPLITS, Cuts, Rows
from aqlib.schema import Array, Weights
from aqlib.scores import error_scores, interval_scores
from aqlib.standards import Limit

Table = list[dict[str, Any]]


@dataclass(frozen=True)
class Outcome:
    """A finished cell. Each table has rows for every station, pollutant and split."""

    fit: Fit
    seconds: float
    """The fit's CPU time."""
    scores: Table
    """Pooled over leads, with the exceedance scores of the pollutant's first limit."""
    leads: Table
    exceedances: Table


def run_cell(cell: Cell, panel: Panel, rows: Rows) -> Outcome:
    """Pass the same `panel` and `rows` objects again, and a design is prepared only once."""
    started = time.process_time()
    fit = cell.model.fit(
        samples(panel, cell.design, rows, cell.cuts, cell.measured_only), cell.seed
    )
    seconds = time.process_time() - started
    return Outcome(fit, seconds, *_score(cell, fit.weights, panel, rows))


@lru_cache(maxsize=1)
def samples(
    panel: Panel, design: Design, rows: Rows, cuts: Cuts | None, measured_only: bool = True
) -> Samples:
    """Cut the test period off, so that no model can use it even by mistake."""
    known = panel.hours(stop=cuts.test) if cuts else panel
    train, validation = (
        Examples(rows[split], design.observed(known, rows[split], measured_only=measured_only))
        for split in SPLITS[:2]
    )
    return Samples(design.visible(known), design, train, validation)


def _score(cell: Cell, weights: Weights, panel: Panel, rows: Rows) -> tuple[Table, Table, Table]:
    design, hours = cell.design, {split: rows[split] for split in SPLITS}
    # Splits are predicted apart, since an FFT block would carry rounding error across a cut.
    values = {
        split: predict(cell.model, weights, panel, design, hours[split]).arrays()
        | {"observed": design.observed(panel, hours[split], measured_only=cell.measured_only)}
        | ({} if design.is_estimate else {"persistence": last_value(panel, design, hours[split])})
        for split in SPLITS
    }
    hours["all"] = np.concatenate(list(hours.values()))

    scores: Table = []
    leads: Table = []
    exceedances: Table = []
    for place, (station, pollutant, _) in enumerate(design.targets):
        own = {split: {k: v[place] for k, v in values[split].items()} for split in SPLITS}
        own["all"] = {k: np.hstack([own[split][k] for split in SPLITS]) for k in own["train"]}
        limits = [limit for limit in cell.limits if limit.pollutant == pollutant]
        measured = panel.series(station, pollutant, measured_only=cell.measured_only)
        chances = [_chances(limit, own, measured, panel, design, hours) for limit in limits]
        for split, arrays in own.items():
            label = {"station": station, "pollutant": pollutant, "split": split}
            *each_lead, pooled = _by_lead(arrays)
            events = [
                _events(limit, arrays, panel, design, hours[split]) | chance.get(split, {})
                for limit, chance in zip(limits, chances, strict=True)
            ]
            scores.append(label | pooled | (events[0] if events else {}))
            leads += [
                label | {"lead": h} | row for h, row in zip(design.leads, each_lead, strict=True)
            ]
            exceedances += [label | row for row in events]
    return scores, leads, exceedances


def _by_lead(arrays: dict[str, Array]) -> Table:
    """A row of scores for each lead, then the pooled row."""
    observed, mean, median = arrays["observed"], arrays["mean"], arrays.get("median")
    columns = error_scores(observed, mean, median, arrays.get("persistence"))
    if "lower" in arrays:
        centre = mean if median is None else median
        columns |= interval_scores(observed, arrays["lower"], centre, arrays["upper"])
    by_row = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in by_row]


def _events(
    limit: Limit, arrays: dict[str, Array], panel: Panel, design: Design, hours: Array
) -> dict[str, Any]:
    observed, predicted = (
        judged(arrays[name], limit, panel, design.leads, hours) for name in ("observed", "mean")
    )
    about = {"limit": limit.name, "period": limit.period, "level": limit.value}
    return about | exceedance_scores(observed, predicted, limit.value)


def _chances(
    limit: Limit,
    splits: dict[str, dict[str, Array]],
    measured: Array,
    panel: Panel,
    design: Design,
    hours: dict[str, Array],
) -> dict[str, dict[str, Any]]:
    """By split, the Brier scores of a forecaster with intervals, on the periods of `_events`."""
    if design.is_estimate or "lower" not in splits["validation"]:
        return {}
    periods = {}
    for split, arrays in splits.items():
        rows = (panel.clock[1][hours[split]] == 23) | (limit.period == "hour")
        if rows.any():
            forecast = {name: array[:, rows] for name, array in arrays.items()}
            whole = Periods.of(forecast, measured, panel, design.leads, hours[split][rows], limit)
            periods[split] = whole if limit.period == "hour" else Periods(*(a[:1] for a in whole))
    if "validation" not in periods:
        return {}
    law = periods["validation"].calibration()
    return {
        split: brier_scores(own.probability(law, limit.value), own.observed, limit.value)
        for split, own in periods.items()
    }
