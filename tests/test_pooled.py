"""The pooled forecaster: what it may see, what it copes with, and that it learns."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from forecasts import QUICK, changed, swept

from aqlib.models.base import predict, under
from aqlib.models.pooled_inputs import inputs_of
from aqlib.models.pooled_network import Batch, forward
from aqlib.models.pooled_training import TORCH
from aqlib.results import results

SETTINGS = f"{QUICK} grid.pollutants=[PM10,O3]"


@pytest.fixture(scope="module")
def sweep(city, tmp_path_factory):
    return swept(city, SETTINGS, tmp_path_factory.mktemp("pooled"))


@pytest.fixture(scope="module")
def answer(sweep, city):
    cell = sweep.cells()[0]

    def at(hours, panel=city, **weights):
        weights = sweep.workspace.weights(cell.key) | weights
        return predict(cell.model, weights, panel, cell.design, np.array(hours))

    return at


def test_it_beats_persistence_and_its_interval_holds_nine_validation_hours_in_ten(sweep):
    table = results(sweep).query("network == 'pooled'").groupby(["split", "pollutant"])
    assert (table["skill"].mean()["validation"] > 0).all()
    assert table["coverage"].mean()["validation"].to_numpy() == pytest.approx(0.9, abs=0.005)


def test_its_epochs_are_those_that_it_ran(sweep):
    key = sweep.cells()[0].key
    assert sweep.workspace.record(key)["epochs"] == len(sweep.workspace.table(key, "curves")) - 1


def test_the_test_period_changes_no_weight_and_no_validation_score(city, sweep, tmp_path):
    cell = sweep.cells()[0]
    other = swept(changed(city, np.s_[cell.cuts.test :], 77.0), SETTINGS, tmp_path)
    theirs = other.workspace.weights(other.cells()[0].key)
    np.testing.assert_equal(sweep.workspace.weights(cell.key), theirs)
    before, after = (
        results(s).query("split == 'validation'").drop(columns=["key", "seconds"])
        for s in (sweep, other)
    )
    assert before["brier"].notna().any()
    pd.testing.assert_frame_equal(before, after, check_exact=True)


def test_networks_that_saw_the_validation_period_forecast_only_later_hours(sweep, answer):
    cell = sweep.cells()[0]
    rows, bias = sweep.workspace.rows(cell.rows), "networks/shift bias"
    hours = [rows["validation"][-1], rows["test"][0]]
    moved = sweep.workspace.weights(cell.key)[bias] + np.float32([[0], [1]])
    change = abs(answer(hours, **{bias: moved}).median - answer(hours).median)
    assert change[..., 0].max() == 0 < change[..., 1].min()


def test_only_the_history_counts(city, answer):
    hours = [2000, 2700, 2800]
    outside = changed(changed(city, np.s_[2701:], 9.0), np.s_[: 2701 - 168], 9.0)
    inside = changed(city, np.s_[2701 - 168], 900.0)
    usual, same, other = (answer(hours, p).mean[..., 1] for p in (city, outside, inside))
    np.testing.assert_allclose(same, usual, rtol=1e-5)
    assert not np.allclose(other, usual, rtol=1e-4)


def test_a_station_that_is_down_follows_the_others(city, answer):
    down = changed(city, np.s_[2690:, 0], np.nan)
    episode = changed(down, np.s_[2690:, 1:, 1], 3 * down.values[2690:, 1:, 1])
    quiet, dirty = (answer([2700], panel).median[0, 0, 0] for panel in (down, episode))
    assert dirty > 2 * quiet


def test_it_answers_in_order_with_no_input_at_all(city, answer):
    blind = answer([2700], changed(city, np.s_[:], np.nan))
    assert ((blind.lower < blind.median) & (blind.median < blind.upper)).all()


def test_numpy_answers_as_torch_trained(sweep, city):
    cell = sweep.cells()[0]
    weights = sweep.workspace.weights(cell.key)
    inputs = inputs_of(city, cell.design, weights, None)
    batch = Batch.of(inputs, np.array([5, 900]), np.array([[0, 3], [1, 1]]), np.array([1, 24]))
    network = {name: array[0] for name, array in under("networks/", weights).items()}
    tensors = {name: torch.tensor(array) for name, array in network.items()}
    trained = forward(tensors, Batch(*map(torch.tensor, batch)), TORCH)
    np.testing.assert_allclose(forward(network, batch), torch.stack(trained), atol=1e-5)


def test_one_station_without_weather_or_zone_for_three_days_ahead(city, tmp_path):
    alone = replace(city.select(["Sim-East"], ["NO2"]), times=city.times.tz_localize(None))
    table = results(swept(alone, f"{QUICK} design.horizon=72", tmp_path))
    assert table.query("split == 'test' and network == 'pooled'")["skill"].item() > 0.1


def test_a_station_that_opens_after_training_disturbs_no_other(city, sweep, tmp_path):
    late = changed(city, np.s_[: sweep.cells()[0].cuts.validation + 50, 3], np.nan)
    table = results(swept(late, SETTINGS, tmp_path)).query(
        "split == 'test' and network == 'pooled'"
    )
    assert set(table["station"]) == set(city.stations[:3])
    assert table["skill"].mean() > 0.1
