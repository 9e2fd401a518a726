"""`aq export`, `aq forecast`, `aq estimate`, `aq verify` and `aq schedule`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aqlib.errors import InputError
from aqlib.files import check_apart

if TYPE_CHECKING:
    import pandas as pd

    from aqlib.reading import Source

app = typer.Typer()

Model = Annotated[Path, typer.Argument(help="A folder that `aq export` wrote.")]
Data = Annotated[
    list[str],
    typer.Argument(
        metavar="PATH... [data.KEY=VALUE]...",
        help="Measurements. A model or an archive remembers how the training files were read.",
    ),
]
Weather = Annotated[Path | None, typer.Option(help="A forecast of the coming hours' weather.")]
Standard = Annotated[
    str | None,
    typer.Option(help="A standard's name, such as eu2024, or its file. By default the sweep's."),
]
ARCHIVE = typer.Option(help="A folder that keeps each issue hour's first forecast.")


@app.command()
def export(
    out: Annotated[Path, typer.Option(help="The model's folder.", show_default=False)],
    name: Annotated[str | None, typer.Argument(help="The sweep; by default the last.")] = None,
    register: Annotated[bool, typer.Option(help="Also log and register it in MLflow.")] = True,
    observed_weather: Annotated[
        bool,
        typer.Option("--observed-weather", help="Take the network of weather.observed=true."),
    ] = False,
) -> None:
    """Write a sweep's validation-best fits as one self-contained model."""
    from aqlib import forecasting
    from aqlib.summary import counted
    from aqlib.sweep import Sweep

    sweep = Sweep(name)
    sweep.check_output(out)
    verb = "Replaced" if (out / "model.json").exists() else "Wrote"
    model = forecasting.export(sweep, observed_weather=observed_weather)
    model.save(out)
    _warn(model.manifest.caveats)
    fits, command = len(model.manifest.members), "estimate" if model.is_estimate else "forecast"
    print(
        f"{verb} {out}: {counted(fits, 'fit')} for {len(model.targets)} series; see `aq {command}`."
    )
    if register:
        from aq_tasks.registry import register_model

        print(f"Registered in MLflow as {register_model(out, sweep)}.")


@app.command()
def forecast(
    model: Model,
    arguments: Data,
    at: Annotated[
        str | None, typer.Option(help="Replay this issue hour, using nothing later.")
    ] = None,
    weather: Weather = None,
    standard: Standard = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the hours as CSV, Parquet or JSON.")
    ] = None,
    limits: Annotated[
        Path | None, typer.Option(help="Write the probabilities of exceedance likewise.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Write a bulletin in HTML.")] = None,
    archive: Annotated[Path | None, ARCHIVE] = None,
) -> None:
    """Forecast the hours after the latest measurement, with intervals and warnings."""
    from aq_flows.commands.forecast_tables import show_forecast
    from aq_flows.issue import Request
    from aqlib.forecasting import archive_forecast

    request = Request.of(model, arguments, weather, standard)
    _check(request.source, out, limits)
    for path in filter(None, (out, limits, report, archive)):
        request.check_output(path)
    if out and limits and out.resolve() == limits.resolve():
        raise InputError("--out and --limits are two tables; give each a file of its own.")
    issued = request.issue(at)
    show_forecast(issued, request.standard)
    _warn(issued.warnings)
    _write(issued.hours, out)
    _write(issued.limits, limits)
    if report:
        from aqlib.report import write_bulletin

        hours, days, notes = issued.hours, issued.limits, issued.warnings
        write_bulletin(hours, report, panel=issued.panel, days=days, notes=notes)
        print(f"Wrote {report}.")
    if archive:
        written = archive_forecast(issued, archive, request.model.manifest.reading)
        print(f"Wrote {written}." if written else f"{archive} has this hour's forecast already.")


@app.command()
def estimate(
    model: Model,
    arguments: Data,
    out: Annotated[Path, typer.Option(help="A .csv, .parquet or .json file.", show_default=False)],
) -> None:
    """Estimate a station from its neighbours, at every hour in which one of them reports."""
    from aq_flows.config import data_source
    from aqlib import forecasting

    _check(source := data_source(arguments), out)
    check_apart(out, [model])
    exported = forecasting.ExportedModel.load(model)
    reading = exported.read(source)
    estimated = forecasting.estimate(exported, reading.panel)
    _warn([*reading.warnings, *estimated.warnings])
    _write(estimated.hours, out)


@app.command()
def verify(
    forecasts: Annotated[Path, typer.Argument(help="An archive, a forecast, or a folder of them.")],
    arguments: Data,
    by_lead: Annotated[bool, typer.Option("--by-lead", help="Write a row for each lead.")] = False,
    out: Annotated[
        Path | None, typer.Option(help="Write the scores as CSV, Parquet or JSON.")
    ] = None,
) -> None:
    """Score issued forecasts against later measurements, beside persistence."""
    from aq_flows.commands.forecast_tables import show_verification
    from aq_flows.config import data_source
    from aqlib import forecasting
    from aqlib.forecasting.exported import read_like
    from aqlib.reading import Source

    _check(source := data_source(arguments), out)
    _check(Source(path=[forecasts]), out)
    issued = forecasting.read_issued(forecasts)
    reading = read_like(issued.reading, source)
    verified = forecasting.verify(issued.hours, reading.panel, issued.limits)
    show_verification(verified)
    _warn(reading.warnings)
    _write(verified.leads if by_lead else verified.scores, out)


@app.command()
def schedule(
    model: Model,
    arguments: Data,
    archive: Annotated[Path, ARCHIVE],
    cron: Annotated[str, typer.Option(help="When to run, in the model's zone.")] = "15 * * * *",
    weather: Weather = None,
    standard: Standard = None,
) -> None:
    """Issue forecasts into an archive on a schedule, as a Prefect deployment, until Ctrl-C."""
    from aq_flows.forecast import serve_schedule

    serve_schedule(model, arguments, archive, cron, weather, standard)


def _check(source: "Source", *tables: Path | None) -> None:
    from aqlib.tables import check_ending

    for path in filter(None, tables):
        source.check_output(path)
        check_ending(path)


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def _write(table: "pd.DataFrame", path: Path | None) -> None:
    from aqlib.tables import write_table

    if path:
        write_table(table, path)
        print(f"Wrote {len(table):,} rows to {path}.")
