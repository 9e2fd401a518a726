"""Whatever befalls a sweep, it ends with an undisturbed run's scores and trains no cell twice."""

import errno
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from processes import (
    BASELINES,
    CELLS,
    SMALL,
    Prefect,
    Program,
    all_gone,
    aq,
    assert_mirrored,
    assert_same,
    completed,
    finished,
    free_port,
    held_midway,
    live_runs,
    mlflow_client,
    scores,
    undisturbed_scores,
    until,
)

from aq_flows.config import load_settings
from aq_tasks.servers import PREFECT_SETTINGS
from aqlib.plan import plan_sweep
from aqlib.simulate import simulated_city
from aqlib.sweep import Sweep
from aqlib.workspace import Workspace

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="uses signals")]


class Outside:
    """A server that a user runs, and that can go down."""

    def __init__(self, *command, env=()):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.command, self.env = [*command, "--host", "127.0.0.1", "--port", str(port)], env

    def __enter__(self):
        self.program = Program(*self.command, env=self.env)
        self.program.until(self._answers, pause=0.5)
        return self

    def __exit__(self, *_):
        self.program.__exit__()

    def _answers(self):
        with suppress(httpx.TransportError):
            return httpx.get(self.url)

    @contextmanager
    def down(self):
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("prefect")
    env = PREFECT_SETTINGS | {"PREFECT_HOME": home, "PREFECT_SERVER_UI_STATIC_DIRECTORY": home}
    with Outside("prefect", "server", "start", env=env) as outside:
        yield outside


@pytest.fixture
def prefect(server):
    return Prefect(server.url)


@pytest.fixture
def env(prefect, tmp_path):
    return {"PREFECT_API_URL": prefect.api, "PREFECT_HOME": tmp_path / "client"}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return undisturbed_scores(tmp_path_factory.mktemp("undisturbed"))


@pytest.fixture
def home(tmp_path):
    return tmp_path / "work space ó"


def assert_whole(home, expected, earlier, mlflow=None):
    assert_same(scores(home), expected)
    assert earlier and earlier.items() <= finished(home).items()
    assert_mirrored(mlflow or home)


def test_a_killed_worker_and_a_second_start_disturb_nothing(home, env, prefect, expected):
    with aq(home, "sweep", *SMALL, "workers=2", **env) as first:
        with held_midway(first, home) as workers:
            earlier = finished(home)
            with aq(home, "sweep", *SMALL, **env) as second:
                assert second.finish() == 2
                assert "'small' is already running" in second.output
            workers[0].kill()
        assert first.finish() == 0
        assert first.output.endswith(f"Report: {home}/sweeps/small/report.html\n")
    assert_whole(home, expected, earlier)
    assert not (home / "prefect").exists()

    run = prefect.last_run()
    tasks = prefect.of_run("task_runs", run)
    assert run["state_type"] == "COMPLETED"
    assert prefect.task_states(run) == {"COMPLETED": CELLS + BASELINES}
    assert Counter(task["task_key"] for task in tasks) == {"cell": CELLS, "baseline": BASELINES}
    runs = {run.info.run_name: run for run in live_runs(home)}
    assert {task["name"].removesuffix(" (baseline)") for task in tasks} == set(runs) - {"summary"}

    winners = expected.query("best and split == 'test'")
    tagged = {r.data.tags["key"]: r for r in runs.values() if r.data.tags.get("best") == "true"}
    assert set(tagged) == set(winners["key"])
    for winner in winners.itertuples():
        data, run_id = tagged[winner.key].data, tagged[winner.key].info.run_id
        assert data.metrics["test_rmse"] == winner.rmse
        assert (data.params["scenario"], data.params["network"]) == (
            winner.scenario,
            winner.network,
        )
        curve = mlflow_client(home).get_metric_history(run_id, "validation_loss")
        assert max(point.step for point in curve) == winner.epochs
    assert runs["summary"].inputs.dataset_inputs[0].dataset.name == "simulated city"
    files = {file.path for file in mlflow_client(home).list_artifacts(runs["summary"].info.run_id)}
    assert files >= {"results.csv", "report.html"}

    report = (home / "sweeps/small/report.html").stat().st_mtime_ns
    completed(home, "sweep", *SMALL, **env)
    assert prefect.last_run()["id"] == run["id"]
    assert {r.info.run_id for r in live_runs(home)} == {r.info.run_id for r in runs.values()}
    assert (home / "sweeps/small/report.html").stat().st_mtime_ns == report


