"""A sweep's states and scores as tables, and the choice of its best networks."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from aqlib.sweep import AXES, Sweep

SCORES = ["n", "mae", "mb", "rmse", "r", "r2", "ia", "fb"]
SCORES += ["tp", "fp", "fn", "tn", "tpr", "fpr", "far", "si", "skill"]
COLUMNS = [*AXES, "state", "split", *SCORES, "epochs", "stop_reason", "seconds"]
COUNTS = ["n", "tp", "fp", "fn", "tn", "epochs"]
TARGET = ["station", "pollutant", "lead", "fold"]
"""Networks compete only with those that share these."""
COLLAPSED_BELOW = 0.3
"""A network whose validation R is under this has learned next to nothing."""


def status(sweep: Sweep) -> pd.DataFrame:
    """A row per cell with its `state` (done, failed or pending) and a failure's `cause`."""
    records = [sweep.workspace.record(key) for key in sweep.index["key"]]
    return sweep.index.join(pd.DataFrame(records, columns=["state", "cause", "seconds"]))


def results(sweep: Sweep, *, best: bool = False) -> pd.DataFrame:
    """A row per cell, station, pollutant and split; one empty row for an unfinished cell.

    `rank` orders a target's networks by validation score alone, and `best` marks the winning
    fit. With `best=True` only the winners remain, beside the best form of each baseline.
    """
    cells, scores = [], []
    for key in sweep.index["key"]:
        record = sweep.workspace.record(key)
        cells.append(record)
        scores += [row | {"key": key} for row in record.get("scores", ())]
    facts = pd.DataFrame(cells, columns=["state", "epochs", "stop_reason", "seconds"])
    table = _with_axes(sweep.index.join(facts), pd.DataFrame(scores or {"key": []}), how="left")
    table = table.reindex(columns=list(dict.fromkeys([*COLUMNS, *table.columns])))
    table = _ranked(
        table.astype(dict.fromkeys(SCORES, float) | dict.fromkeys(COUNTS, "Int64")), sweep
    )
    if sweep.simulated:
        table["data"] = "simulated"
    if best:
        table = table[table["chosen"]].reset_index(drop=True)
    return table.drop(columns="chosen")


def details(sweep: Sweep, name: str, keys: Iterable[str]) -> pd.DataFrame:
    """The `leads`, `exceedances` or `curves` of the finished cells `keys`, with their axes."""
    tables = {key: sweep.workspace.table(key, name) for key in dict.fromkeys(keys)}
    labelled = [
        table.append_column("key", pa.repeat(key, len(table))) for key, table in tables.items()
    ]
    if not labelled:
        return sweep.index.iloc[:0]
    rows = pa.concat_tables(labelled, promote_options="permissive").to_pandas()
    if name == "curves":
        rows["epoch"] = rows.groupby("key").cumcount()
    return _with_axes(sweep.index, rows, how="inner")


def collapsed(table: pd.DataFrame) -> pd.DataFrame:
    """The validation rows of `results` whose network did not learn."""
    validation = table[(table["split"] == "validation") & (table["role"] == "network")]
    return validation[~(validation["r"] >= COLLAPSED_BELOW)]


def _with_axes(index: pd.DataFrame, rows: pd.DataFrame, how: str) -> pd.DataFrame:
    """Join on the key. A row's own station, pollutant or lead stands where a cell has several."""
    table = index.merge(rows.astype({"key": "str"}), on="key", how=how, suffixes=("", " own"))
    for axis in AXES:
        if f"{axis} own" in table:
            table[axis] = table[axis].fillna(table.pop(f"{axis} own"))
    return table


def _ranked(table: pd.DataFrame, sweep: Sweep) -> pd.DataFrame:
    """Rank by the mean validation score over starts; the winner's best start is the best fit."""
    study = sweep.settings["study"]
    fits = table[table["split"] == "validation"].dropna(subset=study["select_by"])
    fits = fits.assign(
        score=fits[study["select_by"]],
        contest=fits["network"].where(fits["role"] != "network", ""),
    )
    contest = [*TARGET, "contest"]
    entry = [*contest, "scenario", "network"]
    fits["mean"] = fits.groupby(entry, dropna=False)["score"].transform("mean")
    fits = fits.sort_values(["mean", "score"], kind="stable")
    fits["rank"] = fits.groupby(contest, dropna=False)["mean"].rank("dense")
    fits["chosen"] = ~fits.duplicated(contest)
    same_fit = ["key", "station", "pollutant"]
    table = table.merge(fits[[*same_fit, "rank", "chosen"]], on=same_fit, how="left")
    network, chosen = table["role"] == "network", table["chosen"].eq(True)
    rank = table["rank"].where(network)
    return table.assign(
        rank=rank.astype("Int64"), kept=rank <= study["keep"], best=chosen & network, chosen=chosen
    )
