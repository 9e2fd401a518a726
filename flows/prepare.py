"""From a request to the cells that are left to run. Bad input stops here, before any server."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from aq_flows.config import compose_config, load_settings
from aq_tasks.workers import default_count
from aqlib.cells import ALGORITHM, Cell
from aqlib.errors import InputError
from aqlib.panel import Panel
from aqlib.plan import Plan, plan_sweep
from aqlib.progress import Estimate
from aqlib.reading import read
from aqlib.runner import Execution
from aqlib.settings import Settings
from aqlib.sweep import Sweep, claimed
from aqlib.workspace import Workspace

log = logging.getLogger("aqlib")


@dataclass(frozen=True)
class Job:
    sweep: Sweep
    cells: list[Cell]
    """Those that were asked for and are not done."""
    execution: Execution


@contextmanager
def sweep_job(overrides: Sequence[str], workspace: Workspace | None = None) -> Iterator[Job]:
    """Plan and register a sweep, which no other process can run until the block ends."""
    settings = load_settings(overrides)
    panel = _read(settings)
    workspace = workspace or Workspace(create=True)
    with claimed(settings.name, workspace):
        plan = _plan(settings, panel, workspace)
        execution = Execution(workers=settings.workers, runner=settings.runner)
        yield Job(Sweep.register(plan, workspace), _left(plan.cells, workspace), execution)


@contextmanager
def rerun_job(
    name: str | None, overrides: Sequence[str] = (), workspace: Workspace | None = None
) -> Iterator[Job]:
    """A sweep's failed and pending cells. They need only the workspace, not the data's files."""
    sweep = Sweep(name, workspace)
    execution = _execution(sweep, overrides)
    with claimed(sweep.name, sweep.workspace):
        keys = [key for key in sweep.index["key"] if not sweep.workspace.is_done(key)]
        cells = sweep.cells(keys)
        if any(cell.algorithm != ALGORITHM for cell in cells):
            raise InputError(
                f"The sweep {sweep.name!r} was begun by a version of aqlib that gives other "
                "results. Start it again under another name=."
            )
        yield Job(sweep, cells, execution)


def estimate_sweep(overrides: Sequence[str] = (), workspace: Workspace | None = None) -> Estimate:
    """What `run_sweep` would cost. Nothing is trained, and nothing is left on disk."""
    settings = load_settings(overrides)
    panel = _read(settings)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Workspace(folder, create=True)
        plan = _plan(settings, panel, scratch)
        left = plan.cells
        if workspace or Workspace.exists():
            workspace = workspace or Workspace()
            Sweep.check(plan, workspace)
            left = _left(plan.cells, workspace)
        return Estimate.of(plan.cells, left, settings.workers or default_count(), scratch)


def _read(settings: Settings) -> Panel:
    reading = read(settings.data)
    for warning in reading.warnings:
        log.warning("%s", warning)
    return reading.panel


def _plan(settings: Settings, panel: Panel, workspace: Workspace) -> Plan:
    plan = plan_sweep(settings, panel, workspace)
    for note in plan.notes:
        log.warning("Left out: %s", note)
    return plan


def _left(cells: Sequence[Cell], workspace: Workspace) -> list[Cell]:
    return [cell for cell in cells if not workspace.is_done(cell.key)]


def _execution(sweep: Sweep, overrides: Sequence[str]) -> Execution:
    """As the sweep was last started, but for what the overrides name."""
    values = {key: sweep.settings[key] for key in Execution.model_fields}
    config = compose_config(overrides) if overrides else {}
    for text in overrides:
        key, _, leaf = text.partition("=")[0].partition(".")
        if key not in values:
            raise InputError(f"Unknown setting {text}: a rerun takes only workers and runner.")
        values[key] = values[key] | {leaf: config[key][leaf]} if leaf else config[key]
    return Execution.checked(values)
