"""From a sweep to an exported model, its forecasts, their archive and their verification."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from forecasts import QUICK, changed, saved, swept
from processes import Prefect, aq, until
from typer.testing import CliRunner

from aq_flows.cli import app
from aq_flows.config import load_settings
from aqlib.errors import InputError
from aqlib.forecasting import (
    ExportedModel,
    archive_forecast,
    backtest,
    estimate,
    export,
    fairmode,
    forecast,
    outcomes,
    read_issued,
    verify,
)
from aqlib.predictions import predictions
from aqlib.probabilities import brier_scores
from aqlib.reading import read
from aqlib.results import results
from aqlib.standards import Standard
from aqlib.tables import write_table

ISSUE = 2711  # 23:00 on a day of the test period
SMALL = "grid.stations=[Sim-East,Sim-North] training.epochs=3"
STUDIES = {
    "forecast": f"{QUICK} grid.pollutants=[PM10,O3]",
    "beijing": f"{SMALL} grid.pollutants=PM10 grid.scenarios=[S1,S8] grid.networks=SCG",
    "tricity": f"study=tricity {SMALL} design.months=null grid.networks=[N1,N2] grid.leads=[1,6]",
}


@pytest.fixture(scope="module")
def gappy(city):
    """With a gap that ends at the issue hour, which the filler has to bridge."""
    return changed(city, np.s_[ISSUE - 2 : ISSUE + 1, 1, 1], np.nan)


@pytest.fixture(scope="module")
def sweep(gappy, tmp_path_factory):
    return swept(gappy, STUDIES["forecast"], tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="module")
def folder(sweep, tmp_path_factory):
    export(sweep).save(path := tmp_path_factory.mktemp("exported") / "model")
    return path


@pytest.fixture(scope="module")
def model(folder):
    return ExportedModel.load(folder)


def assert_as_scored(issued, sweep, at):
    scored = predictions(sweep, splits=("test",), best=True)
    scored = scored[
        scored["network"].isin(sweep.index["network"][sweep.index["role"] == "network"])
    ]
    scored = scored[scored["issue_time"] == at].rename(columns={"median": "value"})
    both = scored.merge(issued, on=["station", "pollutant", "lead"], suffixes=(" scored", ""))
    assert len(both) == len(scored) > 0
    np.testing.assert_allclose(both["mean"], both["predicted"], rtol=1e-4)
    for name in scored.columns.intersection(["value", "lower", "upper"]):
        np.testing.assert_allclose(both[name], both[f"{name} scored"], rtol=1e-4)


def test_a_new_process_gives_the_forecast_that_the_sweep_scored(gappy, sweep, folder, tmp_path):
    latest = saved(gappy.hours(ISSUE - 200, ISSUE + 1), tmp_path / "latest.csv")
    script = (
        "import sys, aq_flows.cli as c; c.app(standalone_mode=False); print(sys.modules.keys())"
    )
    arguments = ["forecast", folder, latest, "--out", tmp_path / "out.csv"]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert_as_scored(pd.read_csv(tmp_path / "out.csv"), sweep, gappy.times[ISSUE])
    assert "Sim-North has no PM10 for 3 h" in done.stderr
    assert "stale" in done.stderr
    assert not [name for name in ("torch", "prefect", "mlflow") if f"'{name}'" in done.stdout]


@pytest.mark.parametrize("study", ["beijing", "tricity"])
def test_the_best_fits_of_any_study_become_one_model_with_intervals(gappy, study, tmp_path):
    sweep = swept(gappy, STUDIES[study], tmp_path)
    export(sweep).save(tmp_path / "model")
    hours = forecast(ExportedModel.load(tmp_path / "model"), gappy.hours(stop=ISSUE + 1)).hours
    assert_as_scored(hours, sweep, gappy.times[ISSUE])
    validation = sweep.workspace.rows(sweep.cells()[0].rows)["validation"]
    model, panel = export(sweep), sweep.workspace.panel(sweep.cells()[0].panel)
    ends = model.predict(panel, validation)
    observed = gappy.series(*model.targets[0][:2])[np.add.outer(model.leads, validation)]
    inside = (ends["lower"][0] <= observed) & (observed <= ends["upper"][0])
    assert inside[~np.isnan(observed)].mean() == pytest.approx(0.9, abs=0.025)


def test_a_backtest_of_several_origins_exports_the_latest(city, tmp_path):
    sweep = swept(city.select(["Sim-East"], ["SO2"]), f"{QUICK} protocol.folds=2", tmp_path)
    earlier, later = sorted(cell.cuts for cell in sweep.cells() if cell.role == "network")
    assert earlier.end == later.test
    assert export(sweep).manifest.learned_until == city.times[later.test - 1]
    assert fairmode(backtest(sweep).hours, city).empty  # it has no parameters for SO2


def test_a_replay_uses_nothing_later_in_any_zone(gappy, model):
    cut = forecast(model, gappy.hours(stop=ISSUE - 5))
    later = changed(gappy, np.s_[ISSUE - 5 :], 500.0)
    later = replace(later, times=later.times.tz_convert(timezone(timedelta(hours=8))))
    replay = forecast(model, later, at="2021-04-23T19:00+02:00")
    pd.testing.assert_frame_equal(cut.hours, replay.hours)
    pd.testing.assert_frame_equal(cut.limits, replay.limits)
    assert not any("stale" in warning for warning in replay.warnings)


def test_the_backtest_has_the_probabilities_that_the_sweep_scored(gappy, sweep):
    judged = outcomes(backtest(sweep).limits, gappy).query("station == 'Sim-East' and level == 45")
    row = results(sweep).query("best and split == 'test' and station == 'Sim-East'").iloc[0]
    scores = brier_scores(judged["probability"].to_numpy(), judged["observed"].to_numpy(), 45)
    assert scores["brier"] == pytest.approx(row["brier"], abs=1e-5)
    assert judged["exceeded"].sum() == row["tp"] + row["fn"]


def test_what_is_amiss_is_named(gappy, model):
    renamed = replace(
        gappy.hours(ISSUE - 47, ISSUE + 1), stations=("Elsewhere", *gappy.stations[1:])
    )
    issued = forecast(model, renamed)
    said = "\n".join(issued.warnings)
    for words in ("ignored: Elsewhere", "48 of the 168 h", "Sim-Centre has no PM2.5, PM10"):
        assert words in said
    assert issued.hours["station"].nunique() == 4
    assert "no forecast of unseen time" in "".join(forecast(model, gappy, at="2021-02-01").warnings)


@pytest.mark.parametrize(
    ("spoil", "at", "words"),
    [
        (lambda panel: panel.hours(-5), None, "too short: 5 h"),
        (lambda panel: replace(panel, stations=tuple("ABCD")), None, "knows Sim-Centre.* has A, B"),
        (lambda panel: panel.select(variables=["temperature"]), None, "no PM2.5"),
        (lambda panel: panel, "2022-01-01", "Nothing was measured"),
        (lambda panel: panel, "2020-01-01", "Nothing was measured"),
        (lambda panel: panel, "03/04/2021", "Write the time like"),
    ],
)
def test_what_allows_no_forecast_is_refused(gappy, model, spoil, at, words):
    with pytest.raises(InputError, match=words):
        forecast(model, spoil(gappy), at=at)


def test_a_newer_or_damaged_model_is_refused(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "weights.safetensors").write_bytes((folder / "weights.safetensors").read_bytes()[:-4])
    with pytest.raises(InputError, match="damaged"):
        ExportedModel.load(copy)
    manifest = json.loads((folder / "model.json").read_bytes())
    (copy / "model.json").write_text(json.dumps(manifest | {"format": 2}))
    with pytest.raises(InputError, match="newer aqlib"):
        ExportedModel.load(copy)


def test_the_archive_keeps_each_hours_first_forecast_and_scores_like_the_sweep(
    gappy, model, tmp_path
):
    first = forecast(model, gappy, at=gappy.times[ISSUE])
    assert archive_forecast(first, tmp_path).name == "20210423T2300Z.parquet"
    assert archive_forecast(replace(first, hours=first.hours.assign(value=0)), tmp_path) is None
    issued = read_issued(tmp_path)
    verified = verify(issued.hours, gappy, issued.limits)
    error = first.hours["value"][:24] - gappy.series("Sim-Centre", "PM10")[ISSUE + 1 : ISSUE + 25]
    row = verified.scores.query("station == 'Sim-Centre' and pollutant == 'PM10'")
    assert row["mae"].item() == pytest.approx(error.abs().mean())
    assert verified.exceedances["pollutant"].tolist() == ["O3", "PM10"]

    with pytest.raises(InputError, match="other stations"):
        archive_forecast(replace(first, hours=first.hours.assign(station="B")), tmp_path)
    with pytest.raises(InputError, match="No forecast has a measurement yet"):
        verify(issued.hours, gappy.hours(stop=ISSUE + 1))
    (tmp_path / "archive.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer aqlib"):
        read_issued(tmp_path)


@pytest.mark.parametrize("ending", ["csv", "json", "parquet"])
@pytest.mark.parametrize("name", ["=A1", "007", "NA"])
def test_a_forecast_file_reads_back(gappy, model, tmp_path, ending, name):
    hours = forecast(model, gappy).hours[:24].assign(station=name)
    write_table(hours, path := tmp_path / f"forecast.{ending}")
    pd.testing.assert_frame_equal(read_issued(path).hours, hours, check_dtype=False)


def test_new_files_are_read_as_the_training_files_were(city, tmp_path, monkeypatch):
    """One unnamed station, in ppb, with hours named by their end."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AQ_HOME", "home")
    stamps = city.times.tz_localize(None) + pd.Timedelta(hours=1)
    table = pd.DataFrame({"date": stamps, "no2": city.series("Sim-East", "NO2")})
    table.to_csv("record.csv", index=False)
    table[ISSUE - 200 : ISSUE + 1].to_csv("latest.csv", index=False)
    stated = "data.path=record.csv data.hours=ending data.units.NO2=ppb"
    panel = read(load_settings(stated.split()).data).panel
    sweep = swept(panel, f"{QUICK} {stated}", "home")
    for command in (
        "export --out model --no-register",
        "forecast model latest.csv --out out.csv --archive archive --standard eu2024",
        "verify archive record.csv --out scores.csv",
    ):
        CliRunner().invoke(app, command, catch_exceptions=False)
    assert_as_scored(issued := pd.read_csv("out.csv"), sweep, panel.times[ISSUE])
    error = issued["value"] - panel.values[ISSUE + 1 : ISSUE + 25, 0, 0]
    assert pd.read_csv("scores.csv")["mae"].item() == pytest.approx(error.abs().mean(), 1e-5)


