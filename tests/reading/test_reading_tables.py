"""Ordinary tables, as people save and type them."""

from datetime import date, datetime, time, timedelta

import pandas as pd
import pytest

from aqlib.errors import InputError
from aqlib.reading import read

FIRST, SECOND = "2024-03-14 23:00", "2024-03-15 00:00"
PM10 = {FIRST: 12.5, SECOND: 14}
OTHER = {FIRST: 20, SECOND: 21}


@pytest.mark.parametrize(
    "text",
    [
        "time,PM10\n2024-03-14 23:00,12.5\n2024-03-15 00:00,14",
        "Datum;Uhrzeit;PM10 [µg/m³];;\n14.03.2024;23:00;12,5;;\n;;;;\n15.03.2024;00:00;14;;",
        "date\tpm_10\n03/14/2024 11:00 PM\t12.5\n03/15/2024 12:00 AM\t14",
        "date|hour|PM₁₀\n20240314|23|12.5\n20240315|0|14",
        "year month day hour pm10\n2024  3 14 23 12.5\n2024  3 15  0 14.0",
        "date,time,pm10_ugm3\n14-Mar-24,2300,12.5\n15-Mar-24,0,14",
        'when,PM10\n"Thu, 14 March 2024 23:00",12.5\n"March 15, 2024 0:00",14',
        ",pm10\n2024-03-15T00:00:00,14\n2024-03-14T23:00:00,12.5",
        "time,pm10\n2024031423,12.5\n2024031500,14",
        "time,pm10\n45365.958333,12.5\n45366,14",
        "date,time,pm10\n14/03/24,23:00-00:00,12.5\n15/03/24,00:00-01:00,14",
        "date,hour,pm10\n2024-03-14,24,12.5\n2024-03-15,1,14",
        "start,end,pm10\n2024-03-14 23:00,2024-03-15 00:00,12.5\n"
        "2024-03-15 00:00,2024-03-15 01:00,14",
        "time_end,pm10\n2024-03-15 00:00,12.5\n2024-03-15 01:00,14",
        "time,PM10 (mg/m3)\n2024-03-14 23:00,0.0125\n2024-03-15 00:00,0.014",
        "time,PM10\n,mg/m3\n2024-03-14 23:00,0.0125\n2024-03-15 00:00,0.014",
        "time,PM10\n2024-03-14 23:00,12.5 µg/m³\n2024-03-15 00:00,14 µg/m³",
        'time, PM10\n2024-03-14 23:00, "12,5"\n2024-03-15 00:00, "14"',
        "time,PM1.0,PM10,PM10_AQI,PM10 max\n2024-03-14 23:00,1,12.5,7,9\n2024-03-15 00:00,1,14,7,9",
        "time,pollutant,value\n2024-03-14 23:00,pm10,12.5\n2024-03-15 00:00,PM10,14\n"
        "2024-03-15 00:00,NOx,5",
        "Report\nExported,2024-04-01\n\ntime,PM10\n2024-03-14 23:00,12.5\n2024-03-15 00:00,14\n"
        "Mean,13.25\nEnd of report",
        "date,time,pm10\n2024-03-14,22:00,\n,23:00,12.5\n2024-03-15,00:00,14",
        "Hourly dust in mg/m3\ntime,PM10\n2024-03-14 23:00,0.0125\n2024-03-15 00:00,0.014",
        "time,name,value\n2024-03-14 23:00,pm10,12.5\n2024-03-15 00:00,pm10,14",
        "id,year,month,day,hour,PM10\n1,2024,3,14,23,12.5\n2,2024,3,15,0,14\nTotal,4048,6,29,23,26",
        "time,PM10,NOx\n2024-03-14 23:00,12.5,1\ntime,NOx,PM10\n2024-03-15 00:00,1,14",
        'sep=;\n"date";"PM10"\n"1";2024-03-14 23:00;12.5\n"2";2024-03-15 00:00;14',
        "date,hour,pm10\n2024-03-14,23,12.5\n2024-03-15,0,14\n,1,\n,2,",
    ],
)
def test_every_spelling_of_one_series_gives_the_same_values(write, values, text):
    assert values(read(write("Mill.csv", text))) == {("Mill", "PM10"): PM10}


