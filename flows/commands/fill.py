"""`aq fill`: fill the gaps in a user's files, or score the methods on them."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aqlib.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from aqlib.gaps import BaseFiller
    from aqlib.panel import Panel

app = typer.Typer()


@app.command()
def fill(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH... [gaps=METHOD] [data.KEY=VALUE]...",
            help="Files, folders or zips, and settings. The methods are learned (the default), "
            "linear, paper, and the paper's nearby_hours, upwind_neighbour and "
            "neighbour_regression alone; with gaps.causal=true none looks ahead.",
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            help="Write time, station, variable, value, unit, origin (with --evaluate, the "
            "scores) as CSV, Parquet or JSON."
        ),
    ] = None,
    evaluate: Annotated[
        bool, typer.Option("--evaluate", help="Hide measured values and print each method's error.")
    ] = False,
) -> None:
    """Fill gaps. Measured values never change, and each filled one is marked."""
    from aq_flows.config import data_source, is_override
    from aqlib import gaps
    from aqlib.reading import read
    from aqlib.tables import check_ending, write_table

    overrides = [text for text in arguments if is_override(text) and re.match(r"\+*gaps\b", text)]
    source = data_source([text for text in arguments if text not in overrides])
    name, filler = _chosen(overrides)
    if out:
        source.check_output(out)
        check_ending(out)
    elif not evaluate:
        raise InputError("Say where to write with --out FILE, or compare methods with --evaluate.")

    reading = read(source)
    print(reading.headline())
    for warning in reading.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if evaluate:
        methods = gaps.every_filler(causal=filler.causal) | {name: filler}
        _show_errors(table := gaps.evaluate(reading.panel, methods))
    else:
        _show_counts(filled := filler.fill(filler.fit(reading.panel), reading.panel))
        table = filled.to_frame()
    if out:
        write_table(table, out)
        print(f"Wrote {out}.")


def _chosen(overrides: list[str]) -> tuple[str, "BaseFiller"]:
    from aq_flows.config import compose_config
    from aqlib.gaps import Filler
    from aqlib.schema import Schema

    class Choice(Schema):
        gaps: Filler

    names = ["learned", *(text[len("gaps=") :] for text in overrides if text.startswith("gaps="))]
    settings = [text for text in overrides if not text.startswith("gaps=")]
    config = compose_config([f"gaps={names[-1]}", *settings])
    return names[-1], Choice.checked({"gaps": config["gaps"]}).gaps


def _show_counts(filled: "Panel") -> None:
    import numpy as np

    present = ~np.isnan(filled.values)
    counts = np.bincount(filled.origin[present], minlength=len(filled.origins))
    for origin, count in zip(filled.origins, counts, strict=True):
        print(f"{count:12,} {origin}")
    empty = (~present & present.any(axis=0)).sum()
    print(f"{empty:12,} left empty, with nothing to go on")


def _show_errors(scores: "pd.DataFrame") -> None:
    from aq_flows.commands.terminal import show_table

    error = scores["mae"].map(lambda mae: f"{mae:.0f}" if mae >= 100 else f"{mae:#.3g}")
    share = (scores["filled"] * 100).map(lambda part: f" ({int(part)}%)" if part < 99.5 else "")
    cells = scores.assign(cell=(error + share).where(scores["filled"] > 0, "-"))
    for pattern, rows in cells.groupby("pattern"):
        table = rows.groupby(["variable", "unit", "hidden", "method"], sort=False)["cell"].first()
        print(f"\nMean absolute error of values hidden in {pattern}")
        show_table(table.unstack(sort=False).reset_index(), len(rows), "")
    print("\nIn brackets: the share that a method filled, if not all. Its error is on those alone.")
