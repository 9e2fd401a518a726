"""The forecaster's figures: python benchmarks/forecast.py COMMAND ...

`outside FOLDER_OF_BEIJING`: trains and scores on the split of hrayleung/beijing_air_pred.
`baselines SWEEP...`: test errors of finished `study=forecast` sweeps, beside their baselines.
`paper SWEEP BEIJING_SWEEP`: beside the paper's best networks and ridge, on their test rows.
`speed MODEL PATH...`: `aq forecast` as a whole process.

Sweeps are looked up in $AQ_HOME; write WORKSPACE:NAME for one that lies elsewhere.
"""

import argparse

import numpy as np
import pandas as pd
from harness import aq
from threadpoolctl import threadpool_limits

from aq_flows.config import load_settings
from aqlib.models.base import predict
from aqlib.models.baselines import last_value
from aqlib.reading import read
from aqlib.results import results
from aqlib.serial import run_here
from aqlib.sweep import Sweep
from aqlib.variables import POLLUTANTS
from aqlib.workspace import Workspace

PUBLISHED = {
    "their persistence": [60.25, 71.65, 10.53, 27.88, 993, 19.21],
    "their LightGBM": [56.51, 65.30, 9.41, 23.95, 922, 16.17],
    "their graph network": [52.28, 60.75, 9.19, 23.02, 916, 15.68],
}
THEIR_SPLIT = ["protocol.validation_start=2016-03-01T00:00", "protocol.test_start=2016-11-01T00:00"]
THEIR_FIRST_ISSUE = 167


def find(name: str) -> Sweep:
    home, _, name = name.rpartition(":")
    return Sweep(name, Workspace(home or None))


def pooled_cell(sweep: Sweep):
    (cell,) = sweep.cells(sweep.index["key"][sweep.index["role"] == "network"])
    return cell, sweep.workspace.weights(cell.key), sweep.workspace.panel(cell.panel)


def outside(folder: str) -> pd.DataFrame:
    """MAE over all stations and leads, and the mean gain on persistence in per cent."""
    only_pooled = [f"~baselines.{name}" for name in ("yesterday", "climatology", "ridge")]
    overrides = ["study=forecast", "name=outside", f"data.path={folder}", *THEIR_SPLIT]
    settings = load_settings([*overrides, *only_pooled])
    sweep = run_here(settings, read(settings.data).panel, Workspace(create=True))
    cell, weights, panel = pooled_cell(sweep)
    design, hours = cell.design, np.arange(cell.cuts.test + THEIR_FIRST_ISSUE, cell.cuts.end - 24)
    print(
        f"{len(hours)} issue hours; trained in {sweep.workspace.record(cell.key)['seconds']:.0f} s"
    )
    observed, pollutants = design.observed(panel, hours), np.array([t[1] for t in design.targets])

    def by_pollutant(values):
        return [np.nanmean(values[pollutants == name]) for name in POLLUTANTS]

    never_refitted = weights | {"seen until": np.array([np.iinfo(np.int64).max])}
    strict, default = (
        predict(cell.model, w, panel, design, hours) for w in (never_refitted, weights)
    )
    ours = {
        "persistence": last_value(panel, design, hours),
        "pooled, training period alone": strict.median,
        "pooled": default.median,
    }
    errors = {name: by_pollutant(abs(values - observed)) for name, values in ours.items()}
    table = pd.DataFrame(PUBLISHED | errors, POLLUTANTS).T
    table["gain"] = 100 * (1 - table / table.loc["their persistence"]).mean(axis=1)
    inside = (default.lower <= observed) & (observed <= default.upper)
    table.loc["coverage"] = [
        *by_pollutant(np.where(np.isnan(observed), np.nan, 100 * inside)),
        None,
    ]
    return table


def over_stations(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Scores of all stations' hours together; the Brier skill is the stations' median."""
    sums = rows.reindex(columns=["mae", "coverage"]).assign(rmse=rows["rmse"] ** 2)
    groups = [rows[name] for name in by]
    table = sums.mul(rows["n"], axis=0).astype(float).groupby(groups).sum(min_count=1)
    table = table.div(rows["n"].astype(float).groupby(groups).sum(), axis=0)
    skill = rows.reindex(columns=["brier_skill"]).groupby(groups).median()
    return table.assign(rmse=table["rmse"] ** 0.5, coverage=100 * table["coverage"]).join(skill)


def baselines(*names: str) -> pd.DataFrame:
    tables = {name.rpartition(":")[-1]: results(find(name)) for name in names}
    rows = pd.concat(tables, names=["sweep"]).reset_index("sweep").reset_index(drop=True)
    print(rows[rows["role"] == "network"].groupby("sweep")["seconds"].first().round())
    return over_stations(rows[rows["split"] == "test"], ["sweep", "pollutant", "network"])


def paper(name: str, papers: str) -> pd.DataFrame:
    """RMSE over the stations of the paper's sweep, with its networks chosen on validation."""
    cell, weights, panel = pooled_cell(find(name))
    theirs = find(papers)
    rows = results(theirs, best=True).query("split == 'test'")
    best = theirs.cells(rows["key"][rows["best"]])
    assert {c.cuts for c in best} == {cell.cuts}, "the sweeps have different test periods"
    hours = np.arange(cell.cuts.test - 1, cell.cuts.end - max(cell.design.leads))
    mean = predict(cell.model, weights, panel, cell.design, hours).mean
    errors, ours = mean - cell.design.observed(panel, hours), []
    for other in best:
        (target,), their_hours = other.design.targets, theirs.workspace.rows(other.rows)["test"]
        error = errors[cell.design.targets.index(target)][:, their_hours - hours[0]]
        n, rmse = np.isfinite(error).sum(), np.nanmean(error**2) ** 0.5
        ours.append({"pollutant": target.variable, "network": "pooled", "n": n, "rmse": rmse})
    rows["network"] = rows["network"].mask(rows["best"], "the paper's best")
    print(f"{rows['station'].nunique()} stations")
    rows = pd.concat([rows, pd.DataFrame(ours)], ignore_index=True)
    return over_stations(rows, ["network", "pollutant"])["rmse"].unstack()


def speed(*arguments: str) -> pd.Series:
    return pd.Series([aq("forecast", *arguments) for _ in range(5)]).agg(["min", "median"])


if __name__ == "__main__":
    commands = {command.__name__: command for command in (outside, baselines, paper, speed)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("command", choices=commands)
    parser.add_argument("arguments", nargs="+")
    options = parser.parse_args()
    threadpool_limits(1)
    print(commands[options.command](*options.arguments).round(2).to_string())
