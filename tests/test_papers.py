"""The studies on their papers' own data, against the papers' tables."""

import pytest

from aq_flows.config import data_source, load_settings
from aqlib.plan import plan_sweep
from aqlib.reading import read
from aqlib.results import results
from aqlib.workspace import Workspace

ATHENS = "study=athens protocol=paper"


@pytest.fixture(scope="module")
def athens(real_data):
    return read(data_source([str(real_data / "athens"), "data=athens"])).panel


@pytest.fixture(scope="module")
def beijing(real_data):
    return read(data_source([str(real_data / "beijing")])).panel


def test_the_beijing_grid_has_4320_networks_and_1458_daily_windows(beijing, tmp_path):
    workspace = Workspace(tmp_path, create=True)
    cells = plan_sweep(load_settings(["protocol=paper"]), beijing, workspace).cells
    assert sum(cell.role == "network" for cell in cells) == 4320
    windows = {len(workspace.rows(key).hours) for key in {cell.rows for cell in cells}}
    assert max(windows) == 1458
    assert min(windows) > 1450  # on a few days no station measured the pollutant


@pytest.mark.parametrize(
    ("pollutant", "table_2"),
    [
        ("PM10", [(21.70, 714, 1), (16.83, 136, 1), (19.85, 530, 1)]),
        ("PM2.5", [(12.30, 208, 0), (10.73, 67, 0), (11.60, 118, 0)]),
    ],
)
def test_athens_table_2(athens, pollutant, table_2):
    rows = athens.select(["AGP"], [pollutant]).to_frame()
    years = rows.groupby(rows["time"].dt.year)["value"].agg(["mean", "max", "min"])
    assert list(years.round(2).itertuples(index=False)) == table_2


def test_athens_row_counts_and_regression_errors(athens, run_here):
    table = results(run_here(athens, f"{ATHENS} grid.networks=H1 study.starts=1"))
    counts = table.groupby(["pollutant", "split"])["n"].agg(set)
    splits = ["train", "validation", "test", "all"]
    assert counts["PM10"][splits].tolist() == [{10_339}, {2215}, {2215}, {14_769}]
    assert counts["PM2.5"][splits].tolist() == [{11_090}, {2376}, {2376}, {15_842}]
    regression = table.query("network == 'regression' and scenario == 'PM' and split == 'all'")
    errors = dict(zip(regression["pollutant"], regression["mae"], strict=True))
    assert errors == pytest.approx({"PM10": 4.96, "PM2.5": 2.99}, abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize(("pollutant", "size", "paper"), [("PM10", 16, 3.99), ("PM2.5", 13, 2.45)])
def test_athens_networks_reach_table_5(athens, run_here, pollutant, size, paper):
    grid = f"grid.pollutants={pollutant} grid.scenarios=PM grid.networks=H{size} protocol.folds=5"
    tested = results(run_here(athens, f"{ATHENS} {grid}")).query("best and split == 'test'")
    assert len(tested) == 5
    assert tested["mae"].median() <= 1.05 * paper
