"""The Prefect task behind each cell, and the fan-out over a sweep."""

import errno
import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Future, as_completed
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from prefect import State, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Cancelled, Failed
from prefect.task_runners import ThreadPoolTaskRunner

from aq_tasks.workers import CellError, Workers
from aqlib.cells import Cell
from aqlib.workspace import Workspace

DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


@task(name="cell", task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False)
def cell_task(name: str, fit: partial[None]) -> State[Any] | None:
    """Fit, score and store one cell. It hides in `fit`, or Prefect would search through it."""
    try:
        return fit()
    except CellError as error:
        return Failed(message=error.cause)
    except CancelledError:
        return Cancelled(message="The sweep was stopped.")


# Told apart by name and key: a tag would cost each task two calls to the server.
baseline_task = cell_task.with_options(name="baseline", task_run_name="{name} (baseline)")
cell_task.task_key, baseline_task.task_key = "cell", "baseline"


@contextmanager
def run_cells(
    cells: Sequence[Cell], workers: Workers, workspace: Workspace
) -> Iterator[Iterator[Cell]]:
    """Start the cells, and give each back once it has a record. Leaving stops the workers."""
    logging.getLogger("prefect.task_runs").setLevel(logging.WARNING)
    faults: list[Exception] = []
    futures: dict[Future[Any], Cell] = {}

    def ended() -> Iterator[Cell]:
        for future in as_completed(futures):
            if faults:
                raise faults[0]
            future.result()
            yield futures[future]

    with ThreadPoolTaskRunner[Any](max_workers=workers.count) as runner, closing(workers):
        try:
            for cell in cells:
                fit = partial(_fit, cell, workers, workspace, faults)
                kind = cell_task if cell.role == "network" else baseline_task
                submitted = runner.submit(kind, {"name": str(cell.axes), "fit": fit})
                futures[submitted.wrapped_future] = cell
            yield ended()
        finally:
            for future in futures:
                future.cancel()


def _fit(cell: Cell, workers: Workers, workspace: Workspace, faults: list[Exception]) -> None:
    """A fault that is not the cell's own, like a full disk, ends the sweep and blames no cell."""
    if faults:
        raise CancelledError
    if workspace.is_done(cell.key):  # by another sweep that shares it
        return
    try:
        try:
            _store(cell, workers, workspace)
        except CellError as error:
            workspace.save_failure(cell, error.cause, error.trace)
            raise
    except (CellError, CancelledError):
        raise
    except Exception as fault:
        faults.append(fault)
        raise


def _store(cell: Cell, workers: Workers, workspace: Workspace) -> None:
    outcome = workers.run(cell)
    try:
        workspace.save_outcome(cell, outcome)
    except Exception as error:
        if getattr(error, "errno", None) in DISK_FULL:
            raise
        raise CellError.of(error) from None
