"""`aq status`, `aq results` and `aq predictions`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from aq_flows.commands.sweep import name_and_overrides

app = typer.Typer()

Name = Annotated[str | None, typer.Argument(help="The sweep; by default the last one started.")]
Best = Annotated[
    bool, typer.Option("--best", help="Only the validation-best networks, and the baselines.")
]
OUT = typer.Option(help="A .csv, .parquet or .json file.", show_default=False)
SHOWN = ["state", "n", "mae", "rmse", "r", "ia", "skill"]


class Split(StrEnum):
    train = "train"
    validation = "validation"
    test = "test"
    all = "all"


@app.command()
def status(
    name: Name = None,
    every: Annotated[bool, typer.Option("--all", help="List every failed cell.")] = False,
) -> None:
    """Count a sweep's done, failed and pending cells, and give the causes of failures."""
    from aq_flows.commands.terminal import show_state
    from aqlib.summary import Summary
    from aqlib.sweep import Sweep, sweep_names

    summary = Summary.of(sweep := Sweep(name))
    show_state(summary, len(sweep.index) if every else 20)
    if not name and (others := sweep_names(sweep.workspace)[:-1]):
        print(f"Other sweeps: {', '.join(others)}")
    if len(summary.failures()):
        raise typer.Exit(1)


@app.command()
def results(name: Name = None, best: Best = False, out: Annotated[Path | None, OUT] = None) -> None:
    """Show a sweep's test scores, or write all its scores: a row per cell, target and split."""
    from aq_flows.commands.terminal import show_table
    from aqlib.results import results
    from aqlib.summary import caveats, is_random
    from aqlib.sweep import AXES, Sweep
    from aqlib.tables import write_table

    table = results(sweep := Sweep(name), best=best)
    if out:
        sweep.check_output(out)
        write_table(table, out)
        print(f"Wrote {len(table):,} rows to {out}.")
    else:
        hidden = ["train", "validation", *([] if is_random(sweep) else ["all"])]
        headline = table.loc[~table["split"].isin(hidden), [*AXES, "split", *SHOWN]]
        show_table(headline.dropna(axis="columns", how="all"), 300, "--out writes them all")
    for caveat in caveats(sweep):
        print(caveat)


@app.command()
def predictions(
    out: Annotated[Path, OUT],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME] [grid.AXIS=VALUE]...",
            help="The sweep, by default the last; the cells to take.",
            show_default=False,
        ),
    ] = None,
    best: Best = False,
    split: Annotated[Split, typer.Option(help="The rows to predict.")] = Split.all,
) -> None:
    """Write predictions beside observations, recomputed from the stored weights."""
    from aq_flows.config import grid_of
    from aqlib.predictions import predictions
    from aqlib.rows import SPLITS
    from aqlib.summary import caveats
    from aqlib.sweep import Sweep
    from aqlib.tables import check_ending, write_table

    check_ending(out)
    name, overrides = name_and_overrides(arguments)
    splits = SPLITS if split is Split.all else (split.value,)
    (sweep := Sweep(name)).check_output(out)
    table = predictions(sweep, grid_of(overrides), splits=splits, best=best)
    write_table(table, out)
    print(f"Wrote {len(table):,} rows to {out}.", *caveats(sweep), sep="\n")