@pytest.mark.parametrize(
    ("name", "top"),
    [
        ("pm10.csv", "time,A,B"),
        ("x.csv", "time,A_PM10,B_PM10"),
        ("x.csv", "time,PM10 (A),PM10 (B)"),
        ("x.csv", "time,A (PM10),B (PM10)"),
        ("x.csv", "time,pm10 A [ug/m3],pm10 B [ug/m3]"),
        ("x.csv", ",A,B\ntime,PM10,PM10"),
        ("x.csv", ",PM10,\ntime,A,B"),
        ("x.csv", "Station,A,B\nPollutant,PM10,PM10\nUnit,ug/m3,ug/m3"),
        ("x.csv", "station,A,B\nvariable,PM10,PM10\ntime,,"),
    ],
)
def test_a_column_for_each_station(write, values, name, top):
    path = write(name, f"{top}\n{FIRST},12.5,20\n{SECOND},14,21")
    assert values(read(path)) == {("A", "PM10"): PM10, ("B", "PM10"): OTHER}


def test_stations_in_columns_and_variables_in_rows(write, values):
    text = f"time,pollutant,A,B\n{FIRST},PM10,12.5,20\n{SECOND},PM10,14,21"
    assert values(read(write("x.csv", text))) == {("A", "PM10"): PM10, ("B", "PM10"): OTHER}


def test_the_rows_above_the_header_may_state_the_facts(write, values):
    text = "Station: Mill\nTime zone,UTC\nHour ending values\ntime,PM10\n2024-03-15 00:00,3"
    assert values(read(write("x.csv", text))) == {("Mill", "PM10"): {f"{FIRST}+00:00": 3}}


def test_the_best_named_column_gives_the_station_unless_several_are_stated(write):
    path = write("x.csv", f"time,city,site,PM10\n{FIRST},Leeds,Mill,1")
    assert read(path).panel.stations == ("Mill",)
    assert read(path, columns={"station": ["city", "site"]}).panel.stations == ("Leeds-Mill",)


def test_station_codes_may_look_like_other_names(write):
    panel = read(write("no2.csv", f"time,BIR,LON,MAN,VAL,temperature\n{FIRST},1,2,3,4,5")).panel
    assert panel.stations == ("BIR", "LON", "MAN", "VAL")
    assert panel.values[0].tolist() == [[1, 5], [2, 5], [3, 5], [4, 5]]


def test_station_codes_stay_text_and_spellings_unite(write):
    text = f"time,site,PM10\n{FIRST},007,1\n{FIRST},NA,2\n{FIRST},Łódź,3\n{SECOND}, łódź ,4"
    assert read(write("x.csv", text)).panel.stations == ("007", "NA", "Łódź")


def test_files_without_stations_are_named_without_their_dates(write, values, tmp_path):
    write("A_2024-03-14.csv", f"time,PM10\n{FIRST},12.5")
    write("A_2024-03-15.csv", f"time,PM10\n{SECOND},14")
    write("B/pm10_2024.csv", f"time,value\n{FIRST},20\n{SECOND},21")
    assert values(read(tmp_path)) == {("A", "PM10"): PM10, ("B", "PM10"): OTHER}


def test_folders_tell_files_of_one_name_apart(write):
    paths = [write(f"{name}/2024.csv", f"time,PM10\n{FIRST},1") for name in "AB"]
    assert (
        read(paths).panel.stations == read([p.parent for p in paths]).panel.stations == ("A", "B")
    )


def test_a_folders_name_does_not_relabel_other_quantities(write, values, tmp_path):
    write("pm10/2024.csv", f"time,A\n{FIRST},1")
    write("pm10/nox.csv", f"time,B\n{FIRST},2")
    write("pm10/weather.csv", f"time,temp,cloud,snow\n{FIRST},3,4,5")
    assert values(read(tmp_path)) == {("A", "PM10"): {FIRST: 1}, ("A", "temperature"): {FIRST: 3}}


def test_workbook_with_a_sheet_for_each_station(write, values):
    header = ["Date", "Time", "PM10"]
    sheets = {
        "Notes": [["Ratified data"]],
        "A": [[], header, [date(2024, 3, 14), time(23), 12.5], [date(2024, 3, 15), time(0), "14"]],
        "B": [
            ["time", "PM10"],
            [datetime(2024, 3, 14, 23) - timedelta(milliseconds=5), 20],
            [datetime(2024, 3, 15), 21],
        ],
    }
    assert values(read(write("x.xlsx", sheets))) == {("A", "PM10"): PM10, ("B", "PM10"): OTHER}