def test_ctrl_c_a_kill_a_move_and_a_truncated_record_lose_nothing(home, tmp_path, expected):
    for stop, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        with aq(home, "sweep", *SMALL, "workers=1") as program:
            with held_midway(program, home):
                family = program.family()
                assert program.family("prefect")
                program.signal_group(stop)
                assert program.finish() == status
            assert all_gone(family)
            assert "Traceback" not in program.output
        assert "failed" not in set(scores(home)["state"])

    moved = home.rename(tmp_path / "moved")
    earlier = finished(moved)
    record = moved / "cells" / earlier.popitem()[0] / "record.json"
    record.write_bytes(record.read_bytes()[:200])
    completed(moved, "rerun")
    with closing(sqlite3.connect(moved / "prefect/prefect.db")) as db:
        states = db.execute("select state_type from flow_run order by created").fetchall()
    assert states == [("CRASHED",), ("CRASHED",), ("COMPLETED",)]
    assert_whole(moved, expected, earlier)
    assert not home.exists()
    assert all(mlflow_client(moved).list_artifacts(run.info.run_id) for run in live_runs(moved))


def test_cells_that_raise_or_hang_fail_alone_and_are_rerun(home, env, prefect, expected):
    blocked = expected.query("role == 'network'")["key"].iloc[-1]
    (obstacle := home / "cells" / blocked / "weights.safetensors").mkdir(parents=True)
    limit = "runner.time_limit=15"
    with aq(home, "sweep", *SMALL, "workers=1", limit, **env) as program:
        with held_midway(program, home) as workers:
            assert all_gone(workers)
        assert program.finish() == 1
        assert "passed its time limit of 15 s" in program.output
        assert "IsADirectoryError" in program.output
    run = prefect.last_run()
    assert run["state_type"] == "FAILED"
    assert prefect.task_states(run) == {"COMPLETED": CELLS + BASELINES - 2, "FAILED": 2}
    pages = {page["key"]: page["data"] for page in prefect.of_run("artifacts", run)}
    assert "time limit" in pages["failed-cells"]
    assert "persistence" in pages["leaderboard"]
    failed = {r.data.tags["key"]: r for r in live_runs(home) if r.info.status == "FAILED"}
    assert len(failed) == 2
    trace = mlflow_client(home).download_artifacts(failed[blocked].info.run_id, "traceback.txt")
    assert "in save_outcome" in Path(trace).read_text()

    earlier = finished(home)
    obstacle.rmdir()
    completed(home, "rerun", "small", "runner.time_limit=null", **env)
    assert_whole(home, expected, earlier)
    assert prefect.task_states(prefect.last_run()) == {"COMPLETED": 2}


def test_a_cell_that_diverges_fails_alone(home, env, expected):
    city = simulated_city()
    values = city.values.copy()
    values[-100:-50, :, city.variables.index("pressure")] = 1e300  # an input of S7, not of S8
    settings = load_settings([*SMALL, "grid.networks=[SCG]", "grid.pollutants=[O3]", "workers=1"])
    workspace = Workspace(home, create=True)
    Sweep.register(plan_sweep(settings, replace(city, values=values), workspace), workspace)
    with aq(home, "rerun", **env) as program:
        assert program.finish() == 1
        assert "the fit diverged" in program.output
    table = scores(home).query("network == 'SCG'")
    assert set(zip(table["scenario"], table["state"], strict=True)) == {
        ("S7", "failed"),
        ("S8", "done"),
    }
    same = expected.query("network == 'SCG' and pollutant == 'O3' and scenario == 'S8'")
    assert table["rmse"].dropna().tolist() == same["rmse"].tolist()


