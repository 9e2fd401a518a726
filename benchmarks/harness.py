"""What the benchmarks of whole processes share."""

import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import psutil

AQ = Path(sys.executable).with_name("aq")


def seconds(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def aq(*arguments: str) -> float:
    """The time on the clock of a command as a whole process."""
    return seconds(lambda: subprocess.run([AQ, *arguments], check=True, stdout=subprocess.DEVNULL))


@contextmanager
def ui() -> Iterator[Callable[[str, dict[str, object]], float]]:
    """Run `aq ui`. Gives a function that launches a deployment and times it to its end."""

    def launch(deployment: str, parameters: dict[str, object]) -> None:
        found = api.get(f"/deployments/name/{deployment}").json()["id"]
        run = api.post(f"/deployments/{found}/create_flow_run", json={"parameters": parameters})
        began = time.monotonic()
        while run.json()["state_type"] in ("SCHEDULED", "PENDING", "RUNNING"):
            time.sleep(0.3 + (time.monotonic() - began) / 500)
            run = api.get(f"/flow_runs/{run.json()['id']}", headers={"Connection": "close"})
        assert run.json()["state_type"] == "COMPLETED", run.json()["state"]["message"]

    with subprocess.Popen([AQ, "ui"], stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(line for line in server.stdout if line.startswith("Prefect:")).split()[1]
            ThreadPoolExecutor(1).submit(server.stdout.read)  # a full pipe would halt it
            with httpx.Client(base_url=link.replace("/deployments", "/api"), timeout=60) as api:
                api.event_hooks["response"].append(httpx.Response.raise_for_status)
                yield lambda *run: seconds(lambda: launch(*run))
        finally:
            server.terminate()


@dataclass
class Usage:
    """Of this process's descendants, in seconds and bytes."""

    seconds: float = 0.0
    """What the job itself returned."""
    memory: int = 0
    """The peak of all together."""
    worker_memory: int = 0
    cpu: dict[int, float] = field(default_factory=dict)
    """By process, since it began."""


def watched(job: Callable[[], float], every: float) -> Usage:
    usage = Usage()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(job)
        while wait([running], timeout=every).not_done:
            total = 0
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    total += (memory := process.memory_info().rss)
                    usage.cpu[process.pid] = sum(process.cpu_times()[:2])
                    if "aq_tasks.worker" in process.cmdline():
                        usage.worker_memory = max(usage.worker_memory, memory)
            usage.memory = max(usage.memory, total)
    usage.seconds = running.result()
    return usage


def recorded(home: Path) -> str:
    """How many networks the databases of Prefect and MLflow hold as finished."""

    def count(database: str, query: str) -> int:
        with closing(sqlite3.connect(home / database)) as db:
            return db.execute(f"select count(*) from {query}").fetchone()[0]

    tasks = "task_run where state_type = 'COMPLETED' and task_key = 'cell'"
    runs = """runs join tags using (run_uuid) where status = 'FINISHED'
        and lifecycle_stage = 'active' and key = 'role' and value = 'network'"""
    return (
        f"Prefect has {count('prefect/prefect.db', tasks)} cell tasks "
        f"and MLflow {count('mlflow/mlflow.db', runs)} cell runs"
    )
