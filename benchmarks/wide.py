"""Every feature through every interface: python benchmarks/wide.py [--inputs ...] [--through ...]

The inputs are CSV files of simulated stations that nothing else uses. Each figure is the time on
the clock and the peak memory of all processes involved. A command is a whole process. A Python call
is timed after its imports, in a process of its own. A flow is launched through the deployments of
an `aq ui` that is already running, and its memory includes the two servers. All studies share one
flow, so only the first goes through it.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from harness import aq, seconds, ui, watched

from aq_flows.config import load_settings
from aqlib import forecasting, gaps
from aqlib.predictions import predictions
from aqlib.reading import read
from aqlib.report import write_bulletin, write_data_report, write_report
from aqlib.results import results
from aqlib.serial import run_here
from aqlib.simulate import simulated_city
from aqlib.summary import Summary
from aqlib.sweep import Sweep
from aqlib.tables import write_table
from aqlib.workspace import Workspace

INPUTS = {"small": (4, 1), "stations": (40, 1), "years": (4, 10)}
"""Stations and years."""
DATA = "../stations"
ONE_TARGET = "grid.stations=Site0 grid.pollutants=PM10"
STUDIES = {
    "beijing": f"{ONE_TARGET} grid.scenarios=S2",
    "tricity": f"{ONE_TARGET} grid.leads=3",
    "athens": f"{ONE_TARGET} grid.scenarios=PM grid.networks=H8",
    "estimate": f"{ONE_TARGET} networks.virtual.members=1",
    "forecast": "networks.pooled.members=1 networks.pooled.refit=false "
    "~baselines.yesterday ~baselines.climatology",
}


class Feature(NamedTuple):
    command: str
    python: Callable[[], object] | None = None
    flow: tuple[str, dict[str, object]] | None = None
    """A deployment and its parameters."""


def training(study: str) -> Feature:
    overrides = [f"study={study}", "data=auto", f"data.path={DATA}", *STUDIES[study].split()]
    return Feature(
        " ".join(["sweep", *overrides]),
        lambda: run_here(load_settings(overrides), read(DATA).panel, Workspace(create=True)),
        ("sweep/beijing", {"overrides": overrides[1:]}) if study == "beijing" else None,
    )


def fill() -> None:
    filler, panel = gaps.LearnedFiller(), read(DATA).panel
    write_table(filler.fill(filler.fit(panel), panel).to_frame(), Path("filled.parquet"))


def run_model(use: Callable, folder: str, **options: str):
    model = forecasting.ExportedModel.load(folder)
    return use(model, read(DATA).panel, **options)


def issue() -> None:
    issued = run_model(forecasting.forecast, "forecaster", at=REPLAYED)
    forecasting.archive_forecast(issued, Path("archive"))
    write_bulletin(issued.hours, Path("day.html"), panel=issued.panel, days=issued.limits)


def export(study: str, folder: str) -> Feature:
    return Feature(
        f"export {study} --out {folder}", lambda: forecasting.export(Sweep(study)).save(folder)
    )


REPLAYED = "2021-12-20T23:00"
FEATURES = {
    "Help": Feature("--help"),
    "Read": Feature(f"read {DATA}", lambda: read(DATA)),
    "Read and write CSV": Feature(
        f"read {DATA} --out clean.csv",
        lambda: write_table(read(DATA).panel.to_frame().drop(columns="origin"), Path("clean.csv")),
    ),
    "Report on data": Feature(
        f"read {DATA} --report data.html",
        lambda: write_data_report(read(DATA).panel, Path("data.html")),
    ),
    "Fill": Feature(f"fill {DATA} --out filled.parquet", fill),
    **{f"Study {study}": training(study) for study in STUDIES},
    "Rerun, with nothing to do": Feature(
        "rerun beijing", flow=("rerun/rerun-failed", {"name": "beijing"})
    ),
    "Status": Feature("status forecast", lambda: Summary.of(Sweep("forecast")).lines()),
    "Results": Feature(
        "results forecast --out scores.csv",
        lambda: write_table(results(Sweep("forecast")), Path("scores.csv")),
    ),
    "Predictions as CSV": Feature(
        "predictions beijing --best --out rows.csv",
        lambda: write_table(predictions(Sweep("beijing"), best=True), Path("rows.csv")),
    ),
    "Report": Feature(
        "report forecast --out report.html",
        lambda: write_report(Sweep("forecast"), Path("report.html")),
    ),
    "Export a virtual station": export("estimate", "virtual"),
    "Estimate": Feature(
        f"estimate virtual {DATA} --out estimates.csv",
        lambda: write_table(run_model(forecasting.estimate, "virtual").hours, Path("hours.csv")),
    ),
    "Export a forecaster": export("forecast", "forecaster"),
    "Forecast": Feature(
        f"forecast forecaster {DATA}",
        lambda: run_model(forecasting.forecast, "forecaster"),
        ("forecast/issue", {"model": "../command/forecaster", "data": [DATA], "archive": "kept"}),
    ),
    "Forecast with a bulletin": Feature(
        f"forecast forecaster {DATA} --at {REPLAYED} --archive archive --report day.html", issue
    ),
    "Verify": Feature(
        f"verify archive {DATA}",
        lambda: forecasting.verify(forecasting.read_issued(Path("archive"))[0], read(DATA).panel),
    ),
}


def write_stations(folder: Path, stations: int, years: int) -> None:
    folder.mkdir()
    for number in range(stations):
        city = simulated_city(365 * years, seed=100 + number // 4)
        table = pd.DataFrame(city.values[:, number % 4], city.times.rename("time"), city.variables)
        units = {name: f"{name} (µg/m³)" for name in ("SO2", "NO2", "CO", "O3")}
        table.rename(columns=units).to_csv(folder / f"Site{number}.csv")


def call(name: str) -> float:
    return seconds(FEATURES[name].python)


@contextmanager
def command() -> Iterator[Callable[[str], float]]:
    yield lambda name: aq(*FEATURES[name].command.split())


@contextmanager
def python() -> Iterator[Callable[[str], float]]:
    def run(name: str) -> float:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            return pool.submit(call, name).result()

    yield run


@contextmanager
def flow() -> Iterator[Callable[[str], float]]:
    with ui() as launch:
        yield lambda name: launch(*FEATURES[name].flow)


def main() -> None:
    interfaces = {interface.__name__: interface for interface in (command, python, flow)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=INPUTS)
    parser.add_argument(
        "--through", nargs="+", choices=interfaces, default=interfaces, help="flow needs command"
    )
    parser.add_argument("--keep", type=Path, help="a new folder for the files and workspaces")
    options = parser.parse_args()
    os.environ.pop("AQ_HOME", None)
    figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        for size in options.inputs:
            (folder := Path(options.keep or scratch, size).absolute()).mkdir(parents=True)
            write_stations(folder / "stations", *INPUTS[size])
            for way in options.through:
                (folder / way).mkdir()
                with chdir(folder / way), interfaces[way]() as run:
                    for name in (name for name in FEATURES if getattr(FEATURES[name], way)):
                        usage = watched(partial(run, name), every=0.1)
                        figure = f"{usage.seconds:.1f} s, {usage.memory / 1e9:.1f} GB"
                        figures[way, name, size] = figure
                        print(size, way, name, figure, sep=" | ", file=sys.stderr)
    print(pd.Series(figures).unstack(sort=False).to_string())


if __name__ == "__main__":
    main()
