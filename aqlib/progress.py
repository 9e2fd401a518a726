"""What a sweep will cost, and how far it has come."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from aqlib.summary import counted
from aqlib.workspace import Workspace

if TYPE_CHECKING:  # these import torch
    from aqlib.cells import Cell
    from aqlib.models.base import Footprint

# What a cell takes beside its fit and its weights: scores, tables, and rows in two databases.
SECONDS_A_CELL = 0.08
BYTES_A_CELL = 120_000


def footprints(cells: Sequence["Cell"], workspace: Workspace) -> dict[str, "Footprint"]:
    """Each cell's guess at its own cost, by its key."""
    rows = cache(lambda key: len(workspace.rows(key)["train"]))
    return {cell.key: cell.model.footprint(cell.design, rows(cell.rows)) for cell in cells}


def head_count(cells: Sequence["Cell"]) -> str:
    networks = sum(cell.role == "network" for cell in cells)
    return f"{counted(networks, 'cell')} and {counted(len(cells) - networks, 'baseline')}"


@dataclass(frozen=True)
class Estimate:
    """A rough guess, made without training anything."""

    cells: Sequence["Cell"]
    left: Sequence["Cell"]
    """The cells that the workspace does not hold yet."""
    workers: int
    seconds: float
    disk: int
    """In bytes."""

    @classmethod
    def of(
        cls, cells: Sequence["Cell"], left: Sequence["Cell"], workers: int, workspace: Workspace
    ) -> "Estimate":
        costs = footprints(left, workspace).values()
        seconds = [cost.seconds + SECONDS_A_CELL for cost in costs]
        # Weights take four bytes each, in the cell's folder and again in MLflow.
        disk = sum(8 * cost.weights + BYTES_A_CELL for cost in costs)
        return cls(cells, left, workers, max([sum(seconds) / workers, *seconds]), disk)

    def __str__(self) -> str:
        done = len(self.cells) - len(self.left)
        rest = f", of which {head_count(self.left)} are left" if done else ""
        return (
            f"{head_count(self.cells)}{rest}: about {duration(self.seconds)} on "
            f"{counted(self.workers, 'worker')}, and {self.disk / 1e6:,.0f} MB of disk."
        )


class Progress:
    """Cells count by their expected cost, so the time left holds when cheap ones come first."""

    def __init__(self, cells: Sequence["Cell"], workspace: Workspace) -> None:
        costs = footprints(cells, workspace)
        self._costs = {key: cost.seconds + SECONDS_A_CELL for key, cost in costs.items()}
        self._whole = sum(self._costs.values())
        self._began, self._head_start = time.monotonic(), 0.0
        self.total, self.ended, self.failed, self.share = len(cells), 0, 0, 0.0
        self._networks = [0, sum(cell.role == "network" for cell in cells)]

    def advance(self, cell: "Cell", failed: bool) -> None:
        self.ended += 1
        self.failed += failed
        self._networks[0] += cell.role == "network"
        last = self.ended == self.total
        self.share = 1.0 if last else self.share + self._costs[cell.key] / self._whole
        if self.ended == 1:  # the time until now went on starting the workers
            self._began, self._head_start = time.monotonic(), self.share

    def __str__(self) -> str:
        ended, total = self._networks
        parts = [f"{ended}/{total} cells", f"{self.ended - ended}/{self.total - total} baselines"]
        if self.failed:
            parts.append(f"{self.failed} failed")
        if ended and self._head_start < self.share < 1:
            pace = (time.monotonic() - self._began) / (self.share - self._head_start)
            parts.append(f"{duration(pace * (1 - self.share))} left")
        return ", ".join(parts)


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
