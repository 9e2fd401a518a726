"""Small sweeps and files for the tests of forecasting."""

from dataclasses import replace

import numpy as np
import pandas as pd

from aq_flows.config import load_settings
from aqlib.serial import run_here
from aqlib.tables import write_table
from aqlib.workspace import Workspace

QUICK = (
    "study=forecast networks.pooled.members=1 networks.pooled.epochs=1 networks.pooled.width=16 "
    "~baselines.ridge ~baselines.yesterday ~baselines.climatology"
)


def swept(panel, overrides, home):
    return run_here(load_settings(overrides.split()), panel, Workspace(home, create=True))


def changed(panel, at, value):
    values = panel.values.copy()
    values[at] = value
    return replace(panel, values=values)


def saved(panel, path):
    write_table(panel.to_frame().drop(columns="origin"), path)
    return path


def weather_runs(panel, every=12, leads=range(1, 37)):
    """Runs that foretell the first station's weather exactly, as `read_forecasts` gives them."""
    issue, lead = (a.ravel() for a in np.meshgrid(range(0, len(panel.times), every), leads))
    issue, valid = np.array([issue, issue + lead])[:, issue + lead < len(panel.times)]
    times = {"issue_time": panel.times[issue], "valid_time": panel.times[valid], "station": ""}
    return pd.concat(
        pd.DataFrame(
            times | {"variable": name, "value": panel.series(panel.stations[0], name)[valid]}
        )
        for name in ("temperature", "pressure", "wind_speed", "wind_direction")
    ).dropna()
