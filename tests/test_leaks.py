"""Under `holdout`, nothing from later hours, or from an estimated station, reaches a model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from aqlib.models.base import predict
from aqlib.predictions import predictions
from aqlib.results import results

ONE_TARGET = "grid.stations=Sim-East grid.pollutants=PM10 training.epochs=4"
STUDIES = {
    "beijing": f"{ONE_TARGET} grid.scenarios=S2 grid.networks=[BR1,CGB]",
    "tricity": f"study=tricity {ONE_TARGET} grid.networks=N1 grid.leads=6",
    "athens": f"study=athens {ONE_TARGET} grid.scenarios=PM+T+WS grid.networks=H3 study.starts=1",
}


def scrambled(panel, start):
    """From the hour `start` on, other values and other gaps."""
    random, values = np.random.default_rng(0), panel.values.copy()
    values[start:] = values[start:][::-1] * random.uniform(0.5, 3, values[start:].shape)
    values[[start, -1]] = 500.0
    return replace(panel, values=values)


@pytest.mark.parametrize("study", STUDIES)
def test_the_test_period_changes_no_weight_and_no_validation_score(city, run_here, study):
    one = run_here(city, STUDIES[study])
    other = run_here(scrambled(city, one.cells()[0].cuts.test), STUDIES[study], home="other")
    for ours, theirs in zip(one.cells(), other.cells(), strict=True):
        np.testing.assert_equal(
            one.workspace.weights(ours.key), other.workspace.weights(theirs.key)
        )
    before, after = (results(sweep).drop(columns=["key", "seconds"]) for sweep in (one, other))
    unseen = before["split"].isin(["test", "all"])
    pd.testing.assert_frame_equal(before[~unseen], after[~unseen], check_exact=True)
    assert (before["rmse"] != after["rmse"])[unseen].all()


def test_later_hours_change_no_forecast_already_issued(city, run_here):
    hour = len(city.times) - 200
    values = city.values.copy()
    values[hour - 2 : hour + 1, city.stations.index("Sim-East")] = np.nan  # tempts the filler
    city = replace(city, values=values)
    one = predictions(run_here(city, STUDIES["beijing"]))
    other = predictions(run_here(scrambled(city, hour + 1), STUDIES["beijing"], home="other"))
    both = one.merge(other, on=["network", "issue_time", "lead"])
    issued = both["issue_time"] <= city.times[hour]
    change = (both["predicted_x"] - both["predicted_y"]).abs()
    assert (both["issue_time"] == city.times[hour]).any()
    assert change[issued].max() < 1e-2 < change[~issued].mean()


def test_deleting_an_estimated_station_changes_no_estimate(city, run_here):
    sweep = run_here(city, STUDIES["athens"])
    values = city.values.copy()
    values[:, city.stations.index("Sim-East"), :6] = np.nan
    for cell in sweep.cells():
        weights, hours = sweep.workspace.weights(cell.key), sweep.workspace.rows(cell.rows).hours
        with_it, without = (
            predict(cell.model, weights, panel, cell.design, hours).mean
            for panel in (city, replace(city, values=values))
        )
        np.testing.assert_array_equal(with_it, without)


@pytest.mark.parametrize("study", STUDIES)
def test_no_target_hour_is_in_two_splits_and_none_is_filled(city, run_here, study):
    rows = predictions(run_here(city, STUDIES[study]))
    assert rows.groupby("valid_time")["split"].nunique().max() == 1
    measured = pd.Series(city.series("Sim-East", "PM10"), city.times)
    np.testing.assert_allclose(rows["observed"], measured[rows["valid_time"]], rtol=1e-6)
    assert rows["predicted"].min() >= 0
