"""Running an exported virtual station."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aqlib.design import gather
from aqlib.errors import InputError
from aqlib.forecasting.exported import ExportedModel
from aqlib.panel import Panel
from aqlib.rows import any_neighbour
from aqlib.variables import UNITS


@dataclass(frozen=True)
class Estimate:
    hours: pd.DataFrame
    """time, station, pollutant, value (median), lower, upper, unit."""
    warnings: tuple[str, ...]


def estimate(model: ExportedModel, panel: Panel) -> Estimate:
    """Estimate each target at every hour in which one of its neighbours reports."""
    if not model.is_estimate:
        raise InputError("This model forecasts later hours: use `aq forecast`.")
    panel, warnings = model.conform(panel)
    if absent := [f"{v} at {s}" for s, v, _ in model.inputs if not panel.has(s, v)]:
        warnings.append(f"Not in the data: {', '.join(absent)}.")
    predicted = model.predict(panel, np.arange(len(panel.times)))
    designs = {t: member.design for member in model.manifest.members for t in member.serves}
    frames = []
    for place, target in enumerate(model.targets):
        (station, pollutant, _), design = target, designs[target]
        hours = np.flatnonzero(any_neighbour(panel, design))
        value, lower, upper = (predicted[p][place, 0, hours] for p in ("median", "lower", "upper"))
        columns = {"time": panel.times[hours], "station": station, "pollutant": pollutant}
        columns |= {"value": value, "lower": lower, "upper": upper, "unit": UNITS[pollutant]}
        frames.append(pd.DataFrame(columns))
        partial = np.isnan(gather(panel, design.inputs)[:, hours]).any(axis=0).sum()
        if partial and model.manifest.needs_every_input:
            warnings.append(
                f"{partial:,} hours of {pollutant} at {station} lack an input that this model "
                "always had in training, and are less sure than their interval says; "
                "study=estimate is made for such hours."
            )
    table = pd.concat(frames, ignore_index=True)
    if table.empty:
        raise InputError(f"No neighbour reports in this data: it lacks {', '.join(absent)}.")
    return Estimate(table.assign(data="simulated") if panel.simulated else table, tuple(warnings))
