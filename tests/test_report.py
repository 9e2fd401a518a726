import shutil
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from reports import HOSTILE, SMALL, Parsed, findings, renamed, table, titles
from scipy.signal import lfilter
from typer.testing import CliRunner

from aq_flows.cli import app
from aq_flows.config import data_source, load_settings
from aqlib import serial
from aqlib.errors import InputError
from aqlib.forecasting import export, forecast
from aqlib.models.base import predict
from aqlib.panel import Panel
from aqlib.reading import read
from aqlib.report import data_report, sweep_report, write_bulletin
from aqlib.report.answer import headline
from aqlib.report.evidence import Evidence
from aqlib.report.published import publications, published
from aqlib.report.skill import bootstrap_skill
from aqlib.results import results
from aqlib.simulate import simulated_city
from aqlib.sweep import Sweep
from aqlib.workspace import Workspace

ONE = "grid.stations=Sim-East grid.pollutants=PM10"


@pytest.fixture(scope="module")
def sweep(city, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("workspace"), create=True)
    panel = renamed(city, HOSTILE).select(variables=["PM10", "temperature", *city.variables[10:12]])
    return serial.run_here(load_settings(SMALL.split()), panel, workspace)


@pytest.fixture(scope="module")
def page(sweep):
    return sweep_report(sweep)


@pytest.fixture(scope="module")
def html(page, tmp_path_factory):
    page.write(path := tmp_path_factory.mktemp("report") / "report.html")
    return Parsed(path)


@pytest.fixture
def copy(sweep, tmp_path):
    return Sweep(workspace=Workspace(shutil.copytree(sweep.workspace.root, tmp_path / "copy")))


def aq(sweep, *arguments):
    words = [str(argument) for argument in arguments]
    environment = {"AQ_HOME": str(sweep.workspace.root)}
    return CliRunner().invoke(app, words, env=environment, catch_exceptions=False)


def test_the_headline_can_be_recomputed_from_aq_predictions(sweep, page, html, tmp_path):
    aq(sweep, "predictions", "--best", "--out", tmp_path / "all.parquet")
    rows = pd.read_parquet(tmp_path / "all.parquet").dropna(subset="observed")
    names = rows["network"].astype(str).replace(["LM", "SCG"], "best network")
    errors = (rows["predicted"] - rows["observed"]).astype(float)
    rmse = (errors**2).groupby([rows["split"], names]).mean() ** 0.5
    mae = errors.abs().groupby([rows["split"], names]).mean()

    printed = table(page, "Recommended").rows
    assert set(printed.query("recommended")["model"]) == {rmse["validation"].idxmin()}
    assert {"persistence", "ridge"} <= set(printed.query("model == 'best network'")["reference"])
    for row in printed.itertuples():
        assert row.rmse == pytest.approx(rmse["test", row.model], rel=1e-5)
        assert row.mae == pytest.approx(mae["test", row.model], rel=1e-5)
        assert row.skill == pytest.approx(1 - row.rmse / rmse["test", row.reference], abs=1e-5)
        assert row.lower < row.skill < row.upper
    skill = 1 - rmse["test", "best network"] / rmse["test", "persistence"]
    assert any(
        cell.startswith(f"{100 * skill:.1f} [".replace("-", "−")) for cell in html.texts["td"]
    )


def test_the_test_period_does_not_move_the_recommendation(city, run_here):
    values = city.values.copy()
    values[-24 * 17 :] = 50 + np.arange(24 * 17)[:, None, None] / 10  # persistence is hard to beat
    tables = [
        headline(Evidence(run_here(panel, f"{SMALL} {ONE}", home)))
        for home, panel in {"a": city, "b": replace(city, values=values)}.items()
    ]
    before, after = (rows.query("recommended").set_index("reference") for rows in tables)
    assert after.loc["persistence", "upper"] < 0
    assert before["model"].tolist() == after["model"].tolist()


def test_the_interval_covers_the_true_skill_of_errors_that_come_in_runs():
    random, hits = np.random.default_rng(0), 0
    for _ in range(200):
        own, reference = lfilter([1], [1, -0.6], random.normal(size=(2, 260)))[:, 40:]
        skill = bootstrap_skill((0.8 * own) ** 2, reference**2)
        hits += skill.lower <= 0.2 <= skill.upper
    assert 0.89 <= hits / 200 <= 0.99


