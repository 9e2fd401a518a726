"""`aq read`: what aqlib makes of a user's files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from aqlib.reading import Reading

app = typer.Typer()


@app.command()
def read(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH... [data.KEY=VALUE]...",
            help="Files, folders or zips, and settings such as data.zone=Europe/Warsaw.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(help="Write time, station, variable, value, unit as CSV, Parquet or JSON."),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(help="Write an HTML page on completeness and correlations.")
    ] = None,
) -> None:
    """Read measurements, and say what was understood, masked and assumed."""
    from aq_flows.config import data_source
    from aqlib import reading as reader
    from aqlib.tables import check_ending, write_table

    source = data_source(arguments)
    for path in filter(None, (out, report)):
        source.check_output(path)
    if out:
        check_ending(out)
    if report:
        from aqlib.report import page, write_data_report

        page.check_ending(report)
    reading = reader.read(source)
    _show(reading)
    if out:
        write_table(reading.panel.to_frame().drop(columns="origin"), out)
        print(f"Wrote {out}.")
    if report:
        write_data_report(reading.panel, report, notes=[*reading.warnings, *reading.notes])
        print(f"Wrote {report}.")


def _show(reading: "Reading") -> None:
    from aq_flows.commands.terminal import show_table

    print(reading.headline())
    for table in (reading.layouts(), reading.variables(), reading.stations()):
        if len(table):
            print()
            show_table(table, 40, "--report lists them all")
    for title, lines in (("Notes", reading.notes), ("Warnings", reading.warnings)):
        if lines:
            print(f"\n{title}:", *lines, sep="\n  ")
