"""Cells on a Dask cluster that shares no disk with the workspace.

Each Dask worker runs its cells as this machine would, in processes that can be stopped, from a
scratch workspace of its own. Plugins carry each file there once, also to workers that join later.
"""

import shutil
import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from aq_tasks.workers import CellError, LocalWorkers, one_line
from aqlib.errors import InputError
from aqlib.files import replacing
from aqlib.runner import Runner
from aqlib.schema import content_key
from aqlib.sweep import Sweep
from aqlib.workspace import Workspace

try:
    from distributed import Client, KilledWorker, Worker, WorkerPlugin, get_worker
except ModuleNotFoundError:
    raise InputError("runner=dask needs aqlib's extra: pip install '.[dask]'") from None

if TYPE_CHECKING:  # these import torch
    from aqlib.cells import Cell
    from aqlib.engine import Outcome

PATIENCE = 30
"""Seconds to wait for the scheduler, and then for its first worker."""


class DaskWorkers:
    def __init__(self, sweep: Sweep, runner: Runner, count: int | None) -> None:
        self._workspace, self._name = sweep.workspace, f"aq-{content_key(str(sweep.folder))}"
        self._client = _connected(runner)
        self.count = count or sum(self._client.nthreads().values())
        self._client.register_plugin(_Bench(self._name, runner.time_limit), self._name)
        self._sent: list[str] = []
        self._sending = threading.Lock()
        self._closed = False

    def run(self, cell: "Cell") -> "Outcome":
        try:
            self._send(self._workspace.panel_path(cell.panel))
            self._send(self._workspace.rows_path(cell.rows))
            return self._client.submit(
                _fit, self._name, cell.model_dump_json(), pure=False
            ).result()
        except KilledWorker as error:
            raise CellError.of(error) from None
        except CellError:
            raise
        except Exception as error:
            if self._closed:
                raise CancelledError from None
            raise OSError(f"Lost the Dask cluster. {one_line(error)}") from error

    def close(self) -> None:
        self._closed = True
        with self._client, self._sending, suppress(OSError):
            if self._client.status == "running":
                for name in [*self._sent, self._name]:
                    self._client.unregister_worker_plugin(name)

    def _send(self, path: Path) -> None:
        place = f"{self._name}/{path.relative_to(self._workspace.root).as_posix()}"
        with self._sending:
            if place not in self._sent and not self._closed:
                self._client.register_plugin(_File(place, path.read_bytes()), place)
                self._sent.append(place)


def check_cluster(runner: Runner) -> None:
    """Refuse a cluster that cannot be reached, or that has no worker."""
    _connected(runner).close()


def _connected(runner: Runner) -> Client:
    try:
        client = Client(runner.address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {runner.address}.") from None
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        client.close()
        raise InputError(f"The Dask scheduler at {runner.address} has no worker.") from None
    return client


class _Bench(WorkerPlugin):
    """A sweep's scratch workspace and processes on one Dask worker."""

    def __init__(self, folder: str, time_limit: float | None) -> None:
        self.folder, self.time_limit = folder, time_limit

    def setup(self, worker: Worker) -> None:
        root = Workspace(Path(worker.local_directory, self.folder), create=True).root
        self.processes = LocalWorkers(root, worker.state.nthreads, self.time_limit)

    def teardown(self, worker: Worker) -> None:
        self.processes.close()
        shutil.rmtree(self.processes.root, ignore_errors=True)


class _File(WorkerPlugin):
    def __init__(self, place: str, content: bytes) -> None:
        self.place, self.content = place, content

    def setup(self, worker: Worker) -> None:
        with replacing(Path(worker.local_directory, self.place)) as draft:
            draft.write_bytes(self.content)


def _fit(bench: str, cell: str) -> "Outcome":
    plugin = get_worker().plugins[bench]
    assert isinstance(plugin, _Bench)
    return plugin.processes.run_json(cell)
