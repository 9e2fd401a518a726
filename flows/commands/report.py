"""`aq report`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


class Figures(StrEnum):
    svg = "svg"
    png = "png"


@app.command()
def report(
    name: Annotated[
        str | None, typer.Argument(help="The sweep; by default the last one started.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="An .html file; by default the one in the sweep's folder.")
    ] = None,
    parts: Annotated[
        Path | None, typer.Option(help="A folder for each table as CSV and each figure as a file.")
    ] = None,
    figures: Annotated[Figures, typer.Option(help="The figures' format there.")] = Figures.svg,
) -> None:
    """Write a sweep's report: one HTML file that opens offline."""
    from aqlib.report import sweep_report
    from aqlib.report.page import check_ending
    from aqlib.sweep import Sweep

    sweep = Sweep(name)
    for path in filter(None, (out, parts)):
        sweep.check_output(path)
    check_ending(out := out or sweep.report)
    page = sweep_report(sweep)
    page.write(out)
    print(f"Wrote {out}.")
    if parts:
        page.save_parts(parts, figures.value)
        print(f"Wrote its tables and figures to {parts}.")
