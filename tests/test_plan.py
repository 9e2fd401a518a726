from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from aq_flows.config import load_settings
from aqlib.errors import InputError
from aqlib.plan import plan_sweep
from aqlib.simulate import simulated_city
from aqlib.workspace import Workspace

ONE_TARGET = "grid.stations=Sim-East grid.pollutants=PM10"


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path, create=True)


@pytest.fixture
def cells(workspace):
    return lambda panel, text: plan_sweep(load_settings(text.split()), panel, workspace).cells


@pytest.mark.parametrize(
    ("study", "networks", "baselines"),
    [("beijing", 80, 11), ("tricity", 120, 12), ("athens", 1600, 4)],
)
def test_each_study_has_its_papers_cells_for_a_target(city, cells, study, networks, baselines):
    planned = cells(city, f"study={study} {ONE_TARGET}")
    assert Counter(cell.role for cell in planned) == {"network": networks, "baseline": baselines}
    assert len({cell.key for cell in planned}) == len(planned)
    assert len({(cell.axes.lead, cell.rows) for cell in planned}) == (
        6 if study == "tricity" else 1
    )


def test_a_cell_is_the_same_in_a_narrow_and_a_wide_grid(city, cells):
    narrow = cells(city, f"{ONE_TARGET} grid.scenarios=S8 grid.networks=OSS")
    assert {cell.key for cell in narrow} < {
        cell.key for cell in cells(city, "grid.pollutants=PM10")
    }


@pytest.mark.parametrize(
    "change", ["seed=1", "training.epochs=5", "protocol=paper", "gaps=linear", "design.history=48"]
)
def test_a_setting_that_decides_a_result_changes_the_key(city, cells, change):
    assert cells(city, ONE_TARGET)[-1].key != cells(city, f"{ONE_TARGET} {change}")[-1].key


def test_other_data_changes_the_key_and_not_the_seed(city, cells):
    one, other = (cells(data, ONE_TARGET)[-1] for data in (city, simulated_city(120, seed=1)))
    assert (one.key != other.key, one.seed) == (True, other.seed)


def test_no_winter_sample_touches_another_month(cells, workspace):
    years = simulated_city(days=450)
    for cell in cells(years, f"study=tricity {ONE_TARGET} grid.networks=N1"):
        hours = workspace.rows(cell.rows).hours
        assert set(years.times.month[np.append(hours, hours + cell.axes.lead)]) == {12, 1, 2}
        shares = np.bincount(workspace.rows(cell.rows).split) / len(hours)
        assert shares == pytest.approx([0.7, 0.15, 0.15], abs=0.03)


def test_the_paper_protocol_takes_one_window_a_day(city, cells, workspace):
    rows = workspace.rows(cells(city, f"protocol=paper {ONE_TARGET}")[0].rows)
    assert set(city.times.hour[rows.hours]) == {23}
    assert np.bincount(rows.split).tolist() == [81, 18, 18]  # 120 days less the first three


def test_rolling_origins_test_on_periods_that_follow_each_other(city, cells):
    cuts = sorted({cell.cuts for cell in cells(city, f"{ONE_TARGET} protocol.folds=4")})
    assert [cut.end for cut in cuts] == [*(cut.test for cut in cuts[1:]), len(city.times)]


def test_dates_fix_the_cuts(city, cells):
    dates = "protocol.validation_start=2021-03-01 protocol.test_start=2021-04-01"
    cuts = cells(city, f"{ONE_TARGET} {dates}")[0].cuts
    assert [str(city.times[at].date()) for at in cuts[1:3]] == ["2021-03-01", "2021-04-01"]


def test_an_estimate_is_split_over_its_own_campaign(cells):
    city = simulated_city(days=120, gaps=0)
    values = city.values.copy()
    values[:1000, 2, :6] = values[1400:, 2, :6] = np.nan
    cuts = cells(replace(city, values=values), f"study=athens {ONE_TARGET} grid.networks=H1")[
        0
    ].cuts
    assert cuts == (1000, 1280, 1340, 1400)


def test_a_station_that_closed_is_left_out_with_a_note_unless_asked_for(city, workspace):
    values = city.values.copy()
    values[500:, 2] = np.nan
    closed = replace(city, values=values)
    plan = plan_sweep(load_settings(["grid.pollutants=PM10"]), closed, workspace)
    assert "PM10 at Sim-East is too short" in plan.notes[0]
    assert len({cell.axes.station for cell in plan.cells}) == 3
    with pytest.raises(InputError, match="too short"):
        plan_sweep(load_settings(ONE_TARGET.split()), closed, workspace)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("grid.stations=[Sim-Eats]", "did you mean Sim-East"),
        ("grid.networks=[Adam]", "choose from LM, BR1"),
        ("grid.pollutants=[NO]", "there is no 'NO'"),
        ("design.history=700 design.horizon=700", "too short"),
        ("protocol.test_start=2030-01-01", "too few eligible hours"),
    ],
)
def test_what_cannot_run_is_refused_by_name(city, cells, overrides, message):
    with pytest.raises(InputError, match=message):
        cells(city, overrides)


def test_a_missing_input_names_the_setting_that_does_without(city, cells):
    alone = city.select(variables=["PM10"])
    with pytest.raises(InputError, match=r"needs temperature at .* grid.scenarios=\[alone\]"):
        cells(alone, "study=tricity")
    assert cells(alone, "study=tricity grid.scenarios=[alone]")
