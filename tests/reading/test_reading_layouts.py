"""A small file in each network's shape, and a user's own layout."""
# ruff: noqa: E501

from datetime import datetime
from decimal import Decimal

import pandas as pd
import pytest

from aqlib.reading import Source, read

DAY = ",".join(["7", *["-9999"] * 22, "9"])
CASES = {
    "eea_csv": (
        "BE_5.csv",
        """AirQualityStationEoICode,SamplingPoint,AirPollutant,AveragingTime,Concentration,\
UnitOfMeasurement,DatetimeBegin,DatetimeEnd,Validity
        BE001,S1,PM10,hour,11,µg/m3,2020-01-02 01:00:00 +01:00,2020-01-02 02:00:00 +01:00,1
        BE001,S1,PM10,hour,11,µg/m3,2020-01-02 01:00:00 +01:00,2020-01-02 02:00:00 +01:00,1
        BE001,S1,PM10,hour,0,µg/m3,2020-01-02 02:00:00 +01:00,2020-01-02 03:00:00 +01:00,-1
        BE001,S2,PM10,day,30,µg/m3,2020-01-02 00:00:00 +01:00,2020-01-03 00:00:00 +01:00,1""",
        {("BE001", "PM10"): {"2020-01-02 01:00+01:00": 11}},
    ),
    "openaq_archive": (
        "location-1-20220327.csv.gz",
        """location_id,sensors_id,location,datetime,lat,lon,parameter,units,value
        1,5,"Mill, North",2022-03-27T01:00:00+01:00,50,22,pm25,µg/m³,3
        1,5,"Mill, North",2022-03-27T03:00:00+02:00,50,22,pm25,µg/m³,4
        1,6,"Mill, North",2022-03-27T03:00:00+02:00,50,22,um025,particles/cm³,4""",
        {("Mill, North", "PM2.5"): {"2022-03-27 00:00+01:00": 3, "2022-03-27 01:00+01:00": 4}},
    ),
    "openaq_explorer": (
        "openaq.csv",
        """location_id,location_name,parameter,value,unit,datetimeUtc,datetimeLocal,timezone
        1,Mill,o3,0.02,ppm,2025-07-01T14:00:00Z,2025-07-01T10:00:00-04:00,America/New_York""",
        {("Mill", "O3"): {"2025-07-01 09:00-04:00": 39.907}},
    ),
    "openaq_api": (
        "Mill.csv",
        """value,flagInfo.hasFlags,parameter.name,parameter.units,period.label,\
period.datetimeFrom.utc,period.datetimeFrom.local,period.datetimeTo.utc
        3,False,pm10,µg/m³,1hour,2025-07-01T14:00:00Z,2025-07-01T16:00:00+02:00,2025-07-01T15:00:00Z
        4,True,pm10,µg/m³,1hour,2025-07-01T15:00:00Z,2025-07-01T17:00:00+02:00,2025-07-01T16:00:00Z""",
        {("Mill", "PM10"): {"2025-07-01 16:00+02:00": 3}},
    ),
    "us_aqs": (
        "hourly_88101_2024.csv",
        """State Code,County Code,Site Num,Parameter Code,POC,Parameter Name,Date Local,Time Local,\
Date GMT,Time GMT,Sample Measurement,Units of Measure,Date of Last Change
        01,073,0023,88101,1,PM,2024-01-01,00:00,2024-01-01,06:00,-2,Micrograms/cubic meter (LC),2025-04-04
        01,073,0023,88101,3,PM,2024-01-01,00:00,2024-01-01,06:00,1,Micrograms/cubic meter (LC),2025-04-04
        01,073,0023,62101,1,T,2024-01-01,01:00,2024-01-01,07:00,50,Degrees Fahrenheit,2025-04-04""",
        {
            ("01-073-0023", "PM2.5"): {"2024-01-01 00:00-06:00": -0.5},
            ("01-073-0023", "temperature"): {"2024-01-01 01:00-06:00": 10},
        },
    ),
    "airnow_embassy": (
        "post.csv",
        """Site,Parameter,Date (LT),Year,Month,Day,Hour,NowCast Conc.,Raw Conc.,Conc. Unit,QC Name
        Post,PM2.5 - Principal,2020-01-02 12:00 AM,2020,01,02,00,21,17,UG/M3,Valid
        Post,PM2.5 - Principal,2020-01-02 01:00 AM,2020,01,02,01,21,18,UG/M3,Suspect""",
        {("Post", "PM2.5"): {"2020-01-01 23:00": 17}},
    ),
    "airnow_observations": (
        "HourlyAQObs_2024090112.dat",
        """AQSID,SiteName,Status,GMTOffset,ValidDate,ValidTime,PM25_AQI,PM25_Measured,PM25,PM25_Unit,\
OZONE,OZONE_Unit
        0610,Hill,Active,-8,09/01/2024,12:00,40,1,7,UG/M3,10,PPB""",
        {
            ("0610", "PM2.5"): {"2024-09-01 12:00+00:00": 7},
            ("0610", "O3"): {"2024-09-01 12:00+00:00": 19.953},
        },
    ),
    "airnow_hourly": (
        "HourlyData_2024090112.dat",
        "09/01/24|12:00|0610|Hill|-8|PM10|UG/M3|7|Agency",
        {("0610", "PM10"): {"2024-09-01 12:00+00:00": 7}},
    ),
    "uk_air": (
        "AirQualityDataHourly.csv",
        """Hourly measurement data supplied by UK-air on 13/02/2025
        All Data GMT hour ending
        Site Name,,Mill,,,,Quay,
        Latitude,,56.4,,,,51.5,
        Longitude,,-2.9,,,,-0.1,
        Date,Time,Nitrogen dioxide,Status,Nitrogen oxides as nitrogen dioxide,Status,Carbon monoxide,Status
        2024-01-01,23:00:00,No data,,1,V ugm-3,0.3,P mgm-3
        2024-01-01,24:00:00,15,V ugm-3,1,S ugm-3,0.4,S mgm-3

        End""",
        {
            ("Mill", "NO2"): {"2024-01-01 23:00+00:00": 15},
            ("Quay", "CO"): {"2024-01-01 22:00+00:00": 300},
        },
    ),
    "uk_air site file": (
        "MY1_2024.csv",
        """Data supplied by UK-AIR on 1/2/2025
        All Data GMT hour ending
        Status: R =Ratified P=Provisional,P*=As supplied
        ,,Mill Road,,,,,
        Date,time,PM<sub>10</sub> particulate matter (Hourly measured),status,unit,\
Volatile PM<sub>10</sub> (Hourly measured),status,unit

        01-02-2024,01:00,9,P*,ugm-3 (Ref.eq),2,R,ugm-3""",
        {("Mill Road", "PM10"): {"2024-02-01 00:00+00:00": 9}},
    ),
    "gios": (
        "2016_CO_1g.xlsx",
        {
            "2016_CO_1g": [
                ["Nr", 1, 2],
                ["Kod stacji", "DsA", "DsB"],
                ["Wskaźnik", "CO", "CO"],
                ["Czas uśredniania", "1g", "1g"],
                ["Jednostka", "mg/m3", "mg/m3"],
                ["Kod stanowiska", "DsA-CO-1g", "DsB-CO-1g"],
                [datetime(2016, 1, 1, 1), "0,5", 1.234],
            ]
        },
        {
            ("DsA", "CO"): {"2016-01-01 00:00+01:00": 500},
            ("DsB", "CO"): {"2016-01-01 00:00+01:00": 1234},
        },
    ),
    "greek_ministry": (
        "NO2#PAT2016.dat",
        f'"02-01-2016",{DAY}',
        {("PAT", "NO2"): {"2016-01-02 00:00+02:00": 7, "2016-01-02 23:00+02:00": 9}},
    ),
    "cpcb_report": (
        "site.xlsx",
        {
            "Sheet1": [
                ["CENTRAL POLLUTION CONTROL BOARD"],
                ["City", "Town"],
                ["Station", "Mill - CPCB"],
                ["Parameter", "PM2.5,NH3,CO"],
                ["AvgPeriod", "1 Hours"],
                ["From", "01-04-2020T00:00:00Z 00:00"],
                ["Prescribed Standards", " ", "0-60", "0-400"],
                ["From Date", "To Date", "PM2.5", "NH3"],
                ["01-04-2020 00:00", "01-04-2020 01:00", 9.5, "None"],
                [],
                ["From Date", "To Date", "Benzene", "NOx"],
                ["01-04-2020 00:00", "01-04-2020 01:00", 1, 2],
                ["Prescribed Standards", " ", "0-4"],
                ["From Date", "To Date", "CO"],
                ["01-04-2020 00:00", "01-04-2020 01:00", 0.8],
            ]
        },
        {
            ("Mill - CPCB", "PM2.5"): {"2020-04-01 00:00+05:30": 9.5},
            ("Mill - CPCB", "CO"): {"2020-04-01 00:00+05:30": 800},
        },
    ),
    "cpcb_repository": (
        "Raw_data_1Hr_2023_site_1_Mill_1Hr.csv",
        """Timestamp,PM2.5 (µg/m³),NH3 (µg/m³),CO (mg/m³),Ozone (µg/m³),AT (°C),TOT-RF (mm),VWS (m/s)
        2023-01-01 00:00:00,80,3,NA,NA,12,0,1""",
        {
            ("site_1_Mill", "PM2.5"): {"2023-01-01 00:00+05:30": 80},
            ("site_1_Mill", "temperature"): {"2023-01-01 00:00+05:30": 12},
        },
    ),
    "open_meteo": (
        "Mill.csv",
        """latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation
        52.5,13.4,38.0,7200,Europe/Berlin,GMT+2

        time,wind_speed_10m (km/h),wind_gusts_10m (km/h)
        2024-07-01T00:00,18,30""",
        {("Mill", "wind_speed"): {"2024-07-01 00:00+02:00": 5}},
    ),
    "meteostat": (
        "Mill.csv",
        """time,temp,dwpt,rhum,prcp,wdir,wspd,wpgt,pres,coco
        2024-07-01 00:00:00,,,,,,18,30,,3""",
        {("Mill", "wind_speed"): {"2024-07-01 00:00": 5}},
    ),
    "uci_italy": (
        "UCI.csv",
        """Date;Time;CO(GT);PT08.S1(CO);NO2(GT);PT08.S5(O3);;
        10/03/2004;18.00.00;2,6;1360;-200;1268;;
        ;;;;;;;""",
        {("UCI", "CO"): {"2004-03-10 18:00": 2600}},
    ),
    "uci_beijing": (
        "PRSA.csv",
        """No,year,month,day,hour,PM2.5,TEMP,PRES,DEWP,RAIN,wd,WSPM,station
        1,2013,3,1,0,999,NA,NA,NA,NA,NNW,NA,Dongsi""",
        {
            ("Dongsi", "PM2.5"): {"2013-03-01 00:00+08:00": 999},
            ("Dongsi", "wind_direction"): {"2013-03-01 00:00+08:00": 337.5},
        },
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_networks_file_needs_no_settings(write, values, case):
    name, content, expected = CASES[case]
    reading = read(write(name, content))
    assert values(reading) == expected
    assert set(reading.files["layout"]) == {Source().known_layouts()[case.split()[0]].title}


def test_eea_parquet_unites_a_stations_sampling_points(tmp_path, values):
    for point, code in (("DE/SPO.DE_DEBB021_NO2_dataGroup1", 8), ("DE/SPO.DE_DEBB021_PM2", 6001)):
        starts = pd.date_range("2023-07-01", periods=2, freq="h", unit="ns")
        table = {
            "Samplingpoint": point,
            "Pollutant": code,
            "Start": starts,
            "End": starts + pd.Timedelta(hours=1),
            "Value": [Decimal("12.500000000000000000"), Decimal(0)],
            "Unit": "ug.m-3",
            "AggType": "hour",
            "Validity": [1, -99],
            "ResultTime": starts[0] + pd.Timedelta(days=90),
        }
        pd.DataFrame(table).to_parquet(tmp_path / f"{code}.parquet")
    hour = {"2023-07-01 00:00+01:00": 12.5}
    assert values(read(tmp_path)) == {("DEBB021", "NO2"): hour, ("DEBB021", "PM2.5"): hour}


def test_general_settings_yield_to_a_layout_and_a_files_own_overrule_it(write):
    path = write(*CASES["uk_air site file"][:2])
    general = read(path, zone="UTC+2", hours="beginning")
    assert general.panel.times[0].isoformat() == "2024-02-01T02:00:00+02:00"
    assert "not data.hours" in general.warnings[0]
    own = read(path, files={"MY1": {"zone": "UTC+2", "hours": "beginning"}})
    assert own.panel.times[0].isoformat() == "2024-02-01T01:00:00+02:00"


def test_a_users_layout_is_one_yaml_file(write, values, monkeypatch, tmp_path):
    layout = """title: Town hall
        recognise: {columns: [Messzeit, Staub]}
        zone: Europe/Vienna
        hours: ending
        columns: {time: Messzeit, station: Ort, PM10: Staub}"""
    write("conf/layout/town.yaml", layout)
    monkeypatch.setenv("AQ_CONF", str(tmp_path / "conf"))
    reading = read(write("x.csv", "Messzeit;Ort;Staub\n14.07.2024 13:00;Graz;4,5"))
    assert values(reading) == {("Graz", "PM10"): {"2024-07-14 12:00+02:00": 4.5}}
