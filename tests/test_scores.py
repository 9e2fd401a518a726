import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import pearsonr
from sklearn import metrics

from aqlib.exceedance import by_day, daily_value, exceedance_scores
from aqlib.importance import garson
from aqlib.scores import error_scores, interval_scores
from aqlib.standards import Limit


@given(seed=st.integers(0, 10_000))
def test_scores_match_outside_implementations_by_lead_and_pooled(seed):
    observed, mean, median, stale = np.random.default_rng(seed).gamma(2, 30, (4, 3, 50))
    observed[observed > 120] = np.nan
    scores = error_scores(observed, mean, median, stale)
    for place, lead in enumerate([0, 1, 2, slice(None)]):
        seen = ~np.isnan(observed[lead])
        o, p, m, s = (values[lead][seen] for values in (observed, mean, median, stale))
        rmse = metrics.root_mean_squared_error(o, p)
        assert {name: column[place] for name, column in scores.items()} == pytest.approx(
            {
                "n": len(o),
                "mae": metrics.mean_absolute_error(o, m),
                "mae_sd": np.abs(o - m).std(),
                "mb": (p - o).mean(),
                "rmse": rmse,
                "r": pearsonr(o, p)[0],
                "r2": pearsonr(o, p)[0] ** 2,
                "ia": 1 - sum((p - o) ** 2) / sum((abs(p - o.mean()) + abs(o - o.mean())) ** 2),
                "fb": 2 * (o.mean() - p.mean()) / (o.mean() + p.mean()),
                "skill": 1 - rmse / metrics.root_mean_squared_error(o, s),
            }
        )


def test_undefined_scores_are_empty():
    observed = np.array([[1.0, 2.0, 4.0], [np.nan] * 3], np.float32)
    scores = error_scores(observed, np.full((2, 3), 0.1, np.float32))
    assert np.isnan([*scores["r"], *scores["skill"], scores["rmse"][1]]).all()
    assert scores["n"].tolist() == [3, 0, 3]


def test_interval_scores():
    observed = np.array([[1.0, 5.0, 12.0, np.nan]])
    bounds = {0.05: 2.0, 0.5: 6.0, 0.95: 10.0}
    scores = interval_scores(observed, *(np.full((1, 4), value) for value in bounds.values()))
    losses = [metrics.mean_pinball_loss([1, 5, 12], [v] * 3, alpha=q) for q, v in bounds.items()]
    assert [column[-1] for column in scores.values()] == pytest.approx([1 / 3, 8, np.mean(losses)])


def test_exceedance_rates_reproduce_the_beijing_papers_table_7():
    observed, predicted = np.repeat([[20, 20, 10, 10], [20, 10, 20, 10]], [1397, 38, 18, 5], axis=1)
    scores = exceedance_scores(observed, predicted, 15)
    rates = [round(100 * scores[name], 2) for name in ("tpr", "fpr", "far", "si")]
    assert rates == [97.35, 78.26, 1.27, 96.16]


def test_a_rate_without_events_is_empty():
    assert exceedance_scores(np.array([1.0]), np.array([2.0]), 15)["tpr"] is None


def test_a_day_is_judged_once_from_the_evening_before(city):
    hours, leads = np.arange(100), range(1, 25)
    issued = np.tile(hours, (24, 1))
    days = by_day(issued, city, leads, hours)
    assert np.isnan(days[[0, 5]]).all()
    assert (days[1:5].T == [23, 47, 71, 95]).all()


def test_daily_values_need_three_quarters_of_their_hours():
    days = np.tile(np.arange(24.0), (3, 1))
    days[1, :6] = days[2, :7] = np.nan
    means = daily_value(days, Limit(pollutant="PM10", period="day", value=45))
    peaks = daily_value(days, Limit(pollutant="O3", period="max8h", value=100))
    np.testing.assert_array_equal([means, peaks], [[11.5, 14.5, np.nan], [19.5, 19.5, np.nan]])


def test_garson_keeps_the_output_weights():
    shares = garson(np.array([[1, -2, 1], [3, 1, -4]]), np.array([[2, -0.5]]))
    assert shares == pytest.approx([0.275, 0.425, 0.3])
