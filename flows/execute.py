"""The body of every sweep's flow: fan the cells out, mirror them, and publish the result."""

import logging
from collections.abc import Callable
from typing import Any

from prefect import State
from prefect.states import Completed, Failed

from aq_flows.prepare import Job
from aq_flows.publish import publish
from aq_tasks.cells import run_cells
from aq_tasks.mirror import Mirror
from aq_tasks.run_page import RunPage
from aq_tasks.workers import LocalWorkers, Workers, default_count
from aqlib.progress import Progress, head_count
from aqlib.summary import Summary

log = logging.getLogger("aqlib")


def execute(job: Job, watch: Callable[[Progress], None] | None = None) -> Summary:
    """Run a job inside a flow. `watch` is called whenever a cell ends."""
    sweep, page, mirror = job.sweep, RunPage(), Mirror(job.sweep)
    page.take_over(sweep)
    if job.cells:
        log.info("Running %s of %s.", head_count(job.cells), sweep.title)
        progress = Progress(job.cells, sweep.workspace)
        page.progress(progress)
        with run_cells(job.cells, _workers(job), sweep.workspace) as ended:
            mirror.catch_up(skip={cell.key for cell in job.cells})
            page.link("mlflow", "Compare the runs in MLflow", mirror.url())
            for cell in ended:
                progress.advance(cell, failed=not sweep.workspace.is_done(cell.key))
                page.progress(progress)
                if watch:
                    watch(progress)
                mirror.add(cell)
    summary = publish(sweep, mirror)
    if mirror.summary_run and sweep.report.exists():
        page.link("report", "Read the report", mirror.url(sweep.report.name))
    page.summary(summary)
    page.wait_for_tasks(len(job.cells))
    return summary


def final_state(summary: Summary) -> State[Any]:
    """A sweep with a failed cell has failed."""
    message = "; ".join(summary.lines()[:2])
    return Failed(message=message) if len(summary.failures()) else Completed(message=message)


def _workers(job: Job) -> Workers:
    runner, count = job.execution.runner, job.execution.workers
    if runner.kind == "dask":
        from aq_tasks.dask_workers import DaskWorkers

        return DaskWorkers(job.sweep, runner, count)
    return LocalWorkers(job.sweep.workspace.root, count or default_count(), runner.time_limit)
