"""Reports as Chromium lays them out."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from reports import HOSTILE, SMALL, renamed

from aqlib.forecasting import export, forecast
from aqlib.panel import Panel
from aqlib.report import write_bulletin, write_report

pytestmark = pytest.mark.slow
FAULTS = Path(__file__).with_name("layout_faults.js").read_text()


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def check(browser, path):
    """Gives the number of pages in print."""
    page, events = browser.new_page(), []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: request.url == path.as_uri() or events.append(request))
    page.goto(path.as_uri())
    for media, width in [("screen", 1280), ("screen", 360), ("print", 703)]:  # A4 less its margins
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate(FAULTS) == [], (media, width)
    assert events == []
    return len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))


def test_a_report_with_awkward_names_is_clean_on_any_screen_and_in_print(
    browser, city, run_here, tmp_path
):
    panel = renamed(city, [*HOSTILE[:3], "北京市东城区东四环境监测站" * 3])
    write_report(run_here(panel, f"{SMALL} grid.pollutants=[PM10,O3]"), tmp_path / "report.html")
    assert check(browser, tmp_path / "report.html") > 1


def test_a_hundred_stations_fit_the_page(browser, city, run_here, tmp_path):
    random, names = np.random.default_rng(0), [f"Station {number}" for number in range(100)]
    base = city.select(variables=["PM10"]).hours(stop=24 * 40)
    values = base.values[:, np.arange(100) % 4] * random.uniform(0.5, 2, (100, 1))
    places = dict(zip(names, map(tuple, random.uniform(45, 46, (100, 2)).tolist()), strict=True))
    panel = Panel.of(base.times, names, ["PM10"], values, places)
    overrides = "study.scenarios.S8=[pollutant] grid.scenarios=S8 grid.networks=SCG"
    sweep = run_here(panel, f"{overrides} training.epochs=2 design.history=3")
    write_report(sweep, tmp_path / "report.html")
    check(browser, tmp_path / "report.html")


def test_the_fullest_bulletin_is_one_page(browser, city, run_here, tmp_path):
    sweep = run_here(city, f"{SMALL} grid.stations=Sim-East grid.scenarios=S8 grid.networks=SCG")
    issued = forecast(export(sweep), city, at="2021-04-20T23:00")
    hours, days = (
        pd.concat([rows.assign(station=f"Station {n}") for n in range(30)], ignore_index=True)
        for rows in (issued.hours, issued.limits.assign(probability=0.9))
    )
    notes = ["A warning that is long enough to run over more than a single line. " * 2] * 9
    write_bulletin(hours, tmp_path / "bulletin.html", panel=city, days=days, notes=notes)
    assert days["pollutant"].nunique() == 6
    assert check(browser, tmp_path / "bulletin.html") == 1


def test_the_check_sees_clipped_and_overlapping_labels(browser):
    page, label = browser.new_page(), '<text x="{}" y="20" transform="rotate(-0 0 0)">{}</text>'
    labels = label.format(0, "one") + label.format(9, "two") + label.format(90, "three")
    page.set_content(f'<p aria-label="A"><svg viewBox="0 0 100 40" width="100">{labels}</svg>')
    assert page.evaluate(FAULTS) == ["A: two overlaps one", "A: three is clipped"]
