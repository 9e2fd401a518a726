"""The tables of docs/results.md: python benchmarks/papers.py STUDY... --data FOLDER

FOLDER holds beijing/, tricity/, krakow/ and athens/. Sweeps that $AQ_HOME lacks are run first,
and timed. Without --data, the tables come from the sweeps that are there.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from harness import aq

from aqlib.report.published import publications
from aqlib.results import collapsed, results
from aqlib.sweep import Sweep
from aqlib.tables import write_table

Tables = Iterator[tuple[str, pd.DataFrame]]
PUBLISHED = {paper.study: [table.frame() for table in paper.tables] for paper in publications()}
CELL = ["pollutant", "station", "scenario", "network"]
SCORES = Path(__file__).parents[1] / "docs" / "beijing-scores.csv"


def sweeps(study: str) -> list[str]:
    """Each as the settings of `aq sweep`, the folder of its data first."""
    if study == "beijing":
        designs = pd.concat(PUBLISHED[study][:2]).groupby(["station", "scenario"])["pollutant"]
        parts = [
            f"grid.stations={station} grid.scenarios={scenario} grid.pollutants=[{names}]"
            for (station, scenario), names in designs.unique().str.join(",").items()
        ]
        parts.append("grid.stations=Guanyuan grid.pollutants=PM2.5")
        return ["beijing", *(f"beijing protocol=paper {part}" for part in parts)]
    if study == "athens":
        return ["athens"] + [
            f"athens protocol=paper grid.pollutants={row.pollutant} grid.scenarios={row.scenario} "
            f"grid.networks=H{row.topology.split('-')[1]}"
            for row in PUBLISHED[study][0].itertuples()
        ]
    return [
        f"{place} data={place} protocol={protocol} name={place}-{protocol} grid.scenarios={inputs}"
        for place, inputs in (("tricity", "alone"), ("krakow", "weather"))
        for protocol in ("holdout", "paper")
    ]


def by_split(table: pd.DataFrame, keys: list[str], scores: list[str]) -> pd.DataFrame:
    wide = table.pivot_table(scores, keys, "split", sort=False)
    return wide.set_axis([f"{score} {split}" for score, split in wide], axis=1).astype(float)


def beijing() -> Tables:
    holdout, paper = (results(Sweep(name)) for name in ("beijing", "beijing-paper"))
    for published in PUBLISHED["beijing"][:2]:
        scores = [name for name in published if name not in CELL]
        ours = [
            by_split(table.merge(published[CELL]), CELL, scores).add_prefix(prefix)
            for prefix, table in (("paper: ", paper), ("holdout: ", holdout))
        ]
        table = published.set_index(CELL)[scores].join(ours)
        yield "The paper's cells", table.filter(regex="^[a-z]+$|test|paper.*all").T

    best = results(Sweep("beijing"), best=True).query("split == 'test'")
    best = best.assign(network=best["network"].mask(best["best"], "best network"))
    errors = best.pivot_table("rmse", ["station", "pollutant"], "network")
    yield "Targets on which the best network wins", errors.gt(errors["best network"], axis=0).sum()

    for name, table in (("holdout", holdout), ("paper", paper)):
        yield f"Networks under {name}", contest(table, "network", "scenario")
    yield "Scenarios under holdout", contest(holdout, "scenario", "network")
    one = paper.query("station == 'Guanyuan' and pollutant == 'PM2.5'")
    yield "Scenarios under paper, for one target", contest(one, "scenario", "network")
    cost = paper.query("split == 'test' and role == 'network'").groupby("scenario")["seconds"]
    yield "CPU hours for the full grid under paper", cost.mean().sum() * 540 / 3600
    yield "Collapsed under holdout", collapsed(holdout)[[*CELL, "r", "epochs", "stop_reason"]]

    digits = {"mae": 2, "mb": 2, "rmse": 2, "r": 3, "ia": 3, "fb": 3, "skill": 3}
    columns = ["station", "pollutant", "scenario", "network", "n", *digits, "tp", "fp", "fn", "tn"]
    tested = holdout.query("split == 'test'")[[*columns, "epochs", "best"]]
    write_table(tested.round(digits), SCORES)


def contest(table: pd.DataFrame, axis: str, within: str) -> pd.DataFrame:
    """Each value of an axis beside the others that share a target and the other axis."""
    fits = table.query("role == 'network'")
    fits = fits.assign(collapsed=fits.index.isin(collapsed(fits).index))
    rivals = fits.groupby(["station", "pollutant", within, "split"])["rmse"]
    fits["above"] = 100 * (fits["rmse"] / rivals.transform("min") - 1)
    counts = fits.query("split == 'validation'").groupby(axis, sort=False)
    counts = counts.agg(
        fits=("key", "size"),
        wins=("best", "sum"),
        collapsed=("collapsed", "sum"),
        epochs=("epochs", "mean"),
        seconds=("seconds", "mean"),
    )
    return counts.join(by_split(fits, [axis], ["above", "r", "skill"]).filter(regex="test|all"))


def tricity() -> Tables:
    yield "The paper", PUBLISHED["tricity"][0].pivot_table(["r2", "rmse", "ia"], "lead")
    for name in ("tricity-holdout", "tricity-paper", "krakow-holdout", "krakow-paper"):
        best = results(Sweep(name), best=True).query("split == 'test'")
        best = best.assign(network=best["network"].mask(best["best"], "network"))
        table = best.pivot_table(["r2", "rmse", "ia"], "lead", "network")
        yield f"{name}, mean of {best['station'].nunique()} stations", table


def athens() -> Tables:
    keys, scores = ["pollutant", "scenario"], ["topology", "mae", "r2"]
    networks, regressions = (table.set_index(keys) for table in PUBLISHED["athens"][:2])
    parts = {"published": networks[scores], "published regression": regressions[scores[1:]]}
    for name in ("athens-paper", "athens"):
        table = results(Sweep(name))
        fits = table.query("split == 'validation' and role == 'network'")
        chosen = fits.sort_values(["rank", "mae"]).drop_duplicates(keys)["key"]
        tested = table.query("split == 'test'").set_index(keys)
        parts[name] = tested[tested["key"].isin(chosen)][scores]
        parts[f"{name} regression"] = tested.query("role == 'baseline'")[scores[1:]]
    yield "Test scores", pd.concat(parts, axis=1)


if __name__ == "__main__":
    studies = {study.__name__: study for study in (beijing, tricity, athens)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", choices=studies)
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    for study in options.studies:
        for line in sweeps(study) if options.data else ():
            folder, *settings = line.split()
            took = aq("sweep", f"study={study}", *settings, f"data.path={options.data / folder}")
            print(f"{took:.0f} s: {line}", flush=True)
        for title, table in studies[study]():
            with pd.option_context("display.width", 200, "display.max_columns", 40):
                print(f"\n{title}\n{table.round(3)}")
