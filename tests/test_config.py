from importlib.resources import files
from pathlib import Path

import pytest

from aq_flows.config import GROUPS, compose_config, data_source, load_settings
from aqlib.errors import InputError
from aqlib.reading import Source
from aqlib.results import results
from aqlib.simulate import simulated_city

SHIPPED = [
    f"{group}={path.name.removesuffix('.yaml')}"
    for group in GROUPS
    for path in (files("aq_conf") / group).iterdir()
]
NEEDS = {"runner=dask": ["runner.address=tcp://127.0.0.1:8786"]}


@pytest.mark.parametrize("choice", sorted(SHIPPED))
def test_every_shipped_config_builds_and_survives_being_stored(choice):
    settings = load_settings([choice, *NEEDS.get(choice, [])])
    assert type(settings).model_validate_json(settings.model_dump_json()) == settings


def test_the_default_name_tells_the_protocols_apart():
    assert [load_settings(o).name for o in ([], ["protocol=paper"])] == ["beijing", "beijing-paper"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("grid.statons=[Dongsi]", "Unknown setting grid.statons"),
        ("networks.LM.hiden=[3]", "Unknown setting networks.LM.hiden"),
        ("wrkers=2", "Unknown setting wrkers"),
        ("training.epoch=5", "Unknown setting training.epoch"),
        ("training.epochs=abc", "training.epochs: Input should be a valid integer"),
        ("workers=0", "workers: Input should be greater than 0"),
        ("study=paris", "no config study/paris; choose from athens, beijing"),
        ("name=../up", "Bad setting name"),
        ("beijing", "key=value"),
        ("seed=(", r"cannot read seed=\("),
        ("design.ahead=3", "look ahead"),
    ],
)
def test_a_bad_setting_gets_one_line(override, message):
    with pytest.raises(InputError, match=message) as error:
        load_settings([override])
    assert "\n" not in str(error.value)


def test_an_estimate_refuses_filled_neighbours():
    with pytest.raises(InputError, match="gaps=none"):
        load_settings(["study=athens", "gaps=paper"])


@pytest.mark.parametrize(
    "path", ["dane/Kraków (2018)", "a=b, c", "${oc.env:HOME}", r"C:\air", "2018"]
)
def test_paths_stay_as_typed(path):
    assert compose_config([f"data.path={path}"])["data"]["path"] == path


def test_station_names_stay_as_typed():
    grid = load_settings(["grid.stations=[Gdańsk Wrzeszcz, 东四,007,'Al. 3, Maja',null]"]).grid
    assert grid.stations == ("Gdańsk Wrzeszcz", "东四", "007", "Al. 3, Maja", "null")


def test_headers_and_units_stay_as_typed():
    typed = ["data.columns.PM2.5=Pył (µg/m³)", "data.files.gas.units.CO=mg/m³"]
    expected = {"columns": {"PM2.5": "Pył (µg/m³)"}, "files": {"gas": {"units": {"CO": "mg/m³"}}}}
    assert data_source(typed) == Source.checked(expected)


def test_a_command_that_only_reads_refuses_other_settings():
    with pytest.raises(InputError, match="only data settings"):
        data_source(["a.csv", "seed=1"])


def test_a_users_file_wins_over_the_packaged_one(tmp_path, monkeypatch):
    (tmp_path / "runner").mkdir()
    (tmp_path / "runner" / "local.yaml").write_text("time_limit: 12")
    monkeypatch.setenv("AQ_CONF", str(tmp_path))
    assert load_settings().runner.time_limit == 12


def test_the_manuals_own_study_runs(tmp_path, monkeypatch, run_here):
    manual = (Path(__file__).parents[1] / "docs" / "configuration.md").read_text(encoding="utf-8")
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "ozone.yaml").write_text(manual.split("```yaml\n")[1].split("```")[0])
    monkeypatch.setenv("AQ_CONF", str(tmp_path))
    sweep = run_here(simulated_city(days=180), "study=ozone grid.stations=Sim-East")
    assert results(sweep).query("best and split == 'test'")["skill"].item() > 0
