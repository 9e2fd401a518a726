"""Zones, hour conventions, short periods and several files in one panel."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from aqlib.errors import InputError
from aqlib.panel import Panel
from aqlib.reading import read, read_forecasts
from aqlib.tables import write_table


def test_sources_with_other_zones_and_conventions_meet_in_the_same_hour(write, values, tmp_path):
    write("pm10.csv", "time,A,B\n2024-07-01 13:00,5,6")
    write("weather.csv", "time (UTC),temp\n2024-07-01 11:00,20")
    reading = read(tmp_path, files={"pm10": {"zone": "UTC+1", "hours": "ending"}})
    noon = "2024-07-01 12:00+01:00"
    assert values(reading) == {
        ("A", "PM10"): {noon: 5},
        ("B", "PM10"): {noon: 6},
        ("A", "temperature"): {noon: 20},
        ("B", "temperature"): {noon: 20},
    }


def test_a_file_without_a_zone_is_not_joined_to_one_with(write, tmp_path):
    write("pm10.csv", "time,A\n2024-07-01T13:00+02:00,5")
    write("weather.csv", "time,temp\n2024-07-01 11:00,20")
    with pytest.raises(InputError, match=r"data\.files\.weather\.zone"):
        read(tmp_path)


@pytest.mark.parametrize("order", [1, -1])
def test_the_repeated_hour_keeps_both_values(write, order):
    rows = [f"2023-10-29 0{hour}:00,{n}" for n, hour in enumerate([1, 2, 2, 3], 1)][::order]
    panel = read(write("A.csv", "\n".join(["time,PM10", *rows])), zone="Europe/Warsaw").panel
    assert panel.values.ravel().tolist() == [1, 2, 3, 4]


def test_a_skipped_hour_shows_that_the_zone_is_wrong(write):
    with pytest.raises(InputError, match="skipped"):
        read(write("A.csv", "time,PM10\n2024-03-31 02:00,1"), zone="Europe/Warsaw")


def test_hours_are_whole_in_a_zone_with_a_half_hour_offset(write, values):
    path = write("A.csv", "time,PM10\n2024-01-01T18:30Z,1\n2024-01-01T19:30Z,2")
    assert values(read(path, zone="Asia/Kolkata"))["A", "PM10"] == {
        "2024-01-02 00:00+05:30": 1,
        "2024-01-02 01:00+05:30": 2,
    }


@pytest.mark.parametrize(("hours", "stamps"), [("beginning", (0, 30)), ("ending", (30, 60))])
def test_short_periods_make_an_hour(write, values, hours, stamps):
    one, two = (pd.Timestamp("2024-01-01 10:00") + pd.Timedelta(minutes=m) for m in stamps)
    path = write("A.csv", f"time,PM10,rain,wd,ws\n{one},10,0.5,0,1\n{two},20,1,270,{3**0.5}")
    found = {
        name: at["2024-01-01 10:00"] for (_, name), at in values(read(path, hours=hours)).items()
    }
    assert found == {"PM10": 15, "rain": 1.5, "wind_direction": 300, "wind_speed": 1.366}


@pytest.mark.parametrize(("rule", "expected"), [("mean", 2), ("first", 1), ("last", 3)])
def test_duplicates_that_disagree_follow_the_setting(write, rule, expected):
    path = write("A.csv", "time,PM10\n2024-01-01 10:00,1\n2024-01-01 10:00,3")
    assert read(path, duplicates=rule).panel.values.item() == expected


def test_a_logger_may_go_from_hours_to_minutes(write):
    stamps = ["00:00", "01:00", "02:00", "03:00", "04:00", "04:20", "04:40"]
    rows = [f"2024-01-01 {stamp},{number}" for number, stamp in enumerate(stamps, 1)]
    panel = read(write("A.csv", "\n".join(["time,PM10", *rows]))).panel
    assert panel.values.ravel().tolist() == [1, 2, 3, 4, 6]


def test_each_station_gets_the_nearest_weather(write, tmp_path):
    write("pm10.csv", "time,A,B\n2024-07-01 13:00,5,6")
    write(
        "met.csv", "time,station,temp,dew point\n2024-07-01 13:00,N,20,10\n2024-07-01 13:00,S,30,9"
    )
    assert "data.coordinates" in read(tmp_path).warnings[-1]
    write("sites.csv", "station,lat,lon\nA,50,10\nB,40,10\nN,51,10\nS,41,10\nX,0,0")
    panel = read(tmp_path).panel
    assert panel.coordinates == {"A": (50, 10), "B": (40, 10)}
    assert [panel.series(name, "temperature")[0] for name in panel.stations] == [20, 30]
    assert panel.series("A", "humidity")[0] == pytest.approx(52.5413, abs=1e-4)


def test_stations_are_renamed_and_chosen(write):
    path = write("pm10.csv", "time,Old,New,B\n2024-07-01 13:00,5,,1\n2024-07-01 14:00,,6,1")
    panel = read(path, rename={"New": "Old"}, stations="New", coordinates={"Old": (1, 2)}).panel
    assert panel.coordinates == {"New": (1, 2)}
    assert (panel.stations, panel.values.ravel().tolist()) == (("New",), [5, 6])


def test_stuck_runs_are_flagged_and_kept(tmp_path):
    times = pd.date_range("2024-01-01", periods=60, freq="h")
    pm10 = np.r_[1:11, [7.5] * 30, 1:21]
    pd.DataFrame({"PM10": pm10, "rain": 0}, times).to_csv(tmp_path / "A.csv")
    reading = read(tmp_path)
    assert reading.stuck.to_numpy().tolist() == [["A", "PM10", times[10], 30, 7.5]]
    assert "stuck" in reading.warnings[-1]
    assert reading.panel.series("A", "PM10").tolist() == pm10.tolist()


def test_forecast_archives_keep_every_issue(write):
    text = """issue_time,valid_time,temp (K)
        2024-01-01 00:00,2024-01-02 06:00,273.15
        2024-01-01 12:00,2024-01-02 06:00,274.15"""
    rows = read_forecasts(write("runs.csv", text), zone="UTC+1")
    assert rows["issue_time"].dt.hour.tolist() == [0, 12]
    assert set(rows["valid_time"]) == {pd.Timestamp("2024-01-02 05:00Z")}
    assert rows[["station", "variable", "value"]].to_numpy().tolist() == [
        ["", "temperature", 0],
        ["", "temperature", 1],
    ]


@st.composite
def panels(draw):
    name = st.text("abŁ7=-,;\"'", min_size=1, max_size=6).filter(lambda text: text[0] != "'")
    stations = sorted(draw(st.sets(name, min_size=1, max_size=3)))
    start = draw(st.sampled_from(["2023-10-28 22:00", "2024-03-30 22:00", "2024-02-29 20:00"]))
    zone = draw(st.sampled_from([None, "UTC", "Europe/Warsaw", "Asia/Kolkata"]))
    times = pd.date_range(start, periods=draw(st.integers(2, 30)), freq="h", tz=zone)
    numbers = st.floats(-4, 50) | st.just(np.nan)
    values = draw(arrays(float, (len(times), len(stations), 3), elements=numbers))
    values[[0, -1]] = 1.5
    return Panel.of(times, stations, ["PM2.5", "NO2", "temperature"], values)


@given(panels(), st.sampled_from([".csv", ".parquet"]), st.booleans())
def test_what_is_written_reads_back_without_the_filled_values(
    tmp_path_factory, panel, ending, fill
):
    path = tmp_path_factory.mktemp("round") / f"out{ending}"
    filled = panel.filled(np.full(panel.values.shape, 7.0), "linear").to_frame()
    write_table(filled if fill else panel.to_frame().drop(columns="origin"), path)
    back = read(path).panel
    assert (back.stations, back.variables) == (panel.stations, panel.variables)
    assert (back.times == panel.times).all()
    np.testing.assert_array_equal(back.values, panel.values)


@given(panels(), st.sampled_from([(",", "."), (";", ","), ("\t", ".")]), st.randoms())
def test_a_shuffled_wide_table_reads_back(tmp_path_factory, panel, marks, random):
    path = tmp_path_factory.mktemp("round") / "wide.csv"
    wide = panel.to_frame().pivot(index=["time", "station"], columns="variable", values="value")
    wide = wide.sample(frac=1, random_state=random.randrange(99))
    wide.to_csv(path, sep=marks[0], decimal=marks[1])
    back = read(path, units={"NO2": "ug/m3", "PM2.5": "ug/m3"}).panel
    assert (back.times == panel.times).all()
    np.testing.assert_array_equal(back.values, panel.values)


def test_a_name_with_a_comma_is_one_name_in_a_message(write):
    path = write("a.csv", 'time,station,PM10\n2024-01-01 00:00,"Mill, North",5')
    with pytest.raises(InputError, match="no station Mill, only 'Mill, North'"):
        read(path, stations="Mill")
