"""The result of reading: the panel, and the account of how the files were understood."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from aqlib.explore import completeness
from aqlib.panel import Panel
from aqlib.reading.spelling import excerpt
from aqlib.variables import UNITS


class Remarks:
    """Lines for the user. The same remark on several files is one line, with `{n}` summed."""

    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, text: str, count: Any = 1, file: str = "") -> None:
        """Record a remark, unless `count` is zero or false."""
        if count:
            self._counts[text][file] += int(count)

    def lines(self) -> tuple[str, ...]:
        return tuple(
            f"{_some(list(files))}: ".removeprefix(": ") + text.replace("{n}", f"{files.total():,}")
            for text, files in self._counts.items()
        )


@dataclass(frozen=True)
class Account:
    warnings: Remarks = field(default_factory=Remarks)
    notes: Remarks = field(default_factory=Remarks)


@dataclass(frozen=True, eq=False)
class Reading:
    panel: Panel
    warnings: tuple[str, ...] = ()
    """Assumptions and doubts, one short line each, for any command to print."""
    notes: tuple[str, ...] = ()
    """What was masked, merged, converted or ignored."""
    files: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row per file and variable: file, layout, zone, hours, variable, unit (as written)."""
    stuck: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row per run of one value: station, variable, start, hours, value."""

    def __repr__(self) -> str:
        return "\n".join([self.headline(), *self.notes, *(f"Warning: {w}" for w in self.warnings)])

    def headline(self) -> str:
        panel = self.panel
        return (
            f"{'Simulated ' * panel.simulated}{', '.join(panel.variables)} at "
            f"{excerpt(list(panel.stations), 3)}: {len(panel.times):,} hours, beginning from "
            f"{panel.times[0]:%Y-%m-%d %H:%M} to {panel.times[-1]:%Y-%m-%d %H:%M} "
            f"({panel.times.tz or 'zone unknown'})."
        )

    def layouts(self) -> pd.DataFrame:
        """A row for each kind of file: its layout, zone and hour convention."""
        if self.files.empty:
            return self.files
        kinds = self.files.groupby(["layout", "zone", "hours"], sort=False)["file"]
        table = kinds.agg(lambda names: _some(list(names.unique()))).reset_index(name="files")
        return table[["files", "layout", "zone", "hours"]]

    def variables(self) -> pd.DataFrame:
        """A row for each variable: its units, its capture where it is measured, and its range."""
        series, rows = completeness(self.panel), []
        for name, group in series.groupby("variable"):
            values = self.panel.values[..., self.panel.variables.index(name)]
            written = self.files["unit"][self.files["variable"] == name] if len(self.files) else []
            rows.append(
                {
                    "variable": name,
                    "read in": ", ".join(dict.fromkeys(written)),
                    "unit": UNITS[name],
                    "stations": len(group),
                    "values": group["measured"].sum(),
                    "capture": f"{group['capture'].mean():.1%}",
                    "min": np.nanmin(values),
                    "mean": np.nan if name == "wind_direction" else np.nanmean(values),
                    "max": np.nanmax(values),
                }
            )
        return pd.DataFrame(sorted(rows, key=lambda row: list(UNITS).index(row["variable"])))

    def stations(self) -> pd.DataFrame:
        """A row for each station: its coordinates, and the capture of each variable."""
        series = completeness(self.panel)
        capture = series.assign(capture=series["capture"].map("{:.0%}".format))
        table = capture.pivot(index="station", columns="variable", values="capture")
        places = {name: "{:g}, {:g}".format(*at) for name, at in self.panel.coordinates.items()}
        table = table.reindex(columns=self.panel.variables)
        table.insert(0, "latitude, longitude", table.index.map(places))
        return table.astype(object).fillna("").rename_axis(columns=None).reset_index()


def _some(files: list[str]) -> str:
    return ", ".join(files) if len(files) <= 2 else f"{files[0]} and {len(files) - 1} more"
