import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from aqlib.errors import InputError
from aqlib.importance import importance
from aqlib.panel import Panel
from aqlib.predictions import predictions
from aqlib.results import COLUMNS, details, results, status
from aqlib.settings import Grid
from aqlib.simulate import simulated_city
from aqlib.tables import write_table

ONE_TARGET = "grid.stations=Sim-East grid.pollutants=PM10"
SMALL = f"{ONE_TARGET} grid.scenarios=[S6,S8] grid.networks=[LM,SCG] training.epochs=5"
ESTIMATES = f"study=athens {ONE_TARGET} grid.scenarios=PM+T grid.networks=[H1,H2,H3] study.starts=3"


def test_scores_can_be_recomputed_from_the_predictions(city, run_here):
    sweep = run_here(city, SMALL)
    table, rows = results(sweep), predictions(sweep)
    assert list(table.columns[: len(COLUMNS)]) == COLUMNS
    assert (rows["valid_time"] - rows["issue_time"] == pd.to_timedelta(rows["lead"], "h")).all()
    rows["square"] = (rows["predicted"] - rows["observed"]) ** 2
    axes = ["scenario", "network", "split"]
    both = table.merge(rows.groupby(axes, dropna=False)["square"].mean().reset_index(), on=axes)
    assert len(both) == 3 * len(sweep.index)
    np.testing.assert_allclose(both["rmse"], np.sqrt(both["square"]), rtol=1e-4)
    assert table.groupby("split")["n"].nunique().eq(1).all()
    assert table.query("network == 'persistence'")["skill"].eq(0).all()
    assert len(details(sweep, "leads", table["key"])) == 24 * len(table)


def test_the_winner_has_the_best_mean_validation_score_over_its_starts(city, run_here):
    sweep = run_here(city, ESTIMATES)
    fits = results(sweep).query("split == 'validation' and role == 'network'")
    size = fits.groupby("network")["mae"].mean().idxmin()
    expected = fits.loc[fits.query("network == @size")["mae"].idxmin(), "key"]
    best = results(sweep, best=True)
    assert set(best.query("best")["key"]) == {expected}
    assert set(best["network"]) == {size, "regression"}


def test_importance_finds_the_neighbours_and_garson_sums_to_100(city, run_here):
    table = importance(run_here(city, ESTIMATES)).set_index("input")
    assert table["garson"].sum() == pytest.approx(100, abs=1e-3)
    assert table["permutation"].idxmin() == "temperature"


def test_the_search_keeps_five_networks_a_lead(city, run_here):
    sweep = run_here(city, f"study=tricity {ONE_TARGET} grid.leads=2 training.epochs=5")
    fits = results(sweep).query("split == 'validation' and role == 'network'")
    assert set(fits.query("kept")["key"]) == set(fits.nsmallest(5, "rmse")["key"])
    assert fits["hidden"].between(3, 11).all()
    assert fits["activation"].nunique() == fits["output_activation"].nunique() == 4
    assert set(details(sweep, "exceedances", fits["key"])["level"]) == {200, 300}


def test_ridge_equals_scikit_learns(run_here):
    panel = simulated_city(60, gaps=0)
    overrides = f"{ONE_TARGET} grid.scenarios=S8 grid.networks=OSS training.epochs=1"
    sweep = run_here(panel, overrides + " baselines.ridge.penalties=[0.1]")
    ours = predictions(sweep, Grid(networks="ridge"), splits=("train",))
    hours = panel.times.get_indexer(ours["issue_time"].unique())
    series = np.stack(
        [panel.series("Sim-East", v)[: hours[-1] + 1] for v in ("PM10", "temperature")]
    )
    series = (series - series.mean(1, keepdims=True)) / series.std(1, keepdims=True)
    x = np.stack([series[:, hour - 71 : hour + 1].ravel() for hour in hours])
    y = ours["observed"].to_numpy().reshape(-1, 24)
    theirs = Ridge(alpha=0.1 * len(x)).fit(x, y).predict(x)
    np.testing.assert_allclose(ours["predicted"], theirs.ravel().clip(0), atol=0.02 * y.std())


def test_the_simple_baselines_are_what_their_names_say(run_here):
    panel = simulated_city(60, gaps=0)
    rows = predictions(run_here(panel, SMALL), splits=("test",)).groupby("network")
    pm10 = pd.Series(panel.series("Sim-East", "PM10"), panel.times)
    now, day_before = rows.get_group("persistence"), rows.get_group("yesterday")
    np.testing.assert_allclose(now["predicted"], pm10[now["issue_time"]], rtol=1e-6)
    earlier = day_before["valid_time"] - pd.Timedelta(hours=24)
    np.testing.assert_allclose(day_before["predicted"], pm10[earlier], rtol=1e-6)
    usual = rows.get_group("climatology")
    slot = [usual["valid_time"].dt.month, usual["valid_time"].dt.hour]
    assert usual.groupby(slot)["predicted"].nunique().eq(1).all()


def test_unfinished_cells_are_rows_without_scores(city, run_here):
    sweep = run_here(city, SMALL)
    *_, failed, damaged = sweep.cells()
    sweep.workspace.save_failure(failed, "out of luck")
    (sweep.workspace.cell_folder(damaged.key) / "weights.safetensors").write_bytes(b"")
    assert status(sweep)["state"].tolist()[-3:] == ["done", "failed", "pending"]
    assert results(sweep).tail(2)[["rmse", "rank"]].isna().all(axis=None)


def test_a_name_may_gain_cells_but_not_change_its_meaning(city, run_here):
    first = len(run_here(city, SMALL).index)
    assert len(run_here(city, SMALL.replace("[LM,SCG]", "[OSS]")).index) == first + 2
    with pytest.raises(InputError, match="different seed"):
        run_here(city, f"{SMALL} seed=1")
    with pytest.raises(InputError, match="different data"):
        run_here(city.hours(1), SMALL)


@pytest.mark.parametrize("zone", [None, "Europe/Warsaw", "+05:30"])
def test_a_panel_comes_back_from_parquet_whole(city, tmp_path, zone):
    panel = Panel.of(city.times.tz_convert(zone), city.stations, city.variables, city.values)
    panel = panel.filled(np.ones_like(panel.values), "ones")
    panel.save(tmp_path / "panel.parquet")
    loaded = Panel.load(tmp_path / "panel.parquet")
    assert loaded.key == panel.key
    assert loaded.times.equals(panel.times)


def test_written_tables_keep_text_as_text_and_times_with_their_offset(tmp_path):
    time = pd.Timestamp("2024-07-01 05:00", tz="Europe/Athens")
    table = pd.DataFrame({"station": ["=1+1", None], "time": time, "value": [-0.1, np.nan]})
    write_table(table, tmp_path / "t.csv")
    write_table(table, tmp_path / "t.json")
    assert (tmp_path / "t.csv").read_text().splitlines()[1:] == [
        "'=1+1,2024-07-01T05:00:00+03:00,-0.1",
        ",2024-07-01T05:00:00+03:00,",
    ]
    first = json.loads((tmp_path / "t.json").read_text())[0]
    assert first == {"station": "=1+1", "time": time.isoformat(), "value": -0.1}