def test_a_few_days_or_a_perfect_reference_give_no_interval():
    assert bootstrap_skill(np.ones(5), np.full(5, 4.0)) == pytest.approx(
        (0.5, np.nan, np.nan), nan_ok=True
    )
    assert np.isnan(bootstrap_skill(np.ones(50), np.zeros(50))).all()


def test_names_stay_text_in_the_page_and_its_figures(html):
    assert not {tag for tag, _ in html.tags} & {"script", "iframe", "img", "object"}
    assert set(HOSTILE) <= set(html.texts["td"])
    assert {"=1+1", "东四"} <= set(html.texts["text"])
    assert any(text.startswith("<script>") for text in html.texts["text"])
    assert any(text.startswith(r"$\frac{$") for text in html.texts["text"])


def test_the_page_refers_to_nothing_outside_itself(html):
    links = [v for _, at in html.tags for name, v in at.items() if name.endswith(("href", "src"))]
    assert links
    assert all(link.startswith(("#", "data:")) for link in links)


def test_a_whole_sweep_is_labelled_as_simulated_and_not_as_partial(page):
    assert [flag.split(":")[0] for flag in page.flags] == ["Simulated data"]
    assert next(iter(page.sections)) == "The answer"
    assert "Beside the paper" not in page.sections


def test_a_partial_sweep_says_so_and_names_the_cause_of_a_failure(copy):
    index = copy.index
    for key in index.query("station == '=1+1' or (station == '东四' and network == 'ridge')")[
        "key"
    ]:
        shutil.rmtree(copy.workspace.cell_folder(key))
    copy.workspace.save_failure(copy.cells()[-1], "the fit diverged")
    page = sweep_report(copy)
    assert (
        "partial: of its 36 cells, baselines included, 1 failed and 11 did not run" in page.flags[1]
    )
    assert table(page, "Failed").rows["cause"].tolist() == ["the fit diverged"]
    assert table(page, "have not run").rows["cells"].tolist() == [9, 2]

    # Ridge is compared where it ran, and is not recommended for a station at which it did not.
    fits = results(copy, best=True).query("split == 'test' and station != '东四'")
    squares = (fits["n"] * fits["rmse"] ** 2).groupby(fits["network"].mask(fits["best"], "")).sum()
    rows = table(page, "Recommended").rows.set_index(["model", "reference"])
    expected = 1 - np.sqrt(squares[""] / squares["ridge"])
    assert rows.loc[("best network", "ridge"), "skill"] == pytest.approx(expected, abs=1e-5)
    assert "ridge" not in rows.index.get_level_values("model")


def test_a_sweep_with_no_finished_cell_still_reports_its_data(copy):
    shutil.rmtree(copy.workspace.root / "cells")
    page = sweep_report(copy)
    assert "No network has finished" in findings(page)
    assert list(page.sections) == ["The answer", "Data coverage", "Levels", "Relations"]


def test_a_random_split_is_labelled_and_shows_all_rows_beside_the_test(city, run_here):
    alone = replace(city.select(["Sim-East"], ["PM10"]), coordinates={})
    overrides = "study=tricity protocol=paper protocol.folds=2 grid.scenarios=alone"
    sweep = run_here(alone, f"{overrides} grid.networks=[N1,N2] grid.leads=2 training.epochs=4")
    page = sweep_report(sweep)
    assert "not a forecast of unseen time" in page.flags[1]
    assert "RMSE on all rows, µg/m³" in table(page, "Recommended").shown
    assert table(page, "in each fold").rows["fold"].tolist() == [1, 2]
    assert not {"The stations", "The worst episodes of the test period"} & set(titles(page))


def test_the_bulletin_warns_where_an_exceedance_is_likely(sweep, city, tmp_path):
    issued = forecast(export(sweep), sweep.workspace.panel(sweep.data), at="2021-04-20T23:00")
    chances = np.where(issued.limits["station"] == HOSTILE[0], 0.8, 0.2)
    path, days = tmp_path / "today.html", issued.limits.assign(probability=chances)
    write_bulletin(issued.hours, path, panel=issued.panel, days=days, notes=["<b>A note"])
    html = Parsed(path)
    assert html.texts["strong"][1].endswith(f"on Wednesday at {HOSTILE[0]}.")
    peak = issued.hours.query("station == @HOSTILE[0]")["value"].max()
    assert f"{peak:.0f} (80%)" in html.texts["td"]
    assert html.texts["p"][1].startswith("Simulated") and html.texts["p"][2] == "<b>A note"

    write_bulletin(issued.hours, path, days=days.assign(probability=0.2))
    assert Parsed(path).texts["strong"] == [
        "No limit that could be judged is likely to be exceeded."
    ]


