"""An archive of issued forecasts: a Parquet file per issue hour, which is never replaced."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from pyarrow.dataset import dataset

from aqlib.errors import InputError
from aqlib.forecasting.issuing import Forecast
from aqlib.reading import Source
from aqlib.tables import ENDINGS, FORMULA_STARTS, check_ending, write_table
from aqlib.workspace import write_json

FORMAT = 1
MARKER, LIMITS = "archive.json", "limits"
NEEDED = ["station", "pollutant", "issue_time", "valid_time", "value"]


class Issued(NamedTuple):
    hours: pd.DataFrame
    limits: pd.DataFrame | None
    """Only an archive has these."""
    reading: Source
    """What is known of how to read the measurements."""


def archive_forecast(
    forecast: Forecast, folder: Path, reading: Source | None = None
) -> Path | None:
    """The file that was written; None if that hour's forecast is there already.

    A new archive remembers how the measurements are read, so that they are verified alike.
    """
    if not (folder / MARKER).exists():
        stated = (reading or Source()).model_dump(mode="json", exclude_defaults=True)
        write_json({"format": FORMAT, "reading": stated}, folder / MARKER)
    _marker(folder)
    issue = forecast.hours["issue_time"].iloc[0]
    name = f"{issue.tz_convert('UTC'):%Y%m%dT%H%MZ}" if issue.tz else f"{issue:%Y%m%dT%H%M}"
    path = folder / f"{name}.parquet"
    if path.exists():
        if set(pd.read_parquet(path)["station"]).isdisjoint(forecast.hours["station"]):
            raise InputError(f"{folder} is the archive of other stations; give each its own.")
        return None
    if len(forecast.limits):
        write_table(forecast.limits, folder / LIMITS / path.name)
    write_table(forecast.hours, path)
    return path


def read_issued(path: Path) -> Issued:
    """From an archive, a file that `aq forecast` wrote, or a folder of such files."""
    files = [path] if path.is_file() else _tables_in(path)
    if not files:
        raise InputError(f"There are no forecasts in {path}.")
    if (path / MARKER).is_file():
        reading = _marker(path)["reading"]
        hours, limits = _all_of(files), _all_of(_tables_in(path / LIMITS))
    else:
        reading, limits = {}, pd.DataFrame()
        hours = pd.concat(map(_read, files), ignore_index=True)
    if hours.empty:
        raise InputError(f"There are no hourly forecasts in {path}.")
    again = hours.duplicated(NEEDED[:4])
    if again.any() and (differing := again & ~hours.duplicated()).any():
        issue = hours["issue_time"][differing].iloc[0]
        raise InputError(f"{path} has two different forecasts issued at {issue}; keep one.")
    if hours["station"].nunique() == 1:
        reading["station"] = hours["station"].iloc[0]
    return Issued(hours[~again], None if limits.empty else limits, Source.checked(reading))


def _tables_in(folder: Path) -> list[Path]:
    files = sorted(folder.glob("[!.]*"))
    return [file for file in files if file.suffix.lower() in ENDINGS and file.name != MARKER]


def _marker(folder: Path) -> dict[str, Any]:
    marker = json.loads((folder / MARKER).read_bytes())
    if marker["format"] > FORMAT:
        raise InputError(f"The archive {folder} was made by a newer aqlib: upgrade aqlib.")
    return marker


def _all_of(files: list[Path]) -> pd.DataFrame:
    try:
        return dataset(files, format="parquet").to_table().to_pandas()
    except ValueError as error:
        raise InputError(f"The archive is damaged: {error}") from None


def _read(path: Path) -> pd.DataFrame:
    """Undo `write_table`. Times with offsets come back in UTC."""
    check_ending(path)
    try:
        match path.suffix.lower():
            case ".parquet":
                table = pd.read_parquet(path)
            case ".json":
                table = pd.DataFrame(json.loads(path.read_bytes()))
            case _:
                names = {"station": _unguarded}
                table = pd.read_csv(path, converters=names, na_filter=False, low_memory=False)
        if "level" in table:  # what `--limits` wrote beside a forecast
            return pd.DataFrame()
        if lacking := [name for name in NEEDED if name not in table]:
            raise ValueError(f"it has no column {lacking[0]}")
        for name in ("issue_time", "valid_time"):
            aware = not table.empty and pd.Timestamp(table[name].iloc[0]).tz is not None
            table[name] = pd.to_datetime(table[name], utc=aware, format="ISO8601")
        return table.astype({"value": float})
    except ValueError as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{path} is not a forecast as `aq forecast` writes it: {reason}") from None


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text
