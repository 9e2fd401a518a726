"""`aq demo`, `aq sweep`, `aq rerun` and `aq ui`."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from aqlib.summary import Summary

app = typer.Typer()

Overrides = Annotated[
    list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Settings.", show_default=False)
]


@app.command()
def demo(overrides: Overrides = None) -> None:
    """Run a small sweep on a simulated city, offline."""
    from aq_flows.run import DEMO

    sweep([*DEMO, *(overrides or ())])


@app.command()
def sweep(
    overrides: Overrides = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only count the cells, and guess time and disk.")
    ] = False,
) -> None:
    """Run or resume a sweep; by default, all 4320 cells of the Beijing study.

    For example: aq sweep data.path=FOLDER grid.stations=Dongsi grid.networks=BR4 workers=2
    """
    from aq_flows.commands.terminal import progress_bar
    from aq_flows.run import estimate_sweep, run_sweep

    if dry_run:
        print(estimate_sweep(overrides or ()))
        return
    with progress_bar() as watch:
        summary = run_sweep(overrides or (), watch=watch)
    _conclude(summary)


@app.command()
def rerun(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME] [KEY=VALUE]...",
            help="The sweep, by default the last; settings of workers and runner.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Run a sweep's failed and pending cells, and bring MLflow up to date."""
    from aq_flows.commands.terminal import progress_bar
    from aq_flows.run import rerun_sweep

    with progress_bar() as watch:
        summary = rerun_sweep(*name_and_overrides(arguments), watch=watch)
    _conclude(summary)


@app.command()
def ui(
    prefect_port: Annotated[int, typer.Option(min=0, max=65535, help="If it is free.")] = 4200,
    mlflow_port: Annotated[int, typer.Option(min=0, max=65535, help="If it is free.")] = 5000,
) -> None:
    """Start Prefect, its deployments and MLflow on this machine, until Ctrl-C."""
    from aq_flows.ui import serve_ui

    serve_ui(None, prefect_port, mlflow_port, typer.echo)


def name_and_overrides(arguments: list[str] | None) -> tuple[str | None, list[str]]:
    """A sweep's name has no `=` in it, and may be left out."""
    if arguments and "=" not in arguments[0]:
        return arguments[0], arguments[1:]
    return None, arguments or []


def _conclude(summary: "Summary") -> None:
    from aq_flows.commands.terminal import show_leaderboard, show_state

    show_leaderboard(summary)
    show_state(summary)
    if summary.sweep.report.exists():
        print(f"Report: {summary.sweep.report}")
    if len(summary.failures()):
        raise typer.Exit(1)
