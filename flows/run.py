"""`aq sweep`, `aq demo` and `aq rerun` as Python functions."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from typing import Any

from aq_flows.prepare import Job, estimate_sweep, rerun_job, sweep_job
from aq_tasks.servers import prefect_server
from aq_tasks.workers import one_line
from aqlib.progress import Progress
from aqlib.summary import Summary
from aqlib.workspace import Workspace

__all__ = ["DEMO", "estimate_sweep", "rerun_sweep", "run_sweep"]

DEMO = (
    "name=demo",
    "data=demo",
    "data.simulated_days=730",  # so that the test period's season has been seen
    "grid.stations=[Sim-Centre]",
    "grid.pollutants=[PM2.5,O3]",
    "grid.scenarios=[S2,S8]",
)

Watch = Callable[[Progress], None]
log = logging.getLogger("aqlib")


def run_sweep(
    overrides: Sequence[str] = (), workspace: Workspace | None = None, watch: Watch | None = None
) -> Summary:
    """Run or resume the sweep that the overrides describe, as they are typed after `aq sweep`.

    Bad settings or data raise `InputError`. Failed cells do not raise: see `Summary.failures`.
    """
    with sweep_job(overrides, workspace) as job:
        return _run(job, "sweep", overrides, watch)


def rerun_sweep(
    name: str | None = None,
    overrides: Sequence[str] = (),
    workspace: Workspace | None = None,
    watch: Watch | None = None,
) -> Summary:
    """Run a sweep's failed and pending cells. The overrides may set `workers` and `runner`."""
    with rerun_job(name, overrides, workspace) as job:
        return _run(job, "rerun", overrides, watch)


def _run(job: Job, flow_name: str, overrides: Sequence[str], watch: Watch | None) -> Summary:
    if not job.cells:  # no flow, and so no server
        from aq_flows.publish import publish
        from aq_tasks.mirror import Mirror

        return publish(job.sweep, Mirror(job.sweep))

    if job.execution.runner.kind == "dask":
        from aq_tasks.dask_workers import check_cluster

        check_cluster(job.execution.runner)

    # Kept apart from the flow's state, which is lost if the server is down at the end.
    ending: Future[Summary] = Future()
    with ExitStack() as to_the_end, prefect_server(job.sweep.workspace) as url:
        to_the_end.enter_context(_quiet_console())
        import httpx
        from prefect import flow

        from aq_flows.execute import execute, final_state

        @flow(name=flow_name, flow_run_name=lambda: job.sweep.title)
        def run(overrides: list[str]) -> Any:
            try:
                ending.set_result(execute(job, watch))
            except Exception as error:
                ending.set_exception(error)
            return final_state(ending.result())

        log.info("Prefect: %s", url)
        try:
            state = run(list(overrides), return_state=True)
        except KeyboardInterrupt:
            log.warning("Stopped. The finished cells are kept, and `aq rerun` does the rest.")
            raise
        except httpx.HTTPError as error:
            state = one_line(error)
            log.warning("Prefect could not record the run.")
    if not ending.done():
        raise OSError(f"Prefect at {url} did not run the sweep. {state}")
    return ending.result()


@contextmanager
def _quiet_console() -> Iterator[None]:
    """Prefect's log still goes to its UI. The terminal has the progress and the summary."""
    handlers = logging.root.handlers + logging.getLogger("prefect._internal").handlers
    consoles = [handler for handler in handlers if handler.name in ("console", "debug")]
    levels = [handler.level for handler in consoles]
    for handler in consoles:
        handler.setLevel(logging.CRITICAL)
    complaining, logging.raiseExceptions = logging.raiseExceptions, False
    try:
        yield
    finally:
        logging.raiseExceptions = complaining
        for handler, level in zip(consoles, levels, strict=True):
            handler.setLevel(level)
