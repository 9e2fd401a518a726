"""What a flow run's page shows in Prefect: progress, links, the leaderboard and the failures."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

import httpx
import pandas as pd
from prefect import get_client, get_run_logger
from prefect.artifacts import (
    create_link_artifact,
    create_markdown_artifact,
    create_progress_artifact,
    update_progress_artifact,
)
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import StateType
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings
from prefect.states import Crashed

from aqlib.progress import Progress
from aqlib.summary import Summary, as_cell
from aqlib.sweep import Sweep

REFRESH = 30.0
"""Seconds between updates of the progress bar."""
MOST_ROWS = 200


class RunPage:
    """An outage of the server costs the page an update, and the sweep nothing."""

    def __init__(self) -> None:
        self._bar: UUID | None = None
        self._updated = -REFRESH
        self._began = pd.Timestamp.now("UTC")

    def take_over(self, sweep: Sweep) -> None:
        """A run that was killed could not say so. The next to hold the sweep says it."""
        note = sweep.folder / "flow_run"
        unknown = suppress(FileNotFoundError, ValueError, ObjectNotFound)
        with _if_reachable(), unknown, get_client(sync_client=True) as client:
            last = client.read_flow_run(UUID(note.read_text()))
            if str(last.id) != flow_run.id and last.state_type == StateType.RUNNING:
                client.set_flow_run_state(last.id, Crashed(message="Killed."), force=True)
        note.write_text(str(flow_run.id))

    def progress(self, progress: Progress) -> None:
        if time.monotonic() - self._updated < REFRESH and progress.ended < progress.total:
            return
        self._updated = time.monotonic()
        with _if_reachable():
            if self._bar is None:
                self._bar = create_progress_artifact(0.0, "progress")  # type: ignore[assignment]
            update_progress_artifact(self._bar, 100 * progress.share, str(progress))  # type: ignore[arg-type]

    def link(self, key: str, text: str, url: str) -> None:
        with _if_reachable():
            create_link_artifact(url, text, key, text)

    def summary(self, summary: Summary) -> None:
        for line in summary.lines():
            get_run_logger().info("%s", line)
        head = "\n\n".join(map(_plain, summary.lines()))
        with _if_reachable():
            if len(failures := summary.failures()):
                text = f"## Failed cells\n\n{_markdown(failures)}"
                create_markdown_artifact(text, "failed-cells", "Failed cells and their causes")
            text = (
                f"## {_plain(summary.sweep.title)}\n\n{head}\n\n### {summary.leaderboard_title()}"
            )
            text += f"\n\n{_markdown(_narrow(summary.leaderboard()))}"
            create_markdown_artifact(text, "leaderboard", "The best networks and the baselines")

    def wait_for_tasks(self, count: int, patience: float = 20.0) -> None:
        """The server records task runs with a delay, and loses the rest if it is stopped first."""
        ended = {"state": {"type": {"any_": ["COMPLETED", "FAILED"]}}}
        query = {
            "flow_runs": FlowRunFilter(id={"any_": [flow_run.id]}),
            "task_runs": TaskRunFilter(**ended, start_time={"after_": self._began}),
        }
        body = {name: part.model_dump(mode="json") for name, part in query.items()}
        seen, changed = 0, time.monotonic()
        with _if_reachable(), get_client(sync_client=True) as client:
            while seen < count and time.monotonic() - changed < patience:
                time.sleep(0.5)
                if (now := client.request("POST", "/task_runs/count", json=body).json()) != seen:
                    seen, changed = now, time.monotonic()


@contextmanager
def _if_reachable() -> Iterator[None]:
    try:
        with temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}):  # five would take a minute
            yield
    except httpx.HTTPError as error:
        get_run_logger().warning("The run's page was not updated: %s", error)


def _narrow(board: pd.DataFrame) -> pd.DataFrame:
    """The page has room for about eight columns."""
    if "scenario" in board:
        board = board.assign(network=board["network"] + " " + board["scenario"].fillna(""))
    return board.drop(columns=["scenario", "r"], errors="ignore")


def _markdown(table: pd.DataFrame) -> str:
    if table.empty:
        return "None yet."
    rows = [table.columns, *table.head(MOST_ROWS).itertuples(index=False)]
    head, *body = ("| " + " | ".join(map(_plain, row)) + " |" for row in rows)
    more = [f"\nAnd {len(table) - MOST_ROWS} more."] if len(table) > MOST_ROWS else []
    return "\n".join([head, "|---" * table.shape[1] + "|", *body, *more])


def _plain(value: object) -> str:
    """A value as Markdown that shows it and does nothing else."""
    return re.sub(r"([\\`*_\[\]<>|&~#!])", r"\\\1", as_cell(value))
