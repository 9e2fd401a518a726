"""The commands around a sweep, as far as they need no server."""

import json
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from processes import SMALL

from aq_flows.cli import main
from aq_flows.prepare import rerun_job
from aqlib.progress import Progress
from aqlib.results import results
from aqlib.simulate import simulated_city
from aqlib.summary import Summary
from aqlib.sweep import claimed

TINY = [*SMALL, "training.epochs=2", "grid.pollutants=[O3]", "grid.networks=[CGB,SCG]"]


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("AQ_HOME", str(tmp_path / "workspace"))
    return tmp_path / "workspace"


@pytest.fixture
def sweep(home, run_here, city):
    return run_here(city, " ".join(TINY))


@pytest.fixture
def aq(home, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["aq", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (["grid.stations=[Sim-Center]"], "did you mean Sim-Centre?"),
        (["grid.station=[Sim-Centre]"], "Unknown setting grid.station"),
        (["data.path=/no/such/folder"], "/no/such/folder"),
        (["protocol.end=2021-01-03"], "too short"),
        (["runner=dask"], "runner.address"),
        (["workers=0"], "workers"),
    ],
)
def test_bad_input_gets_one_line_before_any_server_or_fit(aq, home, bad, cause):
    status, out, err = aq("sweep", *TINY, *bad)
    (line,) = [line for line in err.splitlines() if "simulated" not in line]
    assert (status, out) == (2, "")
    assert cause in line
    assert not any((home / folder).exists() for folder in ("prefect", "mlflow", "cells", "sweeps"))


def test_a_dry_run_counts_and_leaves_nothing(aq, home):
    status, out, _ = aq("sweep", *SMALL, "--dry-run")
    assert status == 0
    assert out.startswith("20 cells and 10 baselines: about")
    assert not home.exists()


def test_a_dry_run_counts_what_is_left(aq, home, run_here):
    run_here(simulated_city(), " ".join(TINY))
    files = set(home.rglob("*"))
    _, out, _ = aq("sweep", *TINY, "grid.networks=[CGB,SCG,OSS]", "--dry-run")
    assert "6 cells and 5 baselines, of which 2 cells and 0 baselines are left" in out
    assert set(home.rglob("*")) == files


def test_an_old_name_refuses_other_data_and_settings(aq, sweep):
    before = results(sweep)
    status, _, err = aq("sweep", *TINY, "training.epochs=3", "grid.networks=[CGB]")
    assert status == 2
    assert "different data, networks.LM.training.epochs" in err
    pd.testing.assert_frame_equal(results(sweep), before)


@pytest.mark.parametrize("command", [["status"], ["rerun"], ["ui"], ["sweep", *TINY]])
def test_a_newer_workspace_is_refused(aq, home, command):
    home.mkdir()
    (home / "workspace.json").write_text(json.dumps({"format": 2}))
    status, _, err = aq(*command)
    assert status == 2
    assert "upgrade aqlib" in err


def test_status_gives_counts_and_causes_as_text(aq, sweep):
    *_, damaged, failed = sweep.cells()
    sweep.workspace.save_failure(failed, "ValueError: [/bold] :smile:")
    (sweep.workspace.cell_folder(damaged.key) / "weights.safetensors").write_bytes(b"")
    status, out, _ = aq("status")
    assert status == 1
    assert "4 cells: 2 done, 1 failed, 1 pending" in out
    assert "5 baselines: 5 done" in out
    assert f"{failed.axes}  ValueError: [/bold] :smile:" in out
    assert "Simulated" in out
    with rerun_job(None) as job:
        assert job.cells == [damaged, failed]


def test_a_rerun_keeps_the_runner_but_for_what_it_is_told(aq, home, run_here, city):
    sweep = run_here(city, " ".join([*TINY, "workers=3", "runner.time_limit=9"]))
    with rerun_job("small", ["runner.time_limit=20"]) as job:
        assert (job.execution.workers, job.execution.runner.time_limit) == (3, 20)
    assert "only workers and runner" in aq("rerun", "seed=1")[2]
    assert "there are: small" in aq("rerun", "smal")[2]
    with claimed("small", sweep.workspace):
        assert "already running" in aq("rerun")[2]


def test_results_and_predictions_agree(aq, sweep, tmp_path):
    assert aq("results", "small", "--best", "--out", tmp_path / "best.csv")[0] == 0
    (best,) = pd.read_csv(tmp_path / "best.csv").query("best and split == 'test'").itertuples()
    chosen = [f"grid.networks={best.network}", "--best", "--split", "test"]
    assert aq("predictions", *chosen, "--out", tmp_path / "rows.parquet")[0] == 0
    rows = pd.read_parquet(tmp_path / "rows.parquet")
    assert (rows["predicted"] - rows["observed"]).abs().mean() == pytest.approx(best.mae, rel=1e-4)
    assert "end the name in" in aq("predictions", "--out", tmp_path / "rows.xls")[2]


def test_the_leaderboard_shows_the_test_error_of_the_validation_best(sweep):
    table = results(sweep).set_index(["split", "network", "scenario"])["rmse"].sort_index()
    (row,) = Summary.of(sweep).leaderboard().itertuples()
    assert (row.network, row.scenario) == table["validation"].loc[["CGB", "SCG"]].idxmin()
    assert row.rmse == table["test", row.network, row.scenario]
    assert row.ridge == table["test", "ridge", table["validation", "ridge"].idxmin()]


def test_a_random_split_is_labelled(aq, run_here, city):
    sweep = run_here(replace(city, simulated=False), " ".join([*TINY, "protocol=paper"]))
    assert "rmse (all)" in Summary.of(sweep).leaderboard()
    for command in ("status", "results"):
        out = aq(command)[1]
        assert "not a forecast of unseen time" in out
        assert "imulated" not in out


def test_reading_results_loads_no_heavy_library(sweep):
    script = (
        "import sys; from aq_flows.cli import app\n"
        "for command in 'status', 'results': app([command], standalone_mode=False)\n"
        "sys.exit(', '.join({'torch', 'prefect', 'mlflow'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_progress_counts_baselines_apart(sweep):
    cells = sweep.cells()
    progress = Progress(cells, sweep.workspace)
    for cell in cells[:-1]:
        progress.advance(cell, failed=cell is cells[0])
    assert str(progress).startswith("3/4 cells, 5/5 baselines, 1 failed, ")
    assert str(progress).endswith(" left")
    progress.advance(cells[-1], failed=False)
    assert progress.share == 1


@pytest.mark.parametrize("command", ["results", "predictions"])
def test_no_table_is_written_over_the_sweeps_data(
    aq, run_here, city, tmp_path, monkeypatch, command
):
    monkeypatch.chdir(tmp_path)
    (measurements := tmp_path / "own.csv").write_text("precious")
    run_here(city, " ".join([*TINY, "data.path=own.csv"]))
    monkeypatch.chdir(tmp_path.parent)
    code, _, error = aq(command, "--out", measurements)
    assert (code, "is input" in error, measurements.read_text()) == (2, True, "precious")
