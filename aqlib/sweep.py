"""A sweep: a name for a set of cells in a workspace."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from filelock import FileLock, Timeout

from aqlib.errors import InputError
from aqlib.files import check_apart, replacing
from aqlib.workspace import Workspace, write_json

if TYPE_CHECKING:  # these import torch, which reading results does not need
    from aqlib.cells import Cell
    from aqlib.plan import Plan

AXES = ["station", "pollutant", "lead", "scenario", "network", "start", "fold"]


class Sweep:
    """With no name, the sweep that was started last."""

    def __init__(self, name: str | None = None, workspace: Workspace | None = None) -> None:
        self.workspace = workspace or Workspace()
        names = sweep_names(self.workspace)
        if not names or name not in (None, *names):
            there = f"there are: {', '.join(names)}" if names else "it has none yet"
            raise InputError(f"No sweep {name or ''!r} in {self.workspace.root}; {there}.")
        self.name = name or names[-1]
        self.folder = self.workspace.root / "sweeps" / self.name
        self.report = self.folder / "report.html"
        """Written at the end of every run."""
        manifest = json.loads((self.folder / "sweep.json").read_bytes())
        self.settings: dict[str, Any] = manifest["settings"]
        """As last started, in the shape of `aqlib.settings.Settings`."""
        self.identity: dict[str, Any] = manifest["identity"]
        self.simulated: bool = manifest["simulated"]
        self.title = f"{self.name} (simulated)" if self.simulated else self.name
        self.data: str = self.identity["data"]
        """The key of the panel as it was read."""

    @classmethod
    def check(cls, plan: "Plan", workspace: Workspace) -> pd.DataFrame:
        """A name may gain cells but never changes its meaning. Gives its index with the plan."""
        name, index = plan.settings.name, _index(plan.cells)
        if name not in sweep_names(workspace):
            return index
        old = cls(name, workspace)
        index = pd.concat([pd.read_parquet(old.folder / "cells.parquet"), index])
        index = index.drop_duplicates("key", ignore_index=True)
        changed = _differences(old.identity, _identity(plan))
        if changed or index.duplicated(AXES).any():
            what = ", ".join(changed[:3]) or "targets for its pooled cells, or another aqlib"
            raise InputError(
                f"The sweep {name!r} was made with different {what}; its results are untouched. "
                "Give this one another name=."
            )
        return index

    @classmethod
    def register(cls, plan: "Plan", workspace: Workspace) -> Self:
        """Store a plan under its name."""
        name, index = plan.settings.name, cls.check(plan, workspace)
        folder = workspace.root / "sweeps" / name
        with replacing(folder / "cells.parquet") as draft:
            index.to_parquet(draft, index=False, compression="zstd")
        settings = plan.settings.model_dump(mode="json")
        for source in (settings["data"], settings["weather"]):
            source["path"] = [str(Path(path).expanduser().absolute()) for path in source["path"]]
        manifest = {
            "settings": settings,
            "identity": _identity(plan),
            "simulated": workspace.panel(plan.data).simulated,
        }
        write_json(manifest, folder / "sweep.json")
        return cls(name, workspace)

    @cached_property
    def index(self) -> pd.DataFrame:
        """A row per cell: its key, role, axes and the traits of its model."""
        return pd.read_parquet(self.folder / "cells.parquet").drop(columns="cell")

    def check_output(self, path: Path) -> None:
        """Refuse to write over the files that the sweep was trained on, or into their folder."""
        for source in (self.settings["data"], self.settings["weather"]):
            check_apart(path, map(Path, source["path"]))

    def cells(self, keys: Iterable[str] | None = None) -> list["Cell"]:
        """All cells, or those with the given keys, in the order in which they run."""
        from aqlib.cells import Cell

        stored = pd.read_parquet(self.folder / "cells.parquet", columns=["key", "cell"])
        if keys is not None:
            stored = stored[stored["key"].isin(list(keys))]
        return [Cell.model_validate_json(text) for text in stored["cell"]]


def sweep_names(workspace: Workspace) -> list[str]:
    """In the order in which they were last started."""
    manifests = workspace.root.glob("sweeps/*/sweep.json")
    return [path.parent.name for path in sorted(manifests, key=lambda path: path.stat().st_mtime)]


@contextmanager
def claimed(name: str, workspace: Workspace) -> Iterator[None]:
    """Be the only process that runs a sweep. The claim ends with the process, however that ends."""
    try:
        claim = FileLock(workspace.root / "locks" / f"{name}.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"The sweep {name!r} is already running; see `aq status`.") from None
    with claim:
        yield


def _identity(plan: "Plan") -> dict[str, Any]:
    return {"data": plan.data, "algorithm": plan.cells[0].algorithm} | plan.settings.identity()


def _index(cells: Iterable["Cell"]) -> pd.DataFrame:
    rows = [
        {"key": cell.key, "role": cell.role, **dict(cell.axes), **cell.model.traits(cell.design)}
        | {"cell": cell.model_dump_json()}
        for cell in cells
    ]
    kinds = {axis: "Int64" if axis in ("lead", "start", "fold") else "str" for axis in AXES}
    return pd.DataFrame(rows).astype(kinds)


def _differences(old: object, new: object, path: str = "") -> list[str]:
    """The dotted keys at which two nested settings differ."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [] if old == new else [path.lstrip(".")]
    keys = old | new
    return [at for key in keys for at in _differences(old.get(key), new.get(key), f"{path}.{key}")]
