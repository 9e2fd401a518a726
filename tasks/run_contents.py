"""What a cell's run and a sweep's summary run hold in MLflow."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Any

from mlflow.entities import Dataset, DatasetInput, Metric, Param

from aqlib import __version__
from aqlib.cells import Cell
from aqlib.schema import content_key
from aqlib.summary import Summary, caveats, is_random
from aqlib.sweep import Sweep
from aqlib.workspace import Record

SCORES = ("mae", "mb", "rmse", "r", "r2", "ia", "fb", "tpr", "fpr", "far", "si", "skill")
CURVE_POINTS = 25
"""Longer curves are thinned to about this many; each point costs as much as a score."""


def shown(record: Record) -> str:
    """Changes when a run must be replaced. A cell's key already decides all of a finished one."""
    return content_key(record) if record["state"] == "failed" else record["state"]


def tags(sweep: Sweep, cell: Cell, record: Record) -> dict[str, str]:
    own = {"key": cell.key, "role": cell.role, "shows": shown(record)}
    facts = {name: record[name] for name in ("version", "stop_reason", "cause") if record.get(name)}
    return own | facts | _labels(sweep)


def params(sweep: Sweep, cell: Cell) -> list[Param]:
    """The axes, then all else that decided the result."""
    settings = sweep.settings
    values = dict(cell.axes) | {
        "study": settings["study"]["name"],
        "protocol": settings["protocol"]["name"],
        "gaps": settings["gaps"]["method"],
        "data": sweep.data,
        "algorithm": cell.algorithm,
        "seed": cell.seed,
        "history": cell.design.history,
        "inputs": ", ".join(dict.fromkeys(series.variable for series in cell.design.inputs)),
        "model": cell.model.model_dump(mode="json"),
    }
    return [Param(name, str(value)) for name, value in _flat(values) if value not in (None, "")]


def metrics(sweep: Sweep, cell: Cell, record: Record, now: int) -> list[Metric]:
    """A cell with several targets shows each pollutant's mean over its stations."""
    wanted = {"train": ("rmse", "r"), "validation": SCORES, "test": SCORES}
    wanted["all"] = SCORES if is_random(sweep) else ()
    scores = defaultdict(list)
    for row in record["scores"]:
        suffix = "" if cell.axes.pollutant else f"/{row['pollutant']}"
        for name in wanted[row["split"]]:
            if row.get(name) is not None:
                scores[f"{row['split']}_{name}{suffix}"].append(row[name])
    points = [(name, fmean(values), 0) for name, values in scores.items()]
    points += [(name, record[name], 0) for name in ("epochs", "seconds")]
    if record["epochs"] is not None:
        for name, curve in sweep.workspace.table(cell.key, "curves").to_pydict().items():
            stride = math.ceil(len(curve) / CURVE_POINTS) or 1
            last = len(curve) - 1
            points += [
                (name, v, at) for at, v in enumerate(curve) if at % stride == 0 or at == last
            ]
    return [
        Metric(name, value, now, step)
        for name, value, step in points
        if value is not None and math.isfinite(value)
    ]


def summary_tags(summary: Summary) -> dict[str, str]:
    note = "\n\n".join(summary.lines())
    own = {"role": "summary", "version": __version__, "mlflow.note.content": note}
    return own | _labels(summary.sweep)


def summary_metrics(summary: Summary, now: int) -> list[Metric]:
    counts = {f"cells_{state}": count for state, count in summary.counts().items()}
    counts["cells_collapsed"] = summary.collapsed()
    return [Metric(name, count, now, 0) for name, count in counts.items()]


def dataset(sweep: Sweep) -> DatasetInput:
    panel = sweep.workspace.panel(sweep.data)
    profile = {
        "first_hour": panel.times[0].isoformat(),
        "hours": len(panel.times),
        "stations": panel.stations,
        "variables": panel.variables,
    }
    name = "simulated city" if sweep.simulated else f"{sweep.name} panel"
    source = json.dumps({"uri": f"panels/{sweep.data}.parquet"})
    return DatasetInput(Dataset(name, sweep.data, "local", source, profile=json.dumps(profile)))


def _labels(sweep: Sweep) -> dict[str, str]:
    return {"caveat": " ".join(labels)} if (labels := caveats(sweep)) else {}


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