@pytest.mark.parametrize(
    "study",
    [
        "athens grid.networks=H2 grid.scenarios=PM study.starts=1",
        "estimate networks.virtual.steps=20",
    ],
)
def test_an_exported_estimate_answers_whenever_a_neighbour_reports(city, study, tmp_path):
    sweep = swept(city, f"study={study} grid.stations=Sim-East grid.pollutants=PM10", tmp_path)
    export(sweep).save(tmp_path / "model")
    model = ExportedModel.load(tmp_path / "model")
    neighbours = changed(changed(city, np.s_[10:20], np.nan), np.s_[:, 2, :6], np.nan)
    hours = estimate(model, neighbours).hours
    reporting = np.isfinite(neighbours.values[..., 1]).any(axis=1)
    assert hours["time"].tolist() == city.times[reporting].tolist()
    scored = predictions(sweep, splits=("test",)).query("network != 'regression'")
    both = scored.merge(hours, left_on="valid_time", right_on="time", suffixes=(" scored", ""))
    np.testing.assert_allclose(both["value"], both.get("median", both["predicted"]), rtol=1e-3)
    assert both["observed"].between(both["lower"], both["upper"]).mean() > 0.8
    with pytest.raises(InputError, match="aq estimate"):
        forecast(model, city)


@pytest.mark.slow
def test_the_registered_model_forecasts_alike_and_holds_no_pickle(gappy, sweep, folder, model):
    import mlflow

    from aq_tasks.registry import register_model

    assert [register_model(folder, sweep) for _ in "12"][-1] == "models:/forecast/2"
    served = mlflow.pyfunc.load_model("models:/forecast/2")
    rows = gappy.hours(ISSUE - 200).to_frame().drop(columns="origin")
    rows = rows.astype(dict.fromkeys(["time", "station", "variable", "unit"], str))
    answer = served.predict(rows, {"at": gappy.times[ISSUE].isoformat()})
    assert_as_scored(answer, sweep, gappy.times[ISSUE])
    assert set(served.metadata.get_output_schema().input_names()) <= set(answer)
    assert not list(sweep.workspace.root.rglob("*.pkl"))


