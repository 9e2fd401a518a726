"""What follows the last cell: the report and MLflow's summary, unless they are up to date."""

import logging

from aq_tasks.mirror import Mirror
from aq_tasks.run_contents import shown
from aq_tasks.workers import one_line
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
    """Whether the sweep has a report of its present state."""
    stamp = sweep.report.with_suffix(".state")
    if sweep.report.exists() and stamp.exists() and stamp.read_text() == state:
        return True
    try:
        from aqlib.report import write_report

        sweep.report.unlink(missing_ok=True)  # an old one would pass for the new
        write_report(sweep, sweep.report)
        stamp.write_text(state)
    except Exception as error:
        log.warning("The results are safe, but there is no report. %s", one_line(error))
        return False
    return True