def test_parquet_keeps_its_zone(tmp_path):
    times = pd.date_range("2024-07-01", periods=3, freq="h", tz="Europe/Warsaw")
    pd.DataFrame({"pm25": [3.1, None, 3]}, times, dtype="float32").to_parquet(
        tmp_path / "A.parquet"
    )
    panel = read(tmp_path).panel
    assert panel.times.equals(times)
    assert panel.values[0, 0, 0] == 3.1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_that_spreadsheets_write(write, encoding):
    path = write("x.csv", f"time,site,NO2 (µg/m³)\n{FIRST},Mühle,3", encoding)
    assert read(path).panel.stations == ("Mühle",)


def test_other_encodings_are_a_setting(write):
    path = write("x.csv", f"time,site,PM10\n{FIRST},Łódź,3", "cp1250")
    assert "data.encoding" in " ".join(read(path).warnings)
    assert read(path, encoding="cp1250").panel.stations == ("Łódź",)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.200,5", "1.300"], [1200.5, 1300]),
        (["1,200.5", "1,300"], [1200.5, 1300]),
        (["1 200", "950"], [1200, 950]),
        (["100,5", "200,125"], [100.5, 200.125]),
        (["−5", "600"], [-5, 600]),
    ],
)
def test_thousands_and_decimal_marks(write, cells, expected):
    path = write("x.csv", f"time;CO (ug/m3)\n{FIRST};{cells[0]}\n{SECOND};{cells[1]}")
    assert read(path).panel.values.ravel().tolist() == expected


@pytest.mark.parametrize(
    ("column", "written", "expected"),
    [
        ("NO2 (ppb)", 100, 191.3),
        ("o3_ppm", 0.1, 199.5),
        ("SO2 ppb", 100, 266.3),
        ("CO [ppm]", 1, 1164.4),
        ("Temp °F", 212 - 144, 20),
        ("temperature_2m (K)", 293.15, 20),
        ("pressure_Pa", 101300, 1013),
        ("wind speed (km/h)", 36, 10),
        ("wd", "WSW", 247.5),
        ("precip_in", 1, 25.4),
    ],
)
def test_units_become_the_products_own(write, column, written, expected):
    panel = read(write("x.csv", f"time,{column}\n{FIRST},{written}")).panel
    assert panel.values.item() == pytest.approx(expected, abs=0.06)


def test_each_row_may_have_its_own_unit(write):
    text = f"time,parameter,value,unit\n{FIRST},co,1,mg/m3\n{SECOND},co,900,ug/m3"
    assert read(write("x.csv", text)).panel.values.ravel().tolist() == [1000, 900]


@pytest.mark.parametrize("code", ["-999", "-9999.0", "9999", "999", "-200", "n/a", "#N/A", "inf"])
def test_a_missing_value_code_never_becomes_a_number(write, values, code):
    path = write("A.csv", f"time,PM10\n{FIRST},-2\n{SECOND},{code}")
    assert values(read(path)) == {("A", "PM10"): {FIRST: -2}}


def test_999_in_an_episode_is_a_measurement(write):
    path = write("A.csv", f"time,PM10\n{FIRST},870\n{SECOND},999")
    assert read(path).panel.values.ravel().tolist() == [870, 999]


@pytest.mark.parametrize(
    ("column", "good", "bad", "settings"),
    [
        ("status", "OK", "calibration", {}),
        ("valid", "true", "false", {}),
        ("Validity", "2", "-1", {}),
        ("pm10_flag", "", "invalid", {}),
        ("Data flag", "ok", "bad", {}),
        ("PM10 status code", "ok", "bad", {}),
        ("flag", "0", "1", {"valid": [0]}),
        ("Güte", "a", "b", {"valid": "a", "columns": {"flag": "Güte"}}),
    ],
)
def test_a_flagged_row_never_becomes_a_number(write, values, column, good, bad, settings):
    path = write("A.csv", f"time,PM10,{column}\n{FIRST},5,{good}\n{SECOND},6,{bad}")
    assert values(read(path, **settings)) == {("A", "PM10"): {FIRST: 5}}


@pytest.mark.parametrize(
    "header",
    [
        "PM10,status,PM2.5,status",
        "B_PM2.5,B_PM2.5_flag,A_PM2.5,A_PM2.5_flag",
        "NOx,NOx QC,PM2.5,QC",
    ],
)
def test_a_flag_speaks_only_of_its_own_column(write, values, header):
    path = write("A.csv", f"time,{header}\n{FIRST},5,invalid,4,ok")
    assert values(read(path)) == {("A", "PM2.5"): {FIRST: 4}}


