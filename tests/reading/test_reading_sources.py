"""Folders, archives, limits, the download and the command."""

import hashlib
import io
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

from aq_flows.commands.read import app
from aq_flows.config import data_source
from aqlib.errors import InputError
from aqlib.reading import files, hourly, read

TABLE = "time,station,PM10\n2024-01-01 00:00,[red]A,1\n2024-01-01 01:00,[red]A,2\n"


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A loopback server's folder and address, with an empty download cache."""
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield tmp_path / "beijing.zip", f"http://127.0.0.1:{server.server_port}/beijing.zip"
        server.shutdown()


def test_the_download_is_a_zip_in_a_zip_and_is_fetched_once(served):
    path, url = served
    prices = "Date,Open,Close\n2018-01-02,1,2\n2018-01-03,1,2"
    path.write_bytes(zipped({"data.csv": prices, "PRSA.zip": zipped({"PRSA/A.csv": TABLE})}))
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()
    first = read(data_source(["data=beijing"]), url=url, checksum=checksum)
    path.unlink()
    assert read(data_source(["data=beijing"]), url=url).panel.key == first.panel.key
    assert first.panel.values.ravel().tolist() == [1, 2]
    assert "data.csv" not in " ".join(first.warnings)


@pytest.mark.parametrize(
    ("content", "checksum", "cause"),
    [(None, None, "HTTP 404"), (b"<html>", None, "not a zip"), (zipped({}), "0" * 64, "hash")],
)
def test_a_failed_download_names_the_ways_out_and_is_not_cached(served, content, checksum, cause):
    path, url = served
    if content:
        path.write_bytes(content)
    with pytest.raises(InputError, match=f"{cause}.*data.path=.*aq demo"):
        read([], url=url, checksum=checksum)
    assert not list(path.parent.glob("cache/*"))


def test_a_path_replaces_the_download_and_the_simulation(write):
    for config in ("beijing", "demo", "athens", "tricity", "krakow"):
        panel = read(data_source([str(write("x.csv", TABLE)), f"data={config}"])).panel
        assert (panel.stations, panel.simulated, panel.times.tz) == (("[red]A",), False, None)


def test_simulated_data_are_labelled_and_never_a_fallback():
    assert read(data_source(["data=demo"])).panel.simulated
    with pytest.raises(InputError, match=r"data\.path="):
        read(data_source([]))


def test_a_folder_may_hold_other_things(write, tmp_path):
    write("A.csv", TABLE)
    write("daily.csv", "date,PM10\n2024-01-01,1\n2024-01-02,2")
    write("README.txt", "Measured by the town hall.")
    write("._A.csv", "\0")
    write("map.png", "")
    reading = read(tmp_path)
    assert reading.panel.values.ravel().tolist() == [1, 2]
    assert any(line.startswith("daily.csv: Not read") for line in reading.warnings)


@pytest.mark.parametrize("name", ["x.zip", "x.xlsx", "x.parquet", "x.csv.gz"])
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(InputError, match=name):
        read(tmp_path)


def test_limits(write, tmp_path, monkeypatch):
    large = TABLE + "\n" * 5000
    (tmp_path / "x.zip").write_bytes(zipped({"A.csv": large}))
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    for path in (write("x.csv", large + "."), write("x.csv.gz", large + "."), tmp_path / "x.zip"):
        with pytest.raises(InputError, match="over the limit"):
            read(path)
    monkeypatch.setattr(hourly, "MAX_CELLS", 1)
    with pytest.raises(InputError, match=r"data\.stations"):
        read(write("x.csv", TABLE))


def test_a_stray_cell_does_not_fill_the_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD900000"] = "time"
    book.save(tmp_path / "x.xlsx")
    with pytest.raises(InputError, match="XFD900000"):
        read(tmp_path)


def test_the_command_reports_and_writes(write, tmp_path):
    path, out = write("in/x.csv", TABLE), tmp_path / "out.csv"
    settings = ["data.zone=UTC+1", "data.units.PM2.5=mg/m3", "data.files.x.hours=ending"]
    result = CliRunner().invoke(app, [str(path), *settings, "--out", str(out)])
    assert all(text in result.output for text in ("ordinary table", "[red]A", "ending", "100%"))
    assert pd.read_csv(out).iloc[0].to_dict() == {
        "time": "2023-12-31T23:00:00+01:00",
        "station": "[red]A",
        "variable": "PM10",
        "value": 1,
        "unit": "µg/m³",
    }


def test_the_command_never_writes_over_its_input(write):
    path = write("x.csv", TABLE)
    result = CliRunner().invoke(app, [str(path), "--out", str(path)])
    assert isinstance(result.exception, InputError)
    assert path.read_text() == TABLE