def test_outages_of_prefect_and_mlflow_are_made_up_for(home, tmp_path, env, server, expected):
    store = ["--backend-store-uri", f"sqlite:///{tmp_path}/outside.db", "--workers", "1"]
    store += ["--artifacts-destination", tmp_path / "artifacts"]
    with Outside("mlflow", "server", *store) as mlflow:
        env |= {"MLFLOW_TRACKING_URI": mlflow.url}
        with aq(home, "sweep", *SMALL, "workers=1", **env) as program:
            with held_midway(program, home) as (worker,), server.down(), mlflow.down():
                earlier = finished(home)
                worker.resume()
                program.until(lambda: len(finished(home)) >= len(earlier) + 5, pause=0.01)
                worker.suspend()
            assert program.finish() == 0
        assert_whole(home, expected, earlier, mlflow.url)
        prefect = Prefect(server.url)
        assert prefect.last_run()["state_type"] == "COMPLETED"
        # A server that is killed forgets the events that it had not yet stored.
        assert (
            prefect.task_states(prefect.last_run())["COMPLETED"]
            >= CELLS + BASELINES - len(earlier) - 1
        )
    assert not (home / "mlflow").exists()


def test_a_sweep_that_ends_during_an_outage_is_mirrored_later(home, env, server, expected):
    (deaf := socket.socket()).bind(("127.0.0.1", 0))
    nowhere = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
    nowhere["PREFECT_CLIENT_MAX_RETRIES"] = "0"  # or it waits minutes for Prefect's return
    with deaf, aq(home, "sweep", *SMALL, "workers=1", **env, **nowhere) as program:
        with held_midway(program, home) as (worker,), server.down():
            worker.resume()
            assert program.finish() == 0
        assert "MLflow is behind" in program.output
        assert "Traceback" not in program.output
    earlier = finished(home)
    completed(home, "rerun", **env)
    assert_whole(home, expected, earlier)


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", disk]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small file system")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_stops_the_sweep_in_one_line(small_disk, expected):
    home, ballast = small_disk / "workspace", small_disk / "ballast"
    with aq(home, "sweep", *SMALL, "workers=1") as program:
        with held_midway(program, home), ballast.open("wb", buffering=0) as file:
            until(lambda: not shutil.disk_usage(small_disk).free or not file.write(bytes(2**27)))
        assert program.finish() == 2
        assert os.strerror(errno.ENOSPC) in program.output.splitlines()[-1]
        assert "Traceback" not in program.output
    assert set(scores(home)["state"]) == {"done", "pending"}
    earlier = finished(home)
    ballast.unlink()
    completed(home, "sweep", *SMALL)
    assert_whole(home, expected, earlier)


def test_dask_gives_the_same_scores_though_a_worker_is_killed(home, tmp_path, env, expected):
    address = f"tcp://127.0.0.1:{free_port()}"
    quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["dask", "worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny"]
    with (
        Program("dask", "scheduler", "--host", address, *quiet),
        Program(*worker, *quiet, "--local-directory", tmp_path / "one") as one,
        Program(*worker, *quiet, "--local-directory", tmp_path / "two") as two,
    ):
        until(lambda: "Registered to" in one.output and "Registered to" in two.output)
        with aq(
            home, "sweep", *SMALL, "runner=dask", f"runner.address={address}", **env
        ) as program:
            program.until(lambda: one.workers() and two.workers())
            with held_midway(program, home, lambda: one.workers() + two.workers()) as workers:
                assert not program.workers()
                assert all(str(home) not in " ".join(each.cmdline()) for each in workers)
                earlier = finished(home)
                (panel,) = tmp_path.glob("two/**/panels/*.parquet")
                sent = panel.stat().st_mtime_ns
                one.signal_group(signal.SIGKILL)
            program.until(lambda: len(finished(home)) > len(earlier) + 4, pause=0.01)
            assert panel.stat().st_mtime_ns == sent
            assert program.finish() == 0
        assert all_gone(workers)
        assert not panel.exists()
    assert_whole(home, expected, earlier)
