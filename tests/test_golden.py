"""Stored cells are reused while their key holds, so a change of results must change the key.

If this fails because a result is meant to change, raise `aqlib.cells.ALGORITHM` and put the new
figures under the new number. Few epochs keep rounding from growing into a difference.
"""

import pytest

from aqlib.cells import ALGORITHM
from aqlib.results import results

TARGET = "grid.stations=Sim-East grid.pollutants=PM10 training.epochs=3"
SWEEPS = {
    "holdout": "grid.scenarios=S6",
    "paper": "protocol=paper grid.scenarios=S8 grid.networks=[BR1,SCG]",
    "tricity": "study=tricity grid.leads=3 grid.networks=[N1,N2]",
    "athens": "study=athens grid.scenarios=PM+T grid.networks=H4 study.starts=1",
}
VALIDATION_RMSE = {
    1: {
        "holdout": {
            "persistence": 10.595,
            "yesterday": 13.058,
            "climatology": 14.333,
            "ridge": 11.586,
            "LM": 13.506,
            "BR1": 13.038,
            "BR2": 12.782,
            "BR3": 12.104,
            "BR4": 12.1,
            "CGB": 14.125,
            "CGF": 14.603,
            "CGP": 14.535,
            "OSS": 14.33,
            "SCG": 14.28,
        },
        "paper": {
            "persistence": 10.758,
            "yesterday": 17.246,
            "climatology": 12.344,
            "ridge": 10.378,
            "BR1": 28.794,
            "SCG": 86.517,
        },
        "tricity": {"persistence": 12.552, "ridge": 11.812, "N1": 32.707, "N2": 21.804},
        "athens": {"regression": 4.078, "H4": 5.104},
    }
}


@pytest.mark.parametrize("name", SWEEPS)
def test_results_are_those_of_this_algorithm_version(city, run_here, name):
    table = results(run_here(city, f"{TARGET} {SWEEPS[name]}")).query("split == 'validation'")
    found = dict(zip(table["network"], table["rmse"], strict=True))
    assert found == pytest.approx(VALIDATION_RMSE[ALGORITHM][name], rel=2e-3)
