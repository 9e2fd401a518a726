"""What follows the last cell: the report and MLflow's summary, unless they are up to date."""

import logging

from aq_tasks.mirror import Mirror
from aq_tasks.run_contents import shown
from aqlib import __version__
from aqlib.schema import content_key
from aqlib.summary import Summary
from aqlib.sweep import Sweep

log = logging.getLogger("aqlib")


def publish(sweep: Sweep, mirror: Mirror) -> Summary:
    """Neither step can fail the sweep. The next run makes up for one that went wrong."""
    summary = Summary.of(sweep)
    states = [shown(sweep.workspace.record(key)) for key in sweep.index["key"]]
    state = content_key(sweep.index["key"].tolist(), states, __version__)
    reported = _report(sweep, state)
    state = content_key(state, reported)
    if not mirror.shows(state):
        mirror.finish(summary, state, sweep.report if reported else None)
    if mirror.error:
        log.warning("MLflow is behind, until the next `aq rerun`. %s", mirror.error)
    return summary


def _report(sweep: Sweep, state: str) -> bool:
    return False
