"""A sweep in a few lines: its counts, its failures and its winners beside the baselines."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from aqlib.results import COLLAPSED_BELOW, TARGET, collapsed, results
from aqlib.sweep import AXES, Sweep

STATES = ["done", "failed", "pending"]
SIMULATED = "Simulated data: these numbers describe no real place."
RANDOM_SPLIT = "Rows were split at random: these scores are not a forecast of unseen time."


@dataclass(frozen=True, eq=False)
class Summary:
    sweep: Sweep
    table: pd.DataFrame
    """The sweep's `results`."""

    @classmethod
    def of(cls, sweep: Sweep) -> Self:
        return cls(sweep, results(sweep))

    def counts(self, *, baselines: bool = False) -> dict[str, int]:
        """How many networks, or else baselines, are done, failed and pending."""
        cells = self._cells()
        states = cells.loc[(cells["role"] != "network") == baselines, "state"]
        return {state: int((states == state).sum()) for state in STATES}

    def collapsed(self) -> int:
        return collapsed(self.table)["key"].nunique()

    def lines(self) -> list[str]:
        """The counts, and what a reader must know before trusting the scores."""
        lines = []
        for noun in ("cell", "baseline"):
            counts = self.counts(baselines=noun == "baseline")
            states = ", ".join(f"{count} {state}" for state, count in counts.items())
            lines.append(f"{counted(sum(counts.values()), noun)}: {states}")
        lines[0] += f"; {self.collapsed()} collapsed (validation R under {COLLAPSED_BELOW})"
        return lines + caveats(self.sweep)

    def failures(self) -> pd.DataFrame:
        """Each failed `cell` with its `cause`."""
        index = self.sweep.index
        failed = index[index["key"].isin(self._cells().query("state == 'failed'")["key"])]
        names = [cell_name(axes) for axes in failed[AXES].to_dict("records")]
        causes = [self.sweep.workspace.record(key).get("cause") for key in failed["key"]]
        return pd.DataFrame({"cell": names, "cause": causes})

    def leaderboard(self) -> pd.DataFrame:
        """A row per target: the test error of its validation-best network and of each baseline."""
        score = self.sweep.settings["study"]["select_by"]
        fits = self.table[self.table["best"]]
        board = fits.query("split == 'test'")[[*TARGET, "scenario", "network", "r", score]]
        if is_random(self.sweep):
            pooled = fits.query("split == 'all'")[[*TARGET, score]]
            board = board.merge(pooled, on=TARGET, suffixes=("", " (all)"))
        baselines = self.table.query("role == 'baseline'")
        for name, rows in baselines.groupby("network", sort=False):
            chosen = rows.query("split == 'validation'").sort_values(score).drop_duplicates(TARGET)
            test = rows[(rows["split"] == "test") & rows["key"].isin(chosen["key"])]
            test = test[[*TARGET, score]].rename(columns={score: name})
            board = board.merge(test, on=TARGET, how="left")
        return board.dropna(axis="columns", how="all")

    def leaderboard_title(self) -> str:
        score = self.sweep.settings["study"]["select_by"].upper()
        return f"Test {score} (µg/m³) of the validation-best networks, beside the baselines"

    def _cells(self) -> pd.DataFrame:
        return self.table[["key", "role", "state"]].drop_duplicates("key")


def caveats(sweep: Sweep) -> list[str]:
    """Labels that go wherever the sweep's scores are shown."""
    return [SIMULATED] * sweep.simulated + [RANDOM_SPLIT] * is_random(sweep)


def is_random(sweep: Sweep) -> bool:
    return sweep.settings["protocol"]["split"] == "random"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def cell_name(axes: dict[str, object]) -> str:
    """As `str(cell.axes)`, from a row of a table."""
    return " ".join(
        value if isinstance(value, str) else f"{axis}{value}"
        for axis, value in axes.items()
        if pd.notna(value)
    )


def as_cell(value: object) -> str:
    """A value as it stands in a table for people. An undefined score is empty."""
    if pd.isna(value):
        return ""
    return f"{value:.2f}" if isinstance(value, float) else " ".join(str(value).split())
