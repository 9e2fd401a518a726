"""`aq ui` as a user meets it, in a real browser."""

import os
import re
import shutil
import signal
import socket
from pathlib import Path
from typing import get_args

import httpx
import pytest
from processes import (
    BASELINES,
    CELLS,
    PATIENCE,
    SMALL,
    Prefect,
    all_gone,
    aq,
    assert_mirrored,
    finished,
    held_midway,
    live_runs,
    until,
)

from aq_flows.config import load_settings
from aqlib.plan import plan_sweep
from aqlib.reading import read
from aqlib.variables import POLLUTANTS
from aqlib.workspace import Workspace

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def ui(tmp_path_factory):
    """Started on a busy port. At the end, Ctrl-C must stop all that it started."""
    home = tmp_path_factory.mktemp("ui")
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = str(busy.getsockname()[1])
        with aq(home, "ui", "--prefect-port", port, "--mlflow-port", port) as program:
            program.until(lambda: "MLflow:" in program.output, pause=0.5)
            prefect, program.mlflow = re.findall(r"http://127\.0\.0\.1:\d+", program.output)[:2]
            program.home, program.prefect = home, Prefect(prefect)
            yield program
            family = program.family()
            program.signal_group(signal.SIGINT)
            assert program.finish() in (0, 130)
            assert all_gone(family)


@pytest.fixture
def page(ui):
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(PATIENCE * 1000 / 3)
        expect.set_options(timeout=PATIENCE * 1000 / 3)
        page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
        yield page
        browser.close()


def photograph(page, name):
    """Pictures for the manual, with AQ_SCREENSHOTS=FOLDER."""
    if folder := os.environ.get("AQ_SCREENSHOTS"):
        page.wait_for_timeout(3000)
        page.screenshot(path=Path(folder, f"{name}.png"))


def open_form(page, ui, deployment):
    page.goto(f"{ui.prefect.url}/deployments")
    page.get_by_role("link", name=deployment, exact=True).first.click()
    page.get_by_role("button", name="Run", exact=True).click()
    page.get_by_role("menuitem", name="Custom run").click()


def submit(page, ui):
    """Send the form, wait for its run to end, and open the run's page."""
    with page.expect_response("**/create_flow_run"):
        page.get_by_role("button", name="Submit").click()
    page.goto("about:blank")  # the pages poll and animate, which costs more than the sweep
    run = ui.prefect.ended_run()
    page.goto(f"{ui.prefect.url}/runs/flow-run/{run['id']}?tab=Artifacts")
    return run


def open_artifact(page, key):
    page.get_by_role("heading", name=key, exact=True).click()


