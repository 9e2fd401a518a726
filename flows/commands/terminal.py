"""Tables and progress in a terminal. Names from users' files are never read as markup."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pandas as pd
from rich.console import Console
from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from aqlib.progress import Progress
from aqlib.summary import Summary, as_cell

LINE_EVERY = 30.0
"""Seconds between lines of progress, where the output is a file."""


def show_table(table: pd.DataFrame, most: int, rest: str) -> None:
    """The first `most` rows, at their full width, and how to see the `rest`."""
    columns = []
    for name, column in table.head(most).items():
        texts = [name, *map(as_cell, column)]
        align = str.rjust if pd.api.types.is_numeric_dtype(column) else str.ljust
        width = max(map(len, texts))
        columns.append([align(text, width) for text in texts])
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())
    if len(table) > most:
        print(f"... and {len(table) - most} more; {rest}.")


def show_state(summary: Summary, most: int = 20) -> None:
    print(summary.sweep.title, *summary.lines(), sep="\n  ")
    if len(failures := summary.failures()):
        print()
        show_table(failures, most, "`aq status --all` lists them")
        print("`aq rerun` tries the failed cells again.")


def show_leaderboard(summary: Summary) -> None:
    if len(board := summary.leaderboard()):
        print(f"\n{summary.leaderboard_title()}")
        show_table(board, 60, "see `aq results --best`")
        print()


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    console = Console(stderr=True)
    columns = BarColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    bar = Bar(*columns, console=console, transient=True, refresh_per_second=2)
    task, printed = bar.add_task("preparing", total=None), time.monotonic()

    def draw(progress: Progress) -> None:
        bar.update(task, description=str(progress), completed=progress.share, total=1)

    def write(progress: Progress) -> None:
        nonlocal printed
        if time.monotonic() - printed > LINE_EVERY:
            printed = time.monotonic()
            console.out(progress, highlight=False)

    if console.is_terminal:
        with bar:
            yield draw
    else:
        yield write
