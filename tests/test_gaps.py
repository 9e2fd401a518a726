from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load, save
from scipy.stats import linregress

from aqlib import geo
from aqlib.gaps import (
    LearnedFiller,
    LinearFiller,
    StepwiseFiller,
    evaluate,
    hiding,
    joint,
    neighbour_regressions,
)
from aqlib.gaps.gaussian import Autoregression
from aqlib.panel import Panel
from aqlib.simulate import simulated_city

NAN = np.nan
FILLERS = [
    kind(causal=causal, **settings)
    for kind, settings in [(LinearFiller, {}), (StepwiseFiller, {}), (LearnedFiller, {"steps": 40})]
    for causal in (False, True)
]


def panel_of(coordinates=None, **stations):
    """Each station is a mapping from variables to hourly values."""
    variables = list(dict.fromkeys(name for series in stations.values() for name in series))
    frames = [pd.DataFrame(series).reindex(columns=variables) for series in stations.values()]
    times = pd.date_range("2020-01-01", periods=len(frames[0]), freq="h")
    return Panel.of(times, list(stations), variables, np.stack(frames, axis=1), coordinates)


def filled_by(filler, panel):
    return filler.fill(filler.fit(panel), panel)


def without(panel, where):
    values = panel.values.copy()
    values[where] = NAN
    return replace(panel, values=values)


@pytest.fixture(scope="module")
def town():
    variables = ["PM2.5", "PM10", "rain", "wind_direction", "humidity"]
    return simulated_city(days=25, gaps=0.1).select(variables=variables)


@pytest.fixture(scope="module", params=FILLERS, ids=lambda f: f"{f.method}-{f.causal}")
def fitted(request, town):
    return request.param, load(save(request.param.fit(town.hours(stop=400))))


def test_distances_and_bearings_match_known_ones():
    places = {"Dongsi": (39.929, 116.417), "Huairou": (40.328, 116.628), "N": (40.929, 116.417)}
    panel = panel_of(places, **{name: {"PM10": [1]} for name in [*places, "unplaced"]})
    assert geo.distances(panel)[0] == pytest.approx([0, 47.86, 111.19, NAN], abs=0.01, nan_ok=True)
    assert geo.bearings(panel)[[0, 2, 0], [2, 0, 1]] == pytest.approx([0, 180, 22], abs=0.1)


@given(st.lists(st.one_of(st.just(NAN), st.floats(0, 500)), min_size=1, max_size=24))
def test_linear_equals_pandas(values):
    panel, series = panel_of(A={"PM10": values}), pd.Series(values)
    for causal, expected in [
        (False, series.interpolate(limit_direction="both")),
        (True, series.ffill()),
    ]:
        filled = filled_by(LinearFiller(causal=causal), panel)
        np.testing.assert_allclose(filled.series("A", "PM10"), expected, atol=1e-9)


def test_nearby_hours_averages_or_steps_towards_the_median():
    panel = panel_of(A={"PM10": [10, NAN, NAN, 20, 50, *[NAN] * 10, 0]})
    ahead, causal = (
        filled_by(StepwiseFiller(causal=causal), panel).series("A", "PM10")
        for causal in (False, True)
    )
    np.testing.assert_equal(ahead, [10, 15, 15, 20, 50, *[49] * 5, NAN, *[1] * 4, 0])
    np.testing.assert_equal(causal, [10, 11, 11, 20, 50, *[49] * 5, *[NAN] * 5, 0])


@pytest.mark.parametrize("filler", [LinearFiller(), StepwiseFiller()])
def test_wind_turns_the_short_way(filler):
    filled = filled_by(filler, panel_of(A={"wind_direction": [350, NAN, 20]}))
    assert filled.series("A", "wind_direction")[1] == pytest.approx(5)


