"""A sweep's predictions, recomputed from its weights: storing them would take gigabytes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from aqlib.cells import Cell
from aqlib.errors import InputError
from aqlib.grid import check_names
from aqlib.models.base import predict
from aqlib.results import results
from aqlib.rows import SPLITS
from aqlib.settings import Grid
from aqlib.sweep import AXES, Sweep
from aqlib.workspace import Workspace

MOST_ROWS = 50_000_000
LABELS = [*(axis for axis in AXES if axis != "lead"), "split"]


def predictions(
    sweep: Sweep, grid: Grid | None = None, *, splits: tuple[str, ...] = SPLITS, best: bool = False
) -> pd.DataFrame:
    """A row per finished cell, target, issue hour and lead.

    `predicted` is the mean; `median`, `lower` and `upper` follow where a model has them.
    `observed` is empty where there was nothing to score.
    """
    table = results(sweep, best=best)
    for axis, asked in grid or Grid():
        if asked is not None:
            column = table[axis.removesuffix("s")].astype("str")
            chosen = check_names(axis, asked, column.dropna().unique().tolist())
            table = table[column.isin(chosen) | (column.isna() & (axis == "scenarios"))]
    table = table[table["split"].isin(splits)]
    if table.empty:
        raise InputError(f"The sweep {sweep.name!r} has no such finished cell.")
    if (count := table["n"].sum()) > MOST_ROWS:
        raise InputError(
            f"That is {count:,} predictions, and the limit is {MOST_ROWS:,}: narrow them with "
            "--best, --split, grid.stations=, grid.pollutants=, grid.scenarios= or grid.networks=."
        )
    wanted = set(zip(table["station"], table["pollutant"], strict=True))
    labels = {name: sorted(table[name].dropna().unique()) for name in LABELS}
    frames = [
        frame.astype({name: pd.CategoricalDtype(labels[name]) for name in LABELS})
        for cell in sweep.cells(table["key"])
        for frame in _frames(cell, sweep.workspace, splits, wanted)
    ]
    rows = pd.concat(frames, ignore_index=True)
    return rows.assign(data="simulated") if sweep.simulated else rows


def _frames(
    cell: Cell, workspace: Workspace, splits: tuple[str, ...], wanted: set[tuple[str, str]]
) -> Iterator[pd.DataFrame]:
    panel, design = workspace.panel(cell.panel), cell.design
    for split in splits:
        hours = workspace.rows(cell.rows)[split]
        arrays = predict(cell.model, workspace.weights(cell.key), panel, design, hours).arrays()
        observed = design.observed(panel, hours, measured_only=cell.measured_only)
        arrays = {"predicted": arrays.pop("mean"), "observed": observed} | arrays
        issue, lead = hours.repeat(len(design.leads)), np.tile(design.leads, len(hours))
        for place, (station, pollutant, _) in enumerate(design.targets):
            if (station, pollutant) in wanted:
                axes = dict(cell.axes, station=station, pollutant=pollutant, split=split)
                yield pd.DataFrame(
                    {name: pd.Categorical([axes[name]]).repeat(len(issue)) for name in LABELS}
                    | {"issue_time": panel.times[issue], "valid_time": panel.times[issue + lead]}
                    | {"lead": lead}
                    | {name: array[place].T.ravel() for name, array in arrays.items()}
                )
