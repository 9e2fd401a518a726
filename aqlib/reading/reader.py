"""The reader: files -> series -> own units -> hours -> panel, with an account of each step."""

from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from aqlib.errors import InputError
from aqlib.reading.account import Reading
from aqlib.reading.checks import in_own_units, stuck_runs
from aqlib.reading.gather import gather
from aqlib.reading.hourly import Clock, to_hours
from aqlib.reading.join import join
from aqlib.reading.series import Series
from aqlib.reading.source import Source
from aqlib.reading.stations import locate, name_stations
from aqlib.variables import UNITS, relative_humidity

Where = Source | str | PathLike[str] | list[Any] | tuple[Any, ...]
UNNAMED = "station"


def read(where: Where, **settings: Any) -> Reading:
    """Read a `Source`, or files, folders and zips with settings: `read("data", zone="UTC+1")`."""
    source = _source(where, settings)
    if source.simulated_days and not source.path:
        from aqlib.simulate import simulated_city  # brings in scipy

        city = simulated_city(source.simulated_days)
        return Reading(city, ("These data are simulated and describe no real place.",))
    gathered = gather(source)
    found, account = name_stations(in_own_units(gathered.series), source, UNNAMED), gathered.account
    times, hourly = to_hours(found, source, account)
    stuck = stuck_runs(times, hourly, account)
    panel = join(times, hourly, found, locate(found, gathered.places, source), account)
    files = _files(gathered.series)
    return Reading(panel, account.warnings.lines(), account.notes.lines(), files, stuck)


def read_forecasts(where: Where, **settings: Any) -> pd.DataFrame:
    """Forecast weather as rows of issue_time, valid_time, station, variable and value.

    A file that names no station gives the station "", and one without issue times gives NaT.
    The warnings are in `attrs["warnings"]`.
    """
    source = _source(where, settings)
    gathered = gather(source, forecasts=True)
    written = [s if s.named else replace(s, station="") for s in gathered.series]
    found = name_stations(in_own_units(written), source, "")
    clock = Clock.common(found, source)
    rows = pd.concat(_forecast_rows(series, clock) for series in found).drop_duplicates()
    keys = ["issue_time", "valid_time", "station"]
    if (twice := rows.duplicated([*keys, "variable"])).any():
        row = rows[twice].iloc[0]
        raise InputError(
            f"There are several forecasts of {row.variable} for {row.valid_time:%Y-%m-%d %H:%M}. "
            "Give hourly rows, and name the column of issue times issue_time."
        )
    wide = rows.pivot(index=keys, columns="variable", values="value")
    if "humidity" not in wide and {"temperature", "dew_point"} <= set(wide):
        wide["humidity"] = relative_humidity(wide["temperature"], wide["dew_point"])
    rows = wide.melt(ignore_index=False).dropna().reset_index()
    rows.attrs["warnings"] = gathered.account.warnings.lines()
    return rows


def _source(where: Where, settings: dict[str, Any]) -> Source:
    given = where.model_dump() if isinstance(where, Source) else {"path": where}
    return Source.checked(given | settings, "data")


def _files(written: list[Series]) -> pd.DataFrame:
    rows = dict.fromkeys(
        (
            series.context.name,
            series.context.layout.title,
            str(series.zone or "unknown"),
            "ending" if series.ending else "beginning",
            series.variable,
            series.unit or f"{UNITS[series.variable]} (assumed)",
        )
        for series in written
    )
    return pd.DataFrame(list(rows), columns=["file", "layout", "zone", "hours", "variable", "unit"])


def _forecast_rows(series: Series, clock: Clock) -> pd.DataFrame:
    issued = np.full(len(series.values), np.nan) if series.issued is None else series.issued
    columns = {
        "issue_time": clock.times(issued),
        "valid_time": clock.starts(clock.hours(series.moments)),
        "station": series.station,
        "variable": series.variable,
        "value": series.values,
    }
    return pd.DataFrame(columns).dropna(subset="value")
