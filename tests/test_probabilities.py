"""Probabilities of exceedance, standards and FAIRMODE's indicator, on cases worked by hand."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import aq_conf
from aqlib.errors import InputError
from aqlib.forecasting import fairmode, verify
from aqlib.panel import Panel
from aqlib.probabilities import Periods, brier_scores
from aqlib.standards import Averaging, Standard

DAY, LEADS = Averaging(period="day"), range(1, 25)


def panel_of(series, start="2021-01-01", zone="UTC"):
    times = pd.date_range(start, periods=len(series), freq="h", tz=zone)
    return Panel.of(times, ["A"], ["PM10"], np.reshape(series, (-1, 1, 1)))


def periods(measured, hours, mean, averaging=DAY, **clock):
    mean = np.broadcast_to(mean, (24, len(hours)))
    forecast = {"mean": mean, "lower": mean / 4, "upper": mean * 4}
    panel = panel_of(measured, **clock)
    return Periods.of(forecast, measured, panel, LEADS, np.array(hours), averaging)


def test_a_day_joins_its_measured_hours_to_the_forecast_and_obeys_the_capture_rule():
    found = periods(np.full(72, 10.0), [5, 17, 23], 50.0)
    today, tomorrow = found.value
    assert today == pytest.approx([(6 * 10 + 18 * 50) / 24, (18 * 10 + 6 * 50) / 24, 50])
    np.testing.assert_equal(tomorrow, [np.nan, 50, np.nan])  # 6, 18 and 0 hours are forecast
    assert found.start.tolist() == [[0, 0, 24], [24, 24, 48]]


def test_days_follow_the_local_clock_when_it_changes():
    found = periods(np.arange(96.0), [23, 46], 1.0, start="2021-03-27", zone="Europe/Warsaw")
    assert found.start[0].tolist() == [24, 47]
    assert found.observed[0] == pytest.approx([np.mean(range(24, 47)), np.mean(range(47, 71))])


def test_probabilities_come_true_as_often_as_they_say():
    random, days = np.random.default_rng(0), 4000
    mean = random.uniform(20, 80, days)
    measured = (mean * random.lognormal(0.2, 0.25, days)).repeat(24)  # the forecast is biased
    hours = np.arange(23, 24 * days - 24, 24)
    earlier, later = (periods(measured, hours[n::2], mean[1:][n::2]) for n in (0, 1))
    chance, exceeded = later.probability(earlier.calibration(), 60)[0], later.observed[0] > 60
    for low in (0, 0.25, 0.5, 0.75):
        alike = (low <= chance) & (chance < low + 0.25)
        assert exceeded[alike].mean() == pytest.approx(chance[alike].mean(), abs=0.06)


def test_a_peak_that_has_been_measured_is_certain_and_few_cases_give_no_probability():
    measured = np.tile(np.repeat([5.0, 200.0, 5.0], 8), 3)
    evening = periods(measured, [20], 5.0, Averaging(period="max8h"))
    assert evening.probability(np.tile([[0.0], [0.2]], 48), 120)[0] == 1
    assert np.isnan(evening.probability(evening.calibration(), 120)).all()


def test_brier_skill_is_against_the_base_rate():
    chance, observed = np.array([0.9, 0.2, 0.2, 0.1, 0.5]), np.array([9, 1, 1, 1, np.nan])
    scores = brier_scores(chance, observed, 5)
    assert scores == pytest.approx({"brier": 0.025, "brier_skill": 1 - 0.025 / 0.1875})
    assert brier_scores(chance, observed, 50)["brier_skill"] is None


def issued(panel, hours, value):
    issue = np.repeat(hours, 24)
    times = {"issue_time": panel.times[issue]}
    times["valid_time"] = times["issue_time"] + pd.to_timedelta(np.tile(LEADS, len(hours)), "h")
    return pd.DataFrame({"station": "A", "pollutant": "PM10", **times, "value": value})


def test_fairmode_and_verification_by_hand():
    panel = panel_of(np.repeat([50.0, 70.0, 40.0], 24))
    forecasts = issued(panel, [23, 47, 71], 60.0)
    # U(50) = 0.28 * 50 = 14, and U(70) = 0.28 * sqrt(0.9375 * 4900 + 156.25) = 19.298.
    expected = np.sqrt((10**2 + 20**2) / ((20 + 14) ** 2 + (30 + 19.298) ** 2))
    earlier = issued(panel, [20], 900.0)  # only a day's last issue counts
    (row,) = fairmode(pd.concat([earlier, forecasts]), panel).itertuples()
    assert (row.day, row.n, row.mqi, row.passed) == (0, 2, pytest.approx(expected, 1e-4), True)

    verified = verify(forecasts, panel)
    (row,) = verified.scores.itertuples()
    assert (row.n, row.mae, row.persistence_mae, verified.unverified) == (48, 15, 25, 24)
    assert row.skill == pytest.approx(1 - np.sqrt(500 / 1300))


@pytest.mark.parametrize("path", sorted(Path(aq_conf.__file__).parent.glob("standard/*.yaml")))
def test_no_shipped_standard_gives_carbon_monoxide_in_milligrams(path):
    limits = Standard.load(path).limits
    assert limits
    assert all((limit.value > 1000) == (limit.pollutant == "CO") for limit in limits)


def test_a_mistyped_pollutant_is_named_and_not_passed_over(tmp_path):
    limit = "{pollutant: PM25, period: day, value: 9}"
    (path := tmp_path / "own.yaml").write_text(
        f"name: x\nvalid_from: 2020-01-01\nlimits: [{limit}]"
    )
    with pytest.raises(InputError, match="PM25 is not one of"):
        Standard.load(path)
