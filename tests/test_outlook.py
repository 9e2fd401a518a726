"""Weather forecasts as an input."""

import numpy as np
import pandas as pd
import pytest
from forecasts import QUICK, saved, swept, weather_runs

from aq_flows.config import load_settings
from aq_flows.issue import Request
from aqlib.errors import InputError
from aqlib.forecasting import export, forecast
from aqlib.outlook import with_forecasts
from aqlib.predictions import predictions
from aqlib.reading import read_forecasts
from aqlib.results import results
from aqlib.tables import write_table


def rows(variable, *triples):
    table = pd.DataFrame(triples, columns=["issue_time", "valid_time", "value"])
    for name in ("issue_time", "valid_time"):
        table[name] = pd.Timestamp("2021-01-01", tz="UTC") + pd.to_timedelta(table[name], "h")
    return table.assign(station="", variable=variable)


def test_each_hour_gets_the_newest_run_issued_by_then(city):
    runs = [(issue, valid, issue) for issue in (2, 4.5) for valid in range(5, 12)]
    joined = with_forecasts(city.hours(stop=8), rows("temperature", *runs), horizon=3)
    seen = joined.series("weather forecast +3 h", "temperature")
    np.testing.assert_equal(seen, [np.nan, np.nan, 2, 2, 2, 4.5, 4.5, 4.5])


def test_coarse_steps_are_interpolated_and_directions_go_through_north(city):
    steps = [
        rows("temperature", (0, 0, 0), (0, 6, 12)),
        rows("wind_direction", (0, 0, 350), (0, 6, 10)),
    ]
    joined = with_forecasts(city.hours(stop=2), pd.concat(steps), horizon=3)
    assert joined.series("weather forecast +3 h", "temperature") == pytest.approx([4, 6])
    assert joined.series("weather forecast +3 h", "wind_direction")[1] == pytest.approx(0, abs=1e-6)


def test_training_needs_issue_times(city):
    with pytest.raises(InputError, match="issue_time"):
        with_forecasts(city, rows("rain", (0, 1, 0)).assign(issue_time=pd.NaT), 24)


def test_the_papers_studies_refuse_future_weather():
    with pytest.raises(InputError, match="study=forecast"):
        load_settings(["weather.observed=true"])


@pytest.fixture(scope="module")
def archive(city, tmp_path_factory):
    path = tmp_path_factory.mktemp("weather") / "runs.csv"
    wide = weather_runs(city).pivot(
        index=["issue_time", "valid_time"], columns="variable", values="value"
    )
    write_table(wide.reset_index(), path)
    return path


@pytest.fixture(scope="module")
def sweep(city, archive):
    overrides = f"{QUICK} grid.pollutants=PM10 weather.path={archive} weather.observed=true"
    return swept(city, overrides, archive.parent / "home")


def test_observed_weather_is_labelled_and_never_wins(sweep):
    table = results(sweep)
    bound = table[table["role"] == "bound"]
    assert bound["network"].str.contains("upper bound").all() and len(bound) == 16
    assert not bound["best"].any()
    assert [member.network for member in export(sweep).manifest.members] == ["pooled"]
    assert "upper bound" in export(sweep, observed_weather=True).manifest.caveats[-1]


def test_a_replay_takes_the_runs_that_the_sweep_took_and_no_later_one(city, sweep, archive):
    model, runs, at = export(sweep), read_forecasts(archive), city.times[2705]
    runs.loc[runs["issue_time"] > at, "value"] = 1.0
    issued = forecast(model, city, at=at, weather=runs)
    scored = predictions(sweep, splits=("test",)).query("network == 'pooled' and issue_time == @at")
    np.testing.assert_allclose(issued.hours["mean"], scored["predicted"], rtol=1e-4)
    assert not any("weather" in warning for warning in issued.warnings)

    without = forecast(model, city, at=at)
    assert "No weather forecast was issued" in without.warnings[-1]
    assert not np.allclose(without.hours["mean"], scored["predicted"], rtol=1e-2)
    windless = forecast(model, city, at=at, weather=runs[runs["variable"] != "wind_speed"])
    assert "lacks wind_speed for 24" in windless.warnings[-1]


def test_a_weather_file_has_settings_of_its_own(city, sweep, archive, tmp_path):
    export(sweep).save(tmp_path / "model")
    runs = pd.read_csv(archive)
    runs.assign(wind_speed=3.6 * runs["wind_speed"]).to_csv(tmp_path / "kmh.csv", index=False)
    latest = str(saved(city.hours(2500, 2701), tmp_path / "latest.csv"))
    plain = Request.of(tmp_path / "model", [latest], archive, None).issue()
    stated = [latest, "weather.units.wind_speed=km/h"]
    converted = Request.of(tmp_path / "model", stated, tmp_path / "kmh.csv", None).issue()
    pd.testing.assert_frame_equal(plain.hours, converted.hours, rtol=1e-4)
    assert any("weather.units" in warning for warning in plain.warnings)


def test_a_file_without_issue_times_serves_now_but_not_a_replay(city, sweep, archive):
    model, runs, at = export(sweep), read_forecasts(archive), city.times[2700]
    undated = runs[runs["issue_time"] == at].assign(issue_time=pd.NaT)
    live = forecast(model, city.hours(stop=2701), weather=undated)
    pd.testing.assert_frame_equal(live.hours, forecast(model, city, at=at, weather=runs).hours)
    with pytest.raises(InputError, match="issue_time"):
        forecast(model, city, at=at, weather=undated)