def test_the_nearest_reporting_station_upwind_is_copied():
    panel = panel_of(
        {"A": (0, 0), "N": (0.02, 0), "NN": (0.05, 0), "E": (0, 0.02), "far S": (-0.2, 0)},
        A={"PM10": [9, *[NAN] * 5], "wind_direction": [0, 350, 10, 90, 180, 270]},
        N={"PM10": [1, 1, NAN, 1, 1, 1]},
        NN={"PM10": [2] * 6},
        E={"PM10": [3] * 6},
        **{"far S": {"PM10": [4] * 6}},
    )
    filled = filled_by(StepwiseFiller(steps=["upwind_neighbour"]), panel)
    np.testing.assert_equal(filled.series("A", "PM10"), [9, 1, 2, 3, NAN, NAN])


@pytest.mark.parametrize(
    ("coordinates", "donor"),
    [({"A": (0, 0), "near": (0, 0.01), "alike": (0, 0.5)}, "near"), (None, "alike")],
)
def test_regression_takes_the_nearest_or_else_the_best_fitting_station(coordinates, donor):
    truth, noise = np.random.default_rng(0).uniform(10, 90, (2, 100))
    others = {"near": {"PM10": truth + noise}, "alike": {"PM10": truth / 2 + noise / 50}}
    panel = panel_of(coordinates, A={"PM10": [NAN, *truth[1:]]}, **others)
    line = linregress(others[donor]["PM10"][1:], truth[1:])
    filled = filled_by(StepwiseFiller(steps=["neighbour_regression"]), panel)
    assert filled.values[0, 0, 0] == pytest.approx(
        line.slope * others[donor]["PM10"][0] + line.intercept
    )
    row = neighbour_regressions(panel).set_index(["station", "neighbour"]).loc["A", donor]
    assert [row.slope, row.r2, row.hours] == pytest.approx([line.slope, line.rvalue**2, 99])


@pytest.mark.parametrize("causal", [False, True])
def test_elimination_equals_dense_gaussian_conditioning(causal):
    random, hours, width = np.random.default_rng(0), 7, 3
    whitener = np.tril(random.normal(0, 0.4, (2 * width, 2 * width))) + 2 * np.eye(2 * width)
    to_surprises = np.zeros((hours * width, hours * width))
    to_surprises[:width, :width] = whitener[:width, :width]
    for at in range(width, hours * width, width):
        to_surprises[at : at + width, at - width : at + width] = whitener[width:]
    covariance = np.linalg.inv(to_surprises.T @ to_surprises)
    episode = np.where(random.random((hours, width)) < 0.4, NAN, random.normal(size=(hours, width)))
    episode[2], episode[4] = NAN, 1

    completed, flat = Autoregression(whitener).complete(episode, causal=causal), episode.ravel()
    for hour in range(hours):
        given = np.flatnonzero(~np.isnan(flat[: (hour + 1) * width if causal else None]))
        mean = covariance[:, given] @ np.linalg.solve(covariance[np.ix_(given, given)], flat[given])
        np.testing.assert_allclose(completed[hour], mean.reshape(hours, width)[hour], atol=1e-10)


def test_measured_values_stay_and_filled_ones_are_marked_and_physical(fitted, town):
    filler, weights = fitted
    filled, measured = filler.fill(weights, town), ~np.isnan(town.values)
    np.testing.assert_array_equal(filled.values[measured], town.values[measured])
    np.testing.assert_array_equal(filled.origin > 0, ~measured & ~np.isnan(filled.values))
    assert (filled.origin[~measured] > 0).mean() > 0.95
    assert np.nanmin(filled.values) >= 0
    assert (np.nanmax(filled.values[..., 3:], axis=(0, 1)) <= [360, 100]).all()


def test_only_the_causal_form_ignores_later_hours(fitted, town):
    filler, weights = fitted
    whole = filler.fill(weights, town).values
    same = [
        np.allclose(
            filler.fill(weights, town.hours(stop=stop)).values,
            whole[:stop],
            0,
            1e-3,
            equal_nan=True,
        )
        for stop in (1, 310, 455, 530)
    ]
    assert all(same) == filler.causal


@pytest.mark.parametrize("start", [130, 201, 250])
def test_memory_hours_of_history_give_the_same_values(fitted, town, start):
    filler, weights = fitted
    panel = without(town, np.s_[100:, 1])  # a station that is down for all of the short panel
    short = replace(panel.hours(start), coordinates={})
    np.testing.assert_allclose(
        filler.fill(weights, short).values[filler.memory :],
        filler.fill(weights, panel).values[start + filler.memory :],
        atol=1e-3,
    )


