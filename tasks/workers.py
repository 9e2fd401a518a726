"""Long-lived worker processes with one thread each. A death or a time-out costs one cell."""

import os
import pickle
import subprocess
import sys
import threading
import traceback
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

import joblib
import psutil

if TYPE_CHECKING:  # these import torch
    from aqlib.cells import Cell
    from aqlib.engine import Outcome

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


class CellError(Exception):
    """One cell failed, and the sweep goes on."""

    def __init__(self, cause: str, trace: str = "") -> None:
        super().__init__(cause)
        self.cause, self.trace = cause, trace or cause

    @classmethod
    def of(cls, error: Exception) -> Self:
        return cls(one_line(error), "".join(traceback.format_exception(error)))


def one_line(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0][:300]


class Workers(Protocol):
    count: int
    """How many cells to run at once, each from a thread of its own."""

    def run(self, cell: "Cell") -> "Outcome": ...

    def close(self) -> None:
        """Stop at once. Threads that are in `run` get a `CancelledError`."""


def default_count() -> int:
    """One for each core that this process may use, and for each gigabyte of memory."""
    return max(1, min(joblib.cpu_count(), psutil.virtual_memory().total // 2**30 - 1))


class LocalWorkers:
    """Each calling thread owns one process, which reads panels from the workspace at `root`."""

    def __init__(self, root: Path, count: int, time_limit: float | None) -> None:
        self.root, self.count, self.time_limit = root, count, time_limit
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._changing = threading.Lock()
        self._closed = False

    def run(self, cell: "Cell") -> "Outcome":
        return self.run_json(cell.model_dump_json())

    def run_json(self, cell: str) -> "Outcome":
        """A cell whose worker dies gets one more try, in a new process."""
        for _ in range(2):
            process, starting = self._process()
            try:
                if starting:
                    _answer(process)
                    starting = False
                return self._ask(process, cell)
            except (EOFError, BrokenPipeError, pickle.UnpicklingError):
                _end(process)
        if self._closed:
            raise CancelledError
        if starting:  # no other cell would fare better
            raise OSError(f"A worker process could not start (status {process.returncode}).")
        raise CellError(f"its worker died twice (status {process.returncode}); is memory short?")

    def close(self) -> None:
        with self._changing:
            self._closed = True
        for process in self._processes.values():
            process.kill()
            process.wait()

    def _process(self) -> tuple[subprocess.Popen[bytes], bool]:
        """Not `multiprocessing`, which would run a user's script again in every worker."""
        with self._changing:
            if self._closed:
                raise CancelledError
            process = self._processes.get(threading.get_ident())
            if process and process.poll() is None:
                return process, False
            process = self._processes[threading.get_ident()] = subprocess.Popen(
                [sys.executable, "-Pm", "aq_tasks.worker", self.root],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | ONE_THREAD,
                process_group=0,  # Ctrl-C goes to the sweep alone, which then closes its workers
            )
            return process, True

    def _ask(self, process: subprocess.Popen[bytes], cell: str) -> "Outcome":
        assert process.stdin
        process.stdin.write(f"{cell}\n".encode())
        process.stdin.flush()
        clock = threading.Timer(self.time_limit or threading.TIMEOUT_MAX, process.kill)
        clock.start()
        try:
            answer = _answer(process)
        except (EOFError, pickle.UnpicklingError):
            if process.wait() and clock.finished.wait(0.1):
                raise CellError(f"it passed its time limit of {self.time_limit:g} s") from None
            raise
        finally:
            clock.cancel()
        if isinstance(answer, CellError):
            raise answer
        return answer


def _answer(process: subprocess.Popen[bytes]) -> Any:
    assert process.stdout
    return pickle.load(process.stdout)


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(BrokenPipeError):
        process.communicate()
