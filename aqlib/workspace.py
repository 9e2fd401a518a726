"""The workspace: intermediates and cell records on disk, named by their content."""

import json
import math
import os
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors.numpy import load_file, save

from aqlib import __version__
from aqlib.errors import InputError
from aqlib.files import replacing
from aqlib.panel import Panel
from aqlib.rows import Rows
from aqlib.schema import Weights

if TYPE_CHECKING:  # these import torch, which reading results does not need
    from aqlib.cells import Cell
    from aqlib.engine import Outcome

FORMAT = 1
Record = dict[str, Any]

_load_panel = lru_cache(maxsize=2)(Panel.load)
_load_rows = lru_cache(maxsize=8)(Rows.load)


class Workspace:
    """The folder `$AQ_HOME`, by default ./aq-workspace. It holds no absolute path."""

    def __init__(self, root: Path | str | None = None, *, create: bool = False) -> None:
        self.root = _located(root)
        marker = self.root / "workspace.json"
        if not marker.exists():
            if not create:
                raise InputError(f"No workspace at {self.root}: run `aq sweep`, or set AQ_HOME.")
            write_json({"format": FORMAT}, marker)
        if (found := json.loads(marker.read_bytes())["format"]) > FORMAT:
            raise InputError(
                f"The workspace {self.root} has format {found}, and this aqlib reads up to "
                f"{FORMAT}: upgrade aqlib."
            )

    @staticmethod
    def exists(root: Path | str | None = None) -> bool:
        return (_located(root) / "workspace.json").exists()

    def panel_path(self, key: str) -> Path:
        return self.root / "panels" / f"{key}.parquet"

    def has_panel(self, key: str) -> bool:
        return self.panel_path(key).exists()

    def save_panel(self, key: str, panel: Panel) -> None:
        if not self.has_panel(key):
            panel.save(self.panel_path(key))

    def panel(self, key: str) -> Panel:
        return _load_panel(self.panel_path(key))

    def save_filler(self, key: str, weights: Weights) -> None:
        """Keep what the filler behind the panel `key` learned, for exported models."""
        with replacing(self.panel_path(key).with_suffix(".safetensors")) as draft:
            draft.write_bytes(save(weights))

    def filler(self, key: str) -> Weights:
        path = self.panel_path(key).with_suffix(".safetensors")
        return load_file(path) if path.exists() else {}

    def rows_path(self, key: str) -> Path:
        return self.root / "rows" / f"{key}.parquet"

    def save_rows(self, rows: Rows) -> None:
        if not (path := self.rows_path(rows.key)).exists():
            rows.save(path)

    def rows(self, key: str) -> Rows:
        return _load_rows(self.rows_path(key))

    def cell_folder(self, key: str) -> Path:
        return self.root / "cells" / key

    def save_outcome(self, cell: "Cell", outcome: "Outcome") -> None:
        """The record goes last and lists the other files, so it vouches for all of them."""
        folder, fit = self.cell_folder(cell.key), outcome.fit
        with replacing(folder / "weights.safetensors") as draft:
            draft.write_bytes(save(fit.weights))
        tables = {
            "leads": pa.Table.from_pylist(outcome.leads),
            "exceedances": pa.Table.from_pandas(pd.DataFrame(outcome.exceedances)),
            "curves": pa.table(fit.curves),
        }
        for name, table in tables.items():
            with replacing(folder / f"{name}.parquet") as draft:
                pq.write_table(table, draft, compression="zstd", store_schema=False)
        files = ["weights.safetensors", *(f"{name}.parquet" for name in tables)]
        record = {
            "state": "done",
            "version": __version__,
            "epochs": fit.epochs,
            "stop_reason": fit.stop_reason,
            "seconds": outcome.seconds,
            "scores": [
                {k: v for k, v in row.items() if not (isinstance(v, float) and math.isnan(v))}
                for row in outcome.scores
            ],
            "files": {name: (folder / name).stat().st_size for name in files},
        }
        write_json(record, folder / "record.json")

    def save_failure(self, cell: "Cell", cause: str, traceback: str = "") -> None:
        record = {"state": "failed", "cause": cause, "traceback": traceback, "files": {}}
        write_json(record, self.cell_folder(cell.key) / "record.json")

    def record(self, key: str) -> Record:
        """A cell's state and pooled scores. A cell with a damaged file counts as pending."""
        folder = self.cell_folder(key)
        try:
            record: Record = json.loads((folder / "record.json").read_bytes())
            if all((folder / f).stat().st_size == size for f, size in record["files"].items()):
                return record
        except (FileNotFoundError, ValueError):
            pass
        return {"state": "pending"}

    def is_done(self, key: str) -> bool:
        return self.record(key)["state"] == "done"

    def weights(self, key: str) -> Weights:
        return load_file(self.cell_folder(key) / "weights.safetensors")

    def table(self, key: str, name: str) -> pa.Table:
        """A finished cell's `leads`, `exceedances` or `curves`."""
        return pq.ParquetFile(self.cell_folder(key) / f"{name}.parquet").read(use_threads=False)


def _located(root: Path | str | None) -> Path:
    return Path(root or os.environ.get("AQ_HOME") or "aq-workspace").expanduser().absolute()


def write_json(value: object, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")