@pytest.mark.slow
def test_the_schedule_issues_each_hour_once(gappy, folder, tmp_path):
    latest, archive = tmp_path / "latest.csv", tmp_path / "archive"
    saved(gappy.hours(ISSUE - 200, ISSUE), latest)
    arguments = ["schedule", folder, latest, "--archive", archive, "--cron", "* * * * *"]
    with aq(tmp_path / "home", *map(str, arguments)) as program:
        program.until(lambda: list(archive.glob("*.parquet")), pause=1)
        prefect = Prefect(re.search(r"(http://\S+)/deployments", program.output)[1])

        def states():
            return [run["state_name"] for run in prefect.post("flow_runs/filter")]

        until(lambda: "Skipped" in states(), pause=2)
        assert states().count("Completed") == 1
    assert [path.name for path in archive.glob("*.parquet")] == ["20210423T2200Z.parquet"]


def test_a_limit_that_an_outage_leaves_unjudged_is_the_first_warning(gappy, model):
    morning = changed(gappy, np.s_[ISSUE - 23 : ISSUE - 15, 1], np.nan).hours(0, ISSUE - 13)
    standard = Standard.checked(
        {"name": "Low", "valid_from": "2020-01-01"}
        | {"limits": [{"pollutant": "PM10", "period": "day", "value": 1}]}
    )
    issued = forecast(model, morning, standard=standard)
    assert "Sim-North" not in set(issued.limits["station"])
    assert "PM10 at Sim-North, but the forecast hours lie above it" in issued.warnings[0]


def test_a_forecast_is_not_written_over_its_model(gappy, folder, tmp_path):
    latest = saved(gappy.hours(-200), tmp_path / "latest.csv")
    command = ["forecast", str(folder), str(latest), "--out", str(folder / "model.json")]
    assert "is input" in str(CliRunner().invoke(app, command).exception)
