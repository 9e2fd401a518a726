"""MLflow as a mirror of a sweep's cell records: one live run for each, and a summary run.

The records are the truth. Nothing here can fail a sweep, and whatever an outage or a crash
left out or half done is put right by the next `catch_up`.
"""

import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from mlflow import MlflowClient
from mlflow.entities import Run

from aq_tasks import run_contents as contents
from aq_tasks.servers import mlflow_url
from aq_tasks.tracking import experiment_id, use_workspace
from aq_tasks.workers import one_line
from aqlib.cells import Cell
from aqlib.schema import content_key
from aqlib.summary import Summary
from aqlib.sweep import Sweep
from aqlib.tables import write_table

PAUSE = 30.0
"""Seconds for which MLflow is left alone after it failed."""


class _Live(NamedTuple):
    run_id: str
    shows: str
    """The state of the record that the run mirrors."""
    best: bool = False


class Mirror:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.error: str | None = None
        """Why the mirror is behind, if it is."""
        self.summary_run: str | None = None
        self._experiment: str | None = None
        self._live: dict[str, _Live] | None = None
        self._failed_at = -PAUSE
        self._client: MlflowClient

    def url(self, artifact: str | None = None) -> str:
        """The table of the sweep's runs, or an artifact of its summary run."""
        root = mlflow_url(self.sweep.workspace)
        if self._experiment is None:
            return root
        page = f"runs/{self.summary_run}/artifacts/{artifact}" if artifact else "runs"
        return f"{root}/#/experiments/{self._experiment}/{page}?workflowType=machine_learning"

    def shows(self, state: str) -> bool:
        """Whether the summary run, which is written last, was made from the sweep in `state`."""
        with self._guarded():
            for run in self._summaries():
                if run.data.tags.get("shows") == state:
                    self.summary_run = run.info.run_id
                    return True
        return False

    def add(self, cell: Cell) -> None:
        """Mirror a cell that has just ended."""
        if time.monotonic() - self._failed_at > PAUSE:
            with self._guarded():
                self._mirror(cell)

    def catch_up(self, skip: Collection[str] = ()) -> None:
        """Mirror each record that lacks its run, except those of cells about to run."""
        with self._guarded():
            live, record = self._runs(), self.sweep.workspace.record
            behind = [
                key
                for key in self.sweep.index["key"]
                if key not in skip
                and contents.shown(record(key)) != (live[key].shows if key in live else "pending")
            ]
            for cell in self.sweep.cells(behind):
                self._mirror(cell)
            self.error = None

    def finish(self, summary: Summary, state: str, report: Path | None) -> None:
        """Catch up, tag the winners and replace the summary run."""
        self.catch_up()
        if self.error:
            return
        with self._guarded():
            winners = set(summary.table.loc[summary.table["best"], "key"])
            for key, run in self._runs().items():
                if run.best != (key in winners):
                    self._client.set_tag(run.run_id, "best", str(key in winners).lower())
            for old in self._summaries():
                self._client.delete_run(old.info.run_id)
            self._summarise(summary, state, report)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # MLflow passes on those of its many back ends
            self.error = one_line(error)
            self._experiment, self._live, self._failed_at = None, None, time.monotonic()

    def _connect(self) -> str:
        if self._experiment is None:
            sweep = self.sweep
            self._client = use_workspace(sweep.workspace)
            about = content_key(sweep.identity)
            self._experiment = experiment_id(self._client, sweep.workspace, sweep.title, about)
        return self._experiment

    def _runs(self) -> dict[str, _Live]:
        """The live run of each cell. Those that are unfinished or second are deleted."""
        if self._live is None:
            live, surplus = {}, []
            for run in self._search("tags.key LIKE '%'"):
                tags, run_id = run.data.tags, run.info.run_id
                if run.info.status == "RUNNING" or tags["key"] in live:
                    surplus.append(run_id)
                else:
                    live[tags["key"]] = _Live(run_id, tags["shows"], tags.get("best") == "true")
            for run_id in surplus:
                self._client.delete_run(run_id)
            self._live = live
        return self._live

    def _summaries(self) -> list[Run]:
        return list(self._search("tags.role = 'summary'"))

    def _search(self, condition: str) -> Iterator[Run]:
        experiment, token = self._connect(), None
        while True:
            page = self._client.search_runs([experiment], condition, page_token=token)
            yield from page
            if not (token := page.token):
                return

    def _mirror(self, cell: Cell) -> None:
        live, client, workspace = self._runs(), self._client, self.sweep.workspace
        record = workspace.record(cell.key)
        if old := live.pop(cell.key, None):
            client.delete_run(old.run_id)
        if record["state"] == "pending":
            return
        end = int(time.time() * 1000)
        start = end - int(record.get("seconds", 0) * 1000)
        tags = contents.tags(self.sweep, cell, record)
        run_id = client.create_run(self._connect(), start, tags, str(cell.axes)).info.run_id
        if done := record["state"] == "done":
            for name in ("weights.safetensors", "leads.parquet"):
                client.log_artifact(run_id, workspace.cell_folder(cell.key) / name)
        else:
            client.log_text(run_id, record["traceback"], "traceback.txt")
        metrics = contents.metrics(self.sweep, cell, record, end) if done else []
        client.log_batch(run_id, metrics, contents.params(self.sweep, cell))
        client.set_terminated(run_id, "FINISHED" if done else "FAILED", end)
        live[cell.key] = _Live(run_id, tags["shows"])

    def _summarise(self, summary: Summary, state: str, report: Path | None) -> None:
        client, tags = self._client, contents.summary_tags(summary)
        run_id = client.create_run(self._connect(), tags=tags, run_name="summary").info.run_id
        client.log_inputs(run_id, [contents.dataset(self.sweep)])
        client.log_batch(run_id, contents.summary_metrics(summary, int(time.time() * 1000)))
        client.log_dict(run_id, self.sweep.settings, "settings.yaml")
        with tempfile.TemporaryDirectory() as folder:
            write_table(summary.table, Path(folder, "results.csv"))
            write_table(summary.leaderboard(), Path(folder, "leaderboard.csv"))
            client.log_artifacts(run_id, folder)
        if report:
            client.log_artifact(run_id, report)
        client.set_terminated(run_id)
        client.set_tag(run_id, "shows", state)
        self.summary_run = run_id
