from dataclasses import replace

import numpy as np
import pytest

from aq_flows.config import load_settings
from aqlib.errors import InputError
from aqlib.models.base import predict
from aqlib.reading import read
from aqlib.results import results
from aqlib.serial import run_here
from aqlib.workspace import Workspace

STUDY = "study=estimate grid.stations=[Sim-Centre] grid.pollutants=[PM10]"
QUICK = f"{STUDY} networks.virtual.members=2 networks.virtual.steps=150"


@pytest.fixture(scope="module")
def sweep(city, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("virtual"), create=True)
    return run_here(load_settings(QUICK.split()), city, workspace)


@pytest.fixture(scope="module")
def estimate(sweep, city):
    """The trained station's answer for some hours of the city with other values."""
    (cell,) = sweep.cells(results(sweep).query("best")["key"])
    weights = sweep.workspace.weights(cell.key)

    def answer(values, hours=range(2500, 2800), start=0):
        panel = replace(city, values=values).hours(start)
        parts = predict(cell.model, weights, panel, cell.design, np.array(hours) - start).arrays()
        return np.stack([parts[name].ravel() for name in ("lower", "median", "upper")])

    return answer


def changed(city, where, factor):
    values = city.values.copy()
    values[where] *= factor
    return values


def test_it_beats_regression_and_its_interval_covers(sweep):
    test = results(sweep).query("split == 'test'").set_index("network")
    assert test.loc["virtual", "mae"] < test.loc["regression", "mae"]
    assert 0.85 <= test.loc["virtual", "coverage"] <= 0.98  # of only 400 hours


def test_the_target_is_in_no_input(estimate, city):
    deleted = changed(city, np.s_[:, 0, :6], np.nan)
    np.testing.assert_array_equal(estimate(deleted), estimate(city.values))


def test_it_looks_12_hours_ahead_and_8_days_back(estimate, city):
    whole = estimate(city.values, [2300, 2500, 2800])[:, 1:2]
    np.testing.assert_allclose(estimate(city.values, [2500], start=2500 - 192), whole, rtol=1e-5)
    for first, same in (2513, True), (2512, False):
        later = estimate(changed(city, np.s_[first:], 5), [2300, 2500, 2800])[:, 1:2]
        assert np.allclose(later, whole, rtol=1e-6) == same


def test_one_neighbour_without_weather_is_enough(estimate, city):
    values = changed(city, np.s_[:, :, 6:], np.nan)
    values[:, 2:] = np.nan
    lower, median, upper = estimate(values)
    truth = city.series("Sim-Centre", "PM10")[2500:2800]
    assert ((lower < median) & (median < upper)).all()
    assert np.nanmean(abs(median - truth)) < 0.5 * np.nanstd(truth)


def test_it_follows_an_episode_far_above_its_training_range(estimate, city):
    storm = changed(city, np.s_[2600:2650, :, 1], 20)
    truth, (_, median, _) = storm[2600:2650, 0, 1], estimate(storm, range(2600, 2650))
    assert np.nanmean(truth) > 2 * np.nanmax(city.values[:, 0, 1])
    assert np.nanmean(abs(median - truth)) < 0.25 * np.nanmean(truth)


def test_a_two_week_campaign_is_enough(city, run_here):
    values = city.values.copy()
    values[:1000, 0], values[1336:, 0] = np.nan, np.nan
    sweep = run_here(replace(city, values=values), STUDY)
    (cell,) = sweep.cells(results(sweep).query("best")["key"])
    hours, weights = np.arange(1400, 2800), sweep.workspace.weights(cell.key)
    median = predict(cell.model, weights, city, cell.design, hours).median.ravel()
    truth = city.series("Sim-Centre", "PM10")[hours]
    assert np.nanmean(abs(median - truth)) < 0.15 * np.nanmean(truth)


def test_the_test_period_changes_no_weight(sweep, city, run_here):
    (cell,) = sweep.cells(results(sweep).query("best")["key"])
    other = run_here(replace(city, values=changed(city, np.s_[cell.cuts.test :], 2)), QUICK)
    (key,) = set(results(other).query("best")["key"])
    np.testing.assert_equal(other.workspace.weights(key), sweep.workspace.weights(cell.key))


def test_it_refuses_to_forecast(city, run_here):
    with pytest.raises(InputError, match="study=estimate"):
        run_here(city, f"{STUDY} design.horizon=1 design.ahead=0")


@pytest.mark.slow
def test_athens_beats_regression_by_a_fifth(real_data, run_here):
    panel = read(load_settings(["study=athens", f"data.path={real_data / 'athens'}"]).data).panel
    sweep = run_here(panel, "study=estimate grid.stations=[AGP] grid.pollutants=[PM10]")
    test = results(sweep).query("split == 'test'").set_index("network")
    assert test.loc["virtual", "mae"] < 0.8 * test.loc["regression", "mae"]
    assert 0.85 <= test.loc["virtual", "coverage"] <= 0.95
