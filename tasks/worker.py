"""A worker process: reads cells from its input and writes their outcomes to its output."""

import os
import pickle
import queue
import sys
import threading
from typing import NoReturn

from aq_tasks.workers import CellError
from aqlib.cells import ALGORITHM, Cell
from aqlib.engine import Outcome, run_cell
from aqlib.workspace import Workspace


def serve(workspace: Workspace) -> NoReturn:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get among the answers
    cells: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[cells], daemon=True).start()
    answer: Outcome | CellError | None = None  # the first says that the imports are over
    while True:
        pickle.dump(answer, answers)
        answers.flush()
        answer = _attempt(cells.get(), workspace)


def _listen(cells: queue.SimpleQueue[str]) -> NoReturn:
    """The input closes when the sweep ends or is killed. Even a fit in progress then stops."""
    for line in sys.stdin.buffer:
        cells.put(line.decode())
    os._exit(0)


def _attempt(text: str, workspace: Workspace) -> Outcome | CellError:
    try:
        cell = Cell.model_validate_json(text)
        if cell.algorithm != ALGORITHM:
            return CellError("the worker runs another version of aqlib")
        return run_cell(cell, workspace.panel(cell.panel), workspace.rows(cell.rows))
    except Exception as error:
        return CellError.of(error)


if __name__ == "__main__":
    serve(Workspace(sys.argv[1]))