@pytest.mark.slow
def test_launch_see_a_cell_fail_rerun_it_and_compare(ui, page, tmp_path):
    from playwright.sync_api import expect

    typed = ["data=demo", "grid.stations=Sim-Centre"]
    chosen = {"pollutants": ["O3"], "scenarios": ["S8"], "networks": ["LM", "BR1", "SCG"]}
    settings = load_settings([*typed, *(f"grid.{k}=[{','.join(v)}]" for k, v in chosen.items())])
    plan = plan_sweep(settings, read(settings.data).panel, Workspace(tmp_path, create=True))
    (obstacle := ui.home / "cells" / plan.cells[-1].key / "leads.parquet").mkdir(parents=True)

    open_form(page, ui, "beijing")
    expect(page.get_by_text("Empty runs all ten.")).to_be_visible()
    page.get_by_role("textbox", name="name (Optional)").fill("ozone")
    for axis, names in chosen.items():
        page.get_by_role("button", name=f"Select {axis}").click()
        for name in names:
            page.get_by_role("option", name=name, exact=True).click()
        page.keyboard.press("Escape")
    for override in typed:
        page.get_by_role("button", name="Add item").click()
        page.get_by_role("tabpanel", name="Form").get_by_role("textbox").last.fill(override)
    photograph(page, "prefect-form")
    assert submit(page, ui)["state_type"] == "FAILED"
    expect(page.get_by_text("3/3 cells, 4/4 baselines, 1 failed")).to_be_visible()
    open_artifact(page, "failed-cells")
    row = page.get_by_role("row").filter(has_text="Sim-Centre O3 S8 SCG")
    expect(row).to_contain_text("IsADirectoryError")

    obstacle.rmdir()
    open_form(page, ui, "rerun-failed")
    page.get_by_role("textbox", name="name (Optional)").fill("ozone")
    run = submit(page, ui)
    assert run["state_type"] == "COMPLETED"
    assert [task["name"] for task in ui.prefect.of_run("task_runs", run)] == [
        "Sim-Centre O3 S8 SCG"
    ]
    open_artifact(page, "leaderboard")
    expect(page.get_by_role("columnheader", name="persistence")).to_be_visible()
    links = {each["key"]: each["data"] for each in ui.prefect.of_run("artifacts", run)}
    report, runs = (re.search(r"\((.*)\)", links[key])[1] for key in ("report", "mlflow"))
    assert runs.startswith(ui.mlflow)

    page.goto(report)
    expect(page.frame_locator("iframe").get_by_role("heading").first).to_be_visible()
    page.goto(runs)
    for name in ("Sim-Centre O3 S8 SCG", "Sim-Centre O3 S8 BR1"):
        row = page.get_by_role("row").filter(has=page.get_by_role("link", name=name))
        row.get_by_role("checkbox").first.check()
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_text("Comparing 2 Runs")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="test_rmse").first).to_be_visible()
    for section in ("Visualizations", "Parameters"):
        page.get_by_role("button", name=section).click()
    photograph(page, "mlflow-compare")
    assert len(live_runs(ui.mlflow, "ozone (simulated)")) == 3 + 4 + 1


@pytest.mark.slow
def test_cancel_stops_the_workers_and_retry_does_the_rest(ui):
    before = len(finished(ui.home))
    run = ui.prefect.launch("sweep/beijing", workers=1, overrides=SMALL)
    with held_midway(ui, ui.home) as workers:
        ui.prefect.post(f"flow_runs/{run['id']}/set_state", state={"type": "CANCELLING"})
        assert all_gone(workers)
    assert ui.prefect.ended_run()["state_type"] == "CANCELLED"
    until(lambda: not ui.family("prefect.engine"))

    earlier = finished(ui.home)
    retry = {"type": "SCHEDULED", "name": "AwaitingRetry"}
    ui.prefect.post(f"flow_runs/{run['id']}/set_state", state=retry, force=True)
    assert ui.prefect.ended_run()["state_type"] == "COMPLETED"
    assert earlier.items() < finished(ui.home).items()
    assert len(finished(ui.home)) == before + CELLS + BASELINES
    assert_mirrored(ui.mlflow)


@pytest.mark.slow
def test_another_study_takes_the_users_stations_and_names_a_wrong_one(ui):
    ui.prefect.launch("study/athens", stations=["Sim-Nort"], overrides=["data=demo"])
    run = ui.prefect.ended_run()
    assert run["state_type"] == "FAILED"
    assert "did you mean Sim-North?" in run["state"]["message"]


@pytest.mark.slow
def test_other_web_pages_cannot_launch_runs(ui):
    asked = {"Origin": "https://example.org", "Access-Control-Request-Method": "POST"}
    answer = httpx.options(f"{ui.prefect.api}/flow_runs/", headers=asked)
    assert "access-control-allow-origin" not in answer.headers


@pytest.mark.slow
def test_the_forms_offer_what_the_studies_have(ui):
    from aq_flows import deployments

    settings = load_settings()
    assert get_args(deployments.Network) == tuple(settings.networks)
    assert get_args(deployments.Scenario) == tuple(settings.study.scenarios)
    assert get_args(deployments.Pollutant) == POLLUTANTS
    assert set(get_args(deployments.Station)) > set(settings.study.defaults.stations)
    served = {each["name"] for each in ui.prefect.post("deployments/filter")}
    assert served >= {"beijing", "tricity", "athens", "forecast", "estimate", "rerun-failed"}
