"""Real `aq` processes, and ways to look at what they leave in Prefect, MLflow and the workspace."""

import os
import signal
import socket
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pandas as pd
import psutil

from aq_flows.config import load_settings
from aqlib.reading import read
from aqlib.results import results
from aqlib.serial import run_here
from aqlib.sweep import Sweep
from aqlib.workspace import Workspace

PATIENCE = 300
SMALL = [
    "name=small",
    "data=demo",
    "gaps=none",
    "design.history=6",
    "design.horizon=3",
    "training.epochs=25",
    "training.patience=null",
    "grid.stations=[Sim-Centre]",
    "grid.pollutants=[NO2,O3]",
    "grid.scenarios=[S7,S8]",
    "grid.networks=[CGB,CGF,CGP,OSS,SCG]",
]
CELLS, BASELINES = 20, 10


def until(condition, pause=0.05):
    """Wait for a true value, and give it."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Program:
    """A command in a process group of its own, as a shell would start it."""

    def __init__(self, *command, env=(), **options):
        self.log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        outside = ("PREFECT_API", "PREFECT_HOME", "MLFLOW_TRACKING", "AQ_", "DASK_", "PYTEST")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(outside)}
        path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        self.process = psutil.Popen(
            command,
            env=inherited | path | {name: str(value) for name, value in dict(env).items()},
            stdout=self.log,
            stderr=self.log,
            process_group=0,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **options,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        family = self.family()
        for member in reversed(family):
            with suppress(psutil.Error):
                member.kill()
        self.process.kill() if self.process.poll() is None else None
        self.process.wait()
        print(self.output)

    @property
    def output(self):
        self.log.seek(0)
        return self.log.read()

    def family(self, word=""):
        """The descendants whose command has the argument `word`."""
        found = []
        with suppress(psutil.NoSuchProcess):
            for child in self.process.children(recursive=True):
                with suppress(psutil.Error):
                    found += [child] if not word or word in child.cmdline() else []
        return found

    def workers(self):
        return self.family("aq_tasks.worker")

    def until(self, condition, pause=0.05):
        """Wait for something that the program should bring about before it ends."""

        def check():
            assert self.process.poll() is None, self.output
            return condition()

        return until(check, pause)

    def signal_group(self, number):
        os.killpg(self.process.pid, number)

    def finish(self):
        return self.process.wait(PATIENCE)


def aq(home, *arguments, **env):
    return Program("aq", *arguments, env={"AQ_HOME": home} | env)


def completed(home, *arguments, **env):
    """Run `aq` to its end, which must be a good one, and give its output."""
    with aq(home, *arguments, **env) as program:
        assert program.finish() == 0
        return program.output


def all_gone(processes):
    def gone(process):
        with suppress(psutil.NoSuchProcess):
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        return True

    return until(lambda: all(map(gone, processes)))


def finished(home):
    """When each finished cell was stored. A cell that is trained again gets another time."""
    records = Path(home).glob("cells/*/record.json")
    return {p.parent.name: p.stat().st_mtime_ns for p in records if b'"done"' in p.read_bytes()}


@contextmanager
def held_midway(program, home, workers=None):
    """Freeze the workers once more cells are done, so that a fault surely meets a running sweep."""
    before = len(finished(home))
    program.until(lambda: len(finished(home)) >= before + 2, pause=0.01)
    frozen = (workers or program.workers)()
    for worker in frozen:
        worker.suspend()
    assert len(finished(home)) < CELLS + BASELINES
    yield frozen
    for worker in frozen:
        with suppress(psutil.NoSuchProcess):
            worker.resume()


def scores(home, name="small"):
    return results(Sweep(name, Workspace(home))).drop(columns="seconds")


def undisturbed_scores(home):
    settings = load_settings(SMALL)
    run_here(settings, read(settings.data).panel, Workspace(home, create=True))
    return scores(home)


def assert_same(left, right):
    pd.testing.assert_frame_equal(left, right, check_exact=True)


def mlflow_client(home_or_url):
    from mlflow import MlflowClient

    is_url = isinstance(home_or_url, str)
    return MlflowClient(home_or_url if is_url else f"sqlite:///{home_or_url}/mlflow/mlflow.db")


def live_runs(home_or_url, experiment="small (simulated)"):
    client = mlflow_client(home_or_url)
    return client.search_runs([client.get_experiment_by_name(experiment).experiment_id])


def assert_mirrored(home_or_url):
    """Exactly one finished run for each cell, and one summary."""
    runs = live_runs(home_or_url)
    assert Counter((run.data.tags["role"], run.info.status) for run in runs) == {
        ("network", "FINISHED"): CELLS,
        ("baseline", "FINISHED"): BASELINES,
        ("summary", "FINISHED"): 1,
    }
    assert len({run.info.run_name for run in runs}) == len(runs)


class Prefect:
    """A server's REST interface."""

    def __init__(self, url):
        self.url, self.api = url, f"{url}/api"

    def post(self, path, **body):
        return httpx.post(f"{self.api}/{path}", json=body, timeout=60).raise_for_status().json()

    def last_run(self):
        runs = self.post("flow_runs/filter", sort="EXPECTED_START_TIME_DESC", limit=1)
        return runs[0] if runs else None

    def ended_run(self):
        """Wait for the newest flow run to end."""
        ends = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")
        return until(lambda: (run := self.last_run())["state_type"] in ends and run, pause=1)

    def of_run(self, kind, run):
        return self.post(f"{kind}/filter", flow_runs={"id": {"any_": [run["id"]]}})

    def task_states(self, run):
        return Counter(task["state_type"] for task in self.of_run("task_runs", run))

    def launch(self, deployment, **parameters):
        found = httpx.get(f"{self.api}/deployments/name/{deployment}", timeout=60).json()
        return self.post(f"deployments/{found['id']}/create_flow_run", parameters=parameters)