def test_a_value_with_nothing_to_go_on_stays_empty(fitted, town):
    filler, weights = fitted
    assert np.isnan(filler.fill(weights, without(town, np.s_[200:300])).values[224:276]).all()
    assert np.isnan(filler.fill(weights, without(town, np.s_[:])).values).all()


@pytest.mark.parametrize("filler", FILLERS[::2])
def test_a_variable_that_a_station_never_measured_is_not_made_up(filler, town):
    filled = filled_by(filler, without(town.hours(stop=200), np.s_[:, 0, 1]))
    assert np.isnan(filled.values[:, 0, 1]).all()
    assert (filled.origin[:, 1:, 1] > 0).any()


@pytest.mark.parametrize("hours", [1, 2, 30, 100])
def test_learned_copes_with_tiny_constant_and_empty_records(hours):
    gappy = np.where(np.arange(hours) % 10 == 5, NAN, 1.0)
    panel = panel_of(A={"PM10": 7 * gappy, "rain": 0 * gappy, "O3": NAN * gappy})
    filled = filled_by(LearnedFiller(), panel)
    assert filled.values[:, 0, :2] == pytest.approx(np.tile([7, 0], (hours, 1)), abs=0.1)


def test_one_station_is_filled_from_its_other_variables(city):
    panel, gap = city.select(stations=["Sim-East"]).hours(stop=1000), np.s_[500:600, 0, 0]
    filled = filled_by(LearnedFiller(steps=40), without(panel, gap))
    assert not np.isnan(filled.values[gap]).any()
    assert pd.Series(filled.values[gap]).corr(pd.Series(panel.values[gap])) > 0.6


def test_a_large_network_is_split_into_groups_of_similar_stations(monkeypatch):
    monkeypatch.setattr(joint, "MOST_SERIES", 3)
    random = np.random.default_rng(0)
    values = np.tile(random.normal(size=(200, 2)), 3) + random.normal(0, 0.3, (200, 6))
    group = joint.fit_joint(values[..., None], np.arange(200) % 24, random)["group"].ravel()
    assert sorted([group[::2].tolist(), group[1::2].tolist()]) == [[0, 0, 0], [1, 1, 1]]


def test_hidden_runs_are_like_the_real_gaps():
    empty = np.zeros((20_000, 3, 2), bool)
    empty[np.arange(20_000) % 700 < 7, 0] = True
    hidden = hiding.runs(empty, 0.05, np.random.default_rng(0))
    edges = np.flatnonzero(np.diff(hidden[..., 0].T.ravel(), prepend=0, append=0))
    assert np.median(edges[1::2] - edges[::2]) == 7
    assert hidden.mean() == pytest.approx(0.05, rel=0.2)
    assert (hidden[..., 0] == hidden[..., 1]).all()
    assert not (hidden & empty).any()


def test_learned_beats_the_simple_methods_on_runs(city):
    panel = city.select(variables=["PM2.5", "PM10", "NO2"]).hours(stop=2000)
    fillers = {filler.method: filler for filler in FILLERS[::2]}
    errors = evaluate(panel, fillers).query("pattern == 'runs'").groupby("method")["mae"].sum()
    assert errors["learned"] < 0.9 * errors[["linear", "paper"]].min()


def test_the_network_learns_to_copy_a_shared_sensor():
    random = np.random.default_rng(0)
    own, shared = random.gamma(2, 1, (2, 3000))
    linked = np.arange(3000) // 250 % 2 == 0  # a Gaussian model cannot tell when
    panel = panel_of(A={"wind_speed": np.where(linked, shared, own)}, B={"wind_speed": shared})
    fillers = {"gaussian": LearnedFiller(steps=0), "corrected": LearnedFiller()}
    errors = evaluate(panel, fillers).query("pattern == 'points'").set_index("method")["mae"]
    assert errors["corrected"] < 0.9 * errors["gaussian"]