def test_a_report_never_replaces_a_file_of_another_kind(sweep, tmp_path):
    (data := tmp_path / "data.csv").write_text("kept")
    with pytest.raises(InputError, match=r"end the name in \.html"):
        aq(sweep, "report", "--out", data)
    assert data.read_text() == "kept"


def test_published_figures_need_the_papers_own_measurements():
    (paper,) = (paper for paper in publications() if paper.study == "tricity")
    means = paper.recognised_by.frame().set_index("station")["mean"]
    times = pd.date_range("2003-01-01", periods=100, freq="h")
    own = Panel.of(times, means.index, ["PM10"], np.tile(means, (100, 1))[..., None])
    _, statistics = published(own)
    assert statistics.rows["mean"].tolist() == pytest.approx(means.repeat(2).tolist())
    assert not list(published(replace(own, values=own.values + 0.01)))
    assert not list(published(own.select(["AM4", "AM6"])))


@pytest.mark.slow
def test_parts_are_saved_with_names_that_stay_text(sweep, tmp_path):
    aq(sweep, "report", "--out", tmp_path / "r.html", "--parts", tmp_path / "parts")
    (best,) = (tmp_path / "parts").glob("table-*-the-best-network-for-each-target.csv")
    assert pd.read_csv(best)["station"].tolist() == [HOSTILE[0], "'=1+1", *HOSTILE[2:]]
    assert set(pd.read_csv(best)["data"]) == {"simulated"}
    figures = list((tmp_path / "parts").glob("figure-*.svg"))
    assert len(figures) == sum(tag == "svg" for tag, _ in Parsed(tmp_path / "r.html").tags)
    assert not any("<script" in path.read_text(encoding="utf-8") for path in figures)


@pytest.mark.slow
def test_observed_weather_is_an_upper_bound_and_stays_out_of_the_answer(
    city, run_here, monkeypatch
):
    monkeypatch.setattr("aqlib.report.evidence.predict", calls := Mock(wraps=predict))
    panel = city.select(variables=["PM10", "temperature", "wind_speed"])
    page = sweep_report(
        run_here(panel, "study=forecast weather.observed=true networks.pooled.epochs=2")
    )
    assert "observed: upper bound" in table(page, "Upper bound").rows["weather"].tolist()
    answer = table(page, "Recommended")
    assert "bound" not in answer.rows.to_csv() + answer.shown.to_csv() + findings(page)
    assert 0.5 < table(page, "90% intervals").rows["coverage"].item() <= 1
    assert sum(call.args[0].pooled for call in calls.call_args_list) == 1  # not once a station


@pytest.mark.slow
@pytest.mark.parametrize("study", ["athens", "beijing"])
def test_the_papers_data_is_recognised_and_gives_their_figures(real_data, study):
    panel = read(data_source([str(real_data / study), f"data={study}"])).panel
    beside = data_report(panel).sections["Beside the paper"][-1].rows
    paper, ours = (rows.select_dtypes(float) for _, rows in beside.groupby("source", sort=False))
    assert (paper - ours).abs().max(axis=None) < 0.11


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        lambda panel: panel.hours(stop=1),
        lambda panel: panel.select(variables=["temperature"]),
        lambda panel: replace(panel, values=np.zeros_like(panel.values)),
        lambda panel: replace(panel, times=panel.times.tz_localize(None), coordinates={}),
        lambda panel: replace(panel, coordinates=dict.fromkeys(panel.stations, (45.0, 10.0))),
        lambda panel: panel.select([*panel.stations, "empty"], [*panel.variables, "CO"]),
    ],
    ids=["one hour", "no pollutant", "constant", "no zone", "one place", "empty series"],
)
@pytest.mark.filterwarnings("error")
def test_odd_measurements_still_get_a_report(change, tmp_path):
    panel = change(simulated_city(days=20).select(variables=["PM10", "O3", "temperature"]))
    data_report(panel, ["A note"]).write(tmp_path / "data.html")
    assert set(panel.stations) <= set(Parsed(tmp_path / "data.html").texts["td"])
