"""The panel: every stage's view of the measurements."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from aqlib.files import replacing
from aqlib.schema import Array, content_key
from aqlib.variables import UNITS

MEASURED = "measured"


@dataclass(frozen=True, eq=False)
class Panel:
    """Hour x station x variable, in the units of `aqlib.variables`. Never changed in place."""

    times: pd.DatetimeIndex
    """The start of each hour, with none skipped; zone-aware where the zone is known."""
    stations: tuple[str, ...]
    variables: tuple[str, ...]
    values: Array
    """float64 [hour, station, variable]; NaN where there is no value."""
    origin: Array
    """uint8 like `values`: the place in `origins` of what gave each value."""
    origins: tuple[str, ...] = (MEASURED,)
    coordinates: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """(latitude, longitude) of the stations that have them."""
    simulated: bool = False

    @classmethod
    def of(
        cls,
        times: pd.DatetimeIndex,
        stations: Sequence[str],
        variables: Sequence[str],
        values: Array,
        coordinates: Mapping[str, tuple[float, float]] | None = None,
    ) -> Self:
        """A panel of measured values."""
        values = np.asarray(values, np.float64)
        origin = np.zeros(values.shape, np.uint8)
        return cls(
            times, tuple(stations), tuple(variables), values, origin, coordinates=coordinates or {}
        )

    def series(self, station: str, variable: str, *, measured_only: bool = False) -> Array:
        """One variable at one station by hour; all NaN if the panel lacks either."""
        if station not in self.stations or variable not in self.variables:
            return np.full(len(self.times), np.nan)
        at = np.s_[:, self.stations.index(station), self.variables.index(variable)]
        if measured_only:
            return np.where(self.origin[at] == 0, self.values[at], np.nan)
        return self.values[at].copy()

    def has(self, station: str, variable: str) -> bool:
        """Whether the station ever measured the variable."""
        return (station, variable) in self._measured_series

    def hours(self, start: int | None = None, stop: int | None = None) -> Self:
        """The hours from position `start` up to, but without, `stop`."""
        at = slice(start, stop)
        return replace(self, times=self.times[at], values=self.values[at], origin=self.origin[at])

    def select(
        self, stations: Sequence[str] | None = None, variables: Sequence[str] | None = None
    ) -> Self:
        """These stations and variables in this order; any that the panel lacks are empty."""
        stations = self.stations if stations is None else tuple(stations)
        variables = self.variables if variables is None else tuple(variables)
        rows = pd.Index(self.stations).get_indexer(stations)[:, None]
        columns = pd.Index(self.variables).get_indexer(variables)
        known = (rows >= 0) & (columns >= 0)
        return replace(
            self,
            stations=stations,
            variables=variables,
            values=np.where(known, self.values[:, rows, columns], np.nan),
            origin=self.origin[:, rows, columns] * known,
        )

    def filled(self, estimates: Array, origin: str) -> Self:
        """Take `estimates` wherever there is no value yet, and credit them to `origin`."""
        origins = self.origins if origin in self.origins else (*self.origins, origin)
        new = np.isnan(self.values) & np.isfinite(estimates)
        return replace(
            self,
            values=np.where(new, estimates, self.values),
            origin=np.where(new, np.uint8(origins.index(origin)), self.origin),
            origins=origins,
        )

    def measured(self) -> Self:
        """The panel without its filled values."""
        values = np.where(self.origin == 0, self.values, np.nan)
        return replace(self, values=values, origin=np.zeros_like(self.origin), origins=(MEASURED,))

    @cached_property
    def clock(self) -> tuple[Array, Array]:
        """Each hour's local calendar day, counted from the first, and its hour of the day."""
        local = self.times.tz_localize(None).to_numpy("datetime64[h]").astype(np.int64)
        return local // 24 - local[0] // 24, local % 24

    @cached_property
    def key(self) -> str:
        """A name for the content: two panels have the same key only if they are equal."""
        digest = hashlib.sha256(np.nan_to_num(self.values, nan=np.inf).tobytes())
        digest.update(self.origin.tobytes())
        start = self.times[0].isoformat()
        return content_key(digest.hexdigest(), start, str(self.times.tz), self._labels())

    def to_frame(self) -> pd.DataFrame:
        """A row per value: time, station, variable, value, unit, origin."""
        hour, station, variable = at = np.nonzero(~np.isnan(self.values))
        units = pd.Categorical([UNITS[name] for name in self.variables])
        return pd.DataFrame(
            {
                "time": self.times[hour],
                "station": pd.Categorical.from_codes(station, self.stations),
                "variable": pd.Categorical.from_codes(variable, self.variables),
                "value": self.values[at],
                "unit": units[variable],
                "origin": pd.Categorical.from_codes(self.origin[at], self.origins),
            }
        )

    def save(self, path: Path) -> None:
        """Write Parquet: a row per hour and station, a value and an origin column per variable."""
        count = len(self.stations)
        station = np.tile(np.arange(count), len(self.times))
        columns = {
            "time": pa.array(self.times.repeat(count)),
            "station": pa.DictionaryArray.from_arrays(station, self.stations),
        }
        for place, name in enumerate(self.variables):
            columns[name] = pa.array(self.values[..., place].ravel(), from_pandas=True)
            columns[f"{name} origin"] = pa.array(self.origin[..., place].ravel())
        with replacing(path) as draft:
            table = pa.table(columns, metadata={"panel": json.dumps(self._labels())})
            pq.write_table(table, draft, compression="zstd")

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        table = pq.ParquetFile(path).read()
        labels = json.loads(table.schema.metadata[b"panel"])
        stations, variables = tuple(labels["stations"]), tuple(labels["variables"])

        def cube(suffix: str) -> Array:
            columns = [table[name + suffix].to_numpy() for name in variables]
            return np.stack(columns, axis=-1).reshape(-1, len(stations), len(variables))

        return cls(
            pd.DatetimeIndex(table["time"][:: len(stations)].to_pandas()).rename(None),
            stations,
            variables,
            cube(""),
            cube(" origin"),
            tuple(labels["origins"]),
            {name: (lat, lon) for name, (lat, lon) in labels["coordinates"].items()},
            labels["simulated"],
        )

    @cached_property
    def _measured_series(self) -> set[tuple[str, str]]:
        seen = (~np.isnan(self.values) & (self.origin == 0)).any(axis=0)
        return {(self.stations[row], self.variables[column]) for row, column in np.argwhere(seen)}

    def _labels(self) -> dict[str, object]:
        return {
            "stations": self.stations,
            "variables": self.variables,
            "origins": self.origins,
            "coordinates": dict(self.coordinates),
            "simulated": self.simulated,
        }
