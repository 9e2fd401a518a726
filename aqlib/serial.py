"""A sweep in the calling process, for notebooks: no servers, no workers, the same results."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from threadpoolctl import threadpool_limits

from aqlib.engine import run_cell
from aqlib.panel import Panel
from aqlib.plan import plan_sweep
from aqlib.settings import Settings
from aqlib.sweep import Sweep
from aqlib.workspace import Workspace


@contextmanager
def _one_thread() -> Iterator[None]:
    """As in a worker. Fits alternate between torch and NumPy, whose idle threads spin and fight."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        torch.set_num_threads(threads)


@_one_thread()
def run_here(settings: Settings, panel: Panel, workspace: Workspace) -> Sweep:
    """Run the unfinished cells one after another. A cell that fails raises."""
    plan = plan_sweep(settings, panel, workspace)
    sweep = Sweep.register(plan, workspace)
    for cell in plan.cells:
        if workspace.record(cell.key)["state"] != "done":
            outcome = run_cell(cell, workspace.panel(cell.panel), workspace.rows(cell.rows))
            workspace.save_outcome(cell, outcome)
    return sweep
