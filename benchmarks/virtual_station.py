"""The virtual station at Agia Paraskevi: python benchmarks/virtual_station.py FOLDER_OF_ATHENS

`paper`: beside the best network of `study=athens`, on the test hours that both answer.
`episodes`: trained on 2017, scored on the hours of 2018 above 2017's maximum.
`campaigns`: trained on two weeks to a year, scored on 2018.
`outages`: scored on the test period with neighbours taken away.

Fits are kept in the workspace ($AQ_HOME), so a second run, or a sweep's own, is not repeated.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from aq_flows.config import load_settings
from aqlib.models.base import predict
from aqlib.panel import Panel
from aqlib.predictions import predictions
from aqlib.reading import read
from aqlib.results import results
from aqlib.schema import content_key
from aqlib.serial import run_here
from aqlib.sweep import Sweep
from aqlib.workspace import Workspace

TARGET = "AGP"
CAMPAIGN_DAYS = (14, 30, 91, 182, 365)
CAMPAIGN_ENDS = ("2017-05-01", "2017-09-01", "2018-01-01")


def run(panel: Panel, *overrides: str) -> Sweep:
    settings = load_settings([*overrides, f"grid.stations=[{TARGET}]"])
    named = settings.model_copy(update={"name": f"benchmark-{content_key(settings)}"})
    return run_here(named, panel, Workspace(create=True))


def tested(sweep: Sweep, *, baseline: bool = False) -> pd.DataFrame:
    """The test predictions of the validation-best network, or of the regression."""
    table = predictions(sweep, splits=("test",), best=True)
    return table[(table["network"] == "regression") == baseline]


def scores(table: pd.DataFrame) -> pd.Series:
    """As in `aq results`: MAE of the median where there is one, and R² of the mean."""
    table = table.reindex(columns=["observed", "predicted", "median", "lower", "upper"])
    observed = table["observed"]
    inside = observed.between(table["lower"], table["upper"]).where(table["lower"].notna())
    return pd.Series(
        {
            "n": len(table),
            "mae": (table["median"].fillna(table["predicted"]) - observed).abs().mean(),
            "r2": observed.corr(table["predicted"]) ** 2,
            "coverage": inside.astype(float).mean(),
        }
    )


def paper(panel: Panel) -> pd.DataFrame:
    sweep = run(panel, "study=athens")
    network, virtual = tested(sweep), tested(run(panel, "study=estimate"))
    print(network[["pollutant", "scenario", "network"]].drop_duplicates().to_string(index=False))
    keys = ["pollutant", "valid_time"]
    shared = network[keys].merge(virtual[keys])
    tables = {
        "regression": tested(sweep, baseline=True).merge(shared),
        "best network": network.merge(shared),
        "virtual": virtual.merge(shared),
        "virtual, all its hours": virtual,
    }
    return pd.concat({name: t.groupby("pollutant").apply(scores) for name, t in tables.items()})


def episodes(panel: Panel) -> pd.DataFrame:
    dates = "protocol.start=2017-01-01", "protocol.test_start=2018-01-01"
    virtual = tested(run(panel, "study=estimate", "grid.pollutants=[PM10]", *dates))
    stations = pd.DataFrame({s: panel.series(s, "PM10") for s in panel.stations}, panel.times)
    highest = stations.loc["2017", TARGET].max()
    virtual = virtual[virtual["observed"] > highest]

    # The regression gets all of 2017, but needs every neighbour.
    complete = stations.dropna().assign(constant=1.0)
    observed = complete.pop(TARGET)
    slopes = np.linalg.lstsq(complete.loc["2017"], observed.loc["2017"])[0]
    regression = pd.DataFrame({"observed": observed, "predicted": complete @ slopes})
    shared = virtual[virtual["valid_time"].isin(regression.index)]
    tables = {
        "regression": regression.loc[shared["valid_time"]],
        "virtual": shared,
        "virtual, all its hours": virtual,
    }
    print(f"The maximum of 2017 is {highest:.0f} µg/m³.")
    return pd.DataFrame({name: scores(table) for name, table in tables.items()}).T


def campaigns(panel: Panel) -> pd.DataFrame:
    tables = {}
    for days in CAMPAIGN_DAYS:
        for end in CAMPAIGN_ENDS:
            start = pd.Timestamp(end) - pd.Timedelta(days=days)
            dates = f"protocol.start={start:%Y-%m-%d}", f"protocol.test_start={end}"
            table = tested(run(panel, "study=estimate", *dates))
            table = table[table["valid_time"].dt.year == 2018]
            tables[days, end] = table.groupby("pollutant").apply(scores)
    table = pd.concat(tables, names=["days", "end"]).groupby(["pollutant", "days"])
    return table.agg({"mae": ["mean", "max"], "r2": "mean", "coverage": ["mean", "min"]})


def outages(panel: Panel, draws: int = 6) -> pd.DataFrame:
    sweep, random, rows = run(panel, "study=estimate"), np.random.default_rng(0), []
    for cell in sweep.cells(results(sweep).query("best")["key"]):
        design, pollutant = cell.design, cell.design.targets[0].variable
        neighbours = [series.station for series in design.inputs if series.variable == pollutant]
        weights, hours = sweep.workspace.weights(cell.key), sweep.workspace.rows(cell.rows)["test"]
        for count in range(len(neighbours)):
            for _ in range(draws if count else 1):
                down = np.isin(panel.stations, random.choice(neighbours, count, replace=False))
                rest = replace(panel, values=np.where(down[:, None], np.nan, panel.values))
                reports = [np.isfinite(rest.series(name, pollutant)) for name in neighbours]
                answered = hours[np.any(reports, axis=0)[hours]]
                parts = predict(cell.model, weights, rest, design, answered).arrays()
                parts |= {"predicted": parts["mean"], "observed": design.observed(panel, answered)}
                table = pd.DataFrame({name: part.ravel() for name, part in parts.items()})
                rows.append({"pollutant": pollutant, "down": count, **scores(table)})
    return pd.DataFrame(rows).groupby(["pollutant", "down"]).mean()


def main() -> None:
    parts = {"paper": paper, "episodes": episodes, "campaigns": campaigns, "outages": outages}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()

    panel = read(load_settings(["study=athens", f"data.path={options.folder}"]).data).panel
    for name in options.parts:
        print(f"\n{name}")
        print(parts[name](panel).round(3).to_string(), flush=True)


if __name__ == "__main__":
    import torch

    torch.set_num_threads(1)
    with threadpool_limits(1):
        main()
