"""Reading the files that users have into a panel."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from pydantic import field_validator

import aq_conf
from aqlib.errors import InputError
from aqlib.panel import Panel
from aqlib.schema import Schema
from aqlib.simulate import simulated_city
from aqlib.variables import UNITS, relative_humidity


class Source(Schema):
    path: tuple[Path, ...] = ()
    url: str | None = None
    checksum: str | None = None
    simulated: bool = False

    @field_validator("path", mode="before")
    @classmethod
    def _several(cls, path: Any) -> Any:
        return () if path is None else [path] if isinstance(path, str | Path) else path


@dataclass(frozen=True)
class Reading:
    panel: Panel
    warnings: tuple[str, ...] = ()
    """Assumptions and doubts, one short line each, for any command to print."""
    notes: tuple[str, ...] = ()
    """What was masked, merged, converted or ignored."""


def read(source: Source | str | Path) -> Reading:
    """Read the UCI Beijing files or the simulated city."""
    source = source if isinstance(source, Source) else Source(path=source)
    if source.simulated and not source.path:
        return Reading(simulated_city())
    files = sorted(f for p in source.path for f in (p.glob("PRSA*.csv") if p.is_dir() else [p]))
    if not files:
        raise InputError("No data: give data.path=.")
    layout = yaml.safe_load((Path(aq_conf.__file__).parent / "layout/uci_beijing.yaml").read_text())
    frames = [pd.read_csv(file) for file in files]
    names = [*list(UNITS)[:6], "TEMP", "PRES", "DEWP", "RAIN", "wd", "WSPM"]
    points = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW".split()
    for frame in frames:
        frame["wd"] = frame["wd"].map({name: 22.5 * n for n, name in enumerate(points)})
        frame["RH"] = relative_humidity(frame["TEMP"], frame["DEWP"])
    times = pd.DatetimeIndex(pd.to_datetime(frames[0][["year", "month", "day", "hour"]]))
    stations = [frame["station"][0] for frame in frames]
    values = np.stack([frame[[*names, "RH"]].to_numpy(float) for frame in frames], axis=1)
    places = {name: tuple(layout["coordinates"][name]) for name in stations}
    return Reading(
        Panel.of(times.tz_localize(layout["zone"]), stations, list(UNITS), values, places)
    )
