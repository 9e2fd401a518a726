"""Real files against answers that were worked out without this reader."""

import numpy as np
import pandas as pd
import pytest

from aq_flows.config import data_source
from aqlib.errors import InputError
from aqlib.reading import read


@pytest.mark.parametrize(
    ("name", "station", "variable", "count", "mean", "first"),
    [
        ("eea_legacy_csv", None, "PM10", 7684, 29.7965, "2013-01-01 01:00+01:00"),
        ("openaq_archive/location-10506-20220101.csv.gz", None, "PM10", 24, 13.5658, None),
        ("openaq_archive/location-10506-20220102.csv.gz", None, "PM10", 22, 16.4888, None),
        ("openaq_archive/location-10506-20220327.csv.gz", None, "PM10", 23, 24.3437, None),
        ("us_epa_aqs_api", None, "PM2.5", 1234, 9.2431, "2019-08-01 05:00Z"),
        ("airnow_embassy", None, "PM2.5", 7179, 22.3693, None),
        ("uk_air", None, "NO2", 8737, 6.7563, "2024-01-01 00:00Z"),
        ("gios_xlsx/2012_PM25_1g.xlsx", "DsWrocWisA", "PM2.5", 7854, 30.7177, None),
        ("gios_xlsx/2016_PM25_1g.xlsx", "DsJelGorOgin", "PM2.5", 8663, 22.3851, None),
        ("greek_ministry_dat", "PAT", "O3", 41261, 17.7035, None),
        ("india_cpcb_xlsx", None, "PM2.5", 7889, 30.6234, None),
        ("uci_air_quality_italy", None, "NO2", 7715, 113.0913, None),
    ],
)
def test_real_files_need_no_settings(real_data, name, station, variable, count, mean, first):
    panel = read(real_data / "formats" / name).panel
    values = panel.series(station or panel.stations[0], variable)
    assert np.isfinite(values).sum() == count
    assert np.nanmean(values) == pytest.approx(mean, abs=5e-5)
    assert first is None or panel.times[0] == pd.Timestamp(first)


def test_one_implausible_gas_brings_a_question_about_all(real_data):
    path = real_data / "formats/openair_csv"
    with pytest.raises(InputError, match="SO2, NO2, CO, O3"):
        read(path)
    panel = read(path, units={"gases": "ppb", "CO": "ppm"}, station="A").panel
    pm10 = panel.series("A", "PM10")
    assert (len(pm10), np.isfinite(pm10).sum()) == (65533, 63372)
    assert np.nanmean(pm10) == pytest.approx(34.3819, abs=5e-5)
    assert panel.series("A", "NO2")[0] == pytest.approx(39 * 1.913, rel=1e-3)


def test_daily_values_are_refused(real_data):
    with pytest.raises(InputError, match="daily"):
        read(real_data / "formats/seoul_daily_cp949")


@pytest.mark.parametrize(
    ("config", "stations", "first", "time", "variable", "value"),
    [
        ("athens", 9, "2016-01-01 00:00+02:00", "2016-01-01 00:00Z", "wind_speed", 11.2 / 3.6),
        ("tricity", 3, "2003-01-01 00:00+01:00", "2003-01-01 00:00+01:00", "PM10", 86),
        ("krakow", 8, "2017-01-01 00:00+01:00", "2017-10-29 02:00+01:00", "pressure", 997.5),
    ],
)
def test_a_folder_is_one_panel(real_data, config, stations, first, time, variable, value):
    panel = read(data_source([str(real_data / config), f"data={config}"])).panel
    assert (len(panel.stations), panel.times[0]) == (stations, pd.Timestamp(first))
    hour = panel.times.get_loc(pd.Timestamp(time))
    assert panel.series(panel.stations[-1], variable)[hour] == pytest.approx(value)


def test_beijing_is_read_value_for_value(real_data):
    panel = read(real_data / "beijing").panel
    assert panel.values.shape == (35064, 12, 13)
    for path in (real_data / "beijing").iterdir():
        table = pd.read_csv(path)
        ours = panel.values[:, panel.stations.index(table["station"][0]), [*range(10), 11]]
        np.testing.assert_array_equal(ours, table.loc[:, "PM2.5":"WSPM"].drop(columns="wd"))