def test_settings_name_columns_for_all_files_or_for_one(write, values, tmp_path):
    write("one.csv", f"Beginn,Ort,Staub\n{FIRST},A,12.5\n{SECOND},A,14")
    write("two.csv", f"{SECOND},20\n2024-03-15 01:00,21\n2024-03-15 02:00,77")
    two = {"header": ["time", "Staub"], "station": "B", "hours": "ending", "missing": 77}
    reading = read(tmp_path, columns={"pm10": "Staub", "station": "Ort"}, files={"two": two})
    assert values(reading) == {("A", "PM10"): PM10, ("B", "PM10"): OTHER}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,PM10\n01/02/2024 10:00,1\n01/02/2024 11:00,2", "data.day_first"),
        (f"time,PM10\n{FIRST},1\n{FIRST},2", "both 1 and 2.*data.duplicates"),
        ("time,PM10\n2023-10-29 02:00,1\n2023-10-29 02:00,2", "clock change.*data.zone"),
        (f"time,no2,o3,co\n{FIRST},40,20,1.2", r"every gas \(NO2, CO, O3\).*data.units"),
        (f"time,no2,co_ppm\n{FIRST},40,1.2", "NO2 has no unit"),
        (f"time,temperature\n{FIRST},288", "data.units.temperature"),
        (f"time,NO2 (g/kg)\n{FIRST},4", "g/kg.*data.units.NO2"),
        (f"time;CO\n{FIRST};1,200\n{SECOND};950", "data.decimal"),
        (f"time;CO\n{FIRST};1.200\n{SECOND};950", "data.decimal"),
        (f"time,PM10,flag\n{FIRST},1,0\n{SECOND},2,1", "data.valid"),
        (f"time,PM10,pm_10\n{FIRST},1,2", "both hold PM10"),
        (f"time,PM10\n{FIRST},1\n{SECOND},1,5", "Line 3 has more cells"),
        (f"time,PM10\n{FIRST},1\n\n2024-02-30 00:00,2", "Line 4.*2024-02-30"),
        (f"time,PM10\n{FIRST},1\n2201-03-15 00:00,2", "Line 3.*2201"),
        (f"time,PM10\n{FIRST},1\n1954-03-15 00:00,2", "limit of 60 years"),
        (f"time,PM10\n{FIRST}Z,1\n{SECOND},2", "Line 3 lacks the UTC offset"),
        ("date,PM10\n2024-03-14,1\n2024-03-15,2", "daily"),
        (
            "time,PM10\n2024-03-14 12:00,1\n2024-03-15 12:00,2\n2024-03-16 12:00,2",
            "more than an hour",
        ),
        ("date time PM10 NO2\n2024-03-14 23:00 1 2\n2024-03-15 00:00   2", "some rows lack one"),
        ("time,PM10\n24-03-14 10:00,1", "begin or end with its year"),
        (f"time,tz,site,PM10\n{FIRST},UTC,A,1\n{FIRST},CET,B,1", "several zones"),
        ("date,site,PM10\n2024-03-14,A,1\n2024-03-14,B,2", "daily"),
        (f"time,A,B\n{FIRST},1,2", "data.variable"),
        (f"{FIRST},1,2", "data.header"),
        (f"issue_time,time,temp\n{FIRST},{SECOND},1", "forecasts"),
        ("PM10,NO2\n1,2\n3,4", "No column holds dates"),
        ("time,PM10", "no rows"),
        ("", "no rows"),
        (f"time,PM10\n{FIRST},NA", "no valid value"),
    ],
)
def test_what_is_ambiguous_or_wrong_gets_one_line_with_the_cause(write, text, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(write("x.csv", text))
    assert "\n" not in str(refusal.value)
    assert "x.csv" in str(refusal.value)


@pytest.mark.parametrize(
    "settings",
    [{"zone": "Mars"}, {"units": {"NO2": "°C"}}, {"columns": {"dust": "x"}}, {"zome": "UTC"}],
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(InputError, match=f"setting data.{next(iter(settings))}"):
        read("x.csv", **settings)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_that_ends_inside_a_number_loses_that_row(tmp_path, newline):
    lines = ["time;PM10;NO2", f"{FIRST};12,5;3", f"{SECOND};1"]
    (path := tmp_path / "upload.csv").write_text(newline.join(lines), newline="")
    reading = read(path)
    assert reading.panel.values.ravel().tolist() == [12.5, 3]
    assert "stops short" in " ".join(reading.warnings)
