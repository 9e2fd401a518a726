"""An exported model: a folder with a JSON manifest and safetensors weights, and no code."""

import hashlib
import json
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import safetensors.numpy
from pydantic import TypeAdapter

from aqlib import __version__
from aqlib.clock import on_clock
from aqlib.design import Design, Series
from aqlib.errors import InputError
from aqlib.files import replacing
from aqlib.gaps import Filler
from aqlib.models.base import Model, predict, under
from aqlib.models.pooled import Pooled
from aqlib.outlook import is_outlook
from aqlib.panel import Panel
from aqlib.reading import Reading, Source, read, read_forecasts
from aqlib.reading.source import zone_named
from aqlib.reading.spelling import excerpt
from aqlib.schema import Array, Schema, Weights
from aqlib.standards import Standard
from aqlib.variables import POLLUTANTS

FORMAT = 1
MANIFEST, WEIGHTS = "model.json", "weights.safetensors"
PARTS = ("median", "mean", "lower", "upper")


class Member(Schema):
    """One of the sweep's fits, and the targets for which it was the best."""

    network: str
    settings: dict[str, Any]
    design: Design
    serves: tuple[Series, ...]

    @property
    def model(self) -> Model:
        if self.settings["kind"] == "pooled":  # the other kinds load torch
            return Pooled.checked(self.settings)
        from aqlib.models.kinds import AnyModel

        return TypeAdapter(AnyModel).validate_python(self.settings)


class Manifest(Schema):
    aqlib: str = __version__
    sweep: str
    study: str
    caveats: tuple[str, ...]
    """What must be said beside everything that this model gives."""
    simulated: bool
    learned_until: datetime
    zone: str | None
    months: tuple[int, ...] | None
    needs_every_input: bool
    """Whether training had only rows without gaps."""
    stations: tuple[str, ...]
    variables: tuple[str, ...]
    coordinates: dict[str, tuple[float, float]]
    reading: Source
    """What was stated about the training files, without their paths."""
    weather_reading: Source
    filler: Filler
    standard: Standard
    members: tuple[Member, ...]


@dataclass(frozen=True, eq=False)
class ExportedModel:
    manifest: Manifest
    weights: Weights
    """Named `filler/...`, `<member>/...`, `<member> errors`, `<target> <period> calibration`."""

    @cached_property
    def targets(self) -> list[Series]:
        served = {target for member in self.manifest.members for target in member.serves}
        stations = self.manifest.stations
        return sorted(served, key=lambda t: (stations.index(t[0]), POLLUTANTS.index(t[1])))

    @cached_property
    def inputs(self) -> list[Series]:
        """The series that it reads, those of a weather forecast included."""
        members = self.manifest.members
        return list(dict.fromkeys(Series(*s[:2]) for m in members for s in m.design.inputs))

    @property
    def leads(self) -> list[int]:
        return sorted({lead for member in self.manifest.members for lead in member.design.leads})

    @property
    def history(self) -> int:
        return max(member.design.history for member in self.manifest.members)

    @property
    def is_estimate(self) -> bool:
        return self.leads == [0]

    @property
    def takes_weather_forecasts(self) -> bool:
        return any(is_outlook(series.station) for series in self.inputs)

    def read(self, source: Source) -> Reading:
        """Read new files as the training files were read, unless `source` says otherwise."""
        return read_like(self.manifest.reading, source)

    def read_weather(self, source: Source) -> pd.DataFrame:
        """Likewise, a weather forecast as the training archive was read."""
        stated = source.model_dump(exclude_defaults=True)
        return read_forecasts(self.manifest.weather_reading, **stated)

    def conform(self, panel: Panel) -> tuple[Panel, list[str]]:
        """The panel with the model's stations, variables and clock, and what that took."""
        known, zone = self.manifest.stations, self.manifest.zone
        warnings = list(self.manifest.caveats)
        if unknown := [name for name in panel.stations if name not in known]:
            if len(unknown) == len(panel.stations):
                raise InputError(
                    f"The model knows {excerpt(known)}, and the data has {excerpt(unknown)}; "
                    "data.rename= gives a station another name."
                )
            warnings.append(f"Not in the model, and ignored: {excerpt(unknown)}.")
        last = panel.times[-1:]
        if zone and last.tz is None:
            warnings.append(f"The times have no zone; taken as {zone}, as in training.")
        elif last.tz and not zone:
            warnings.append(f"The training times had no zone; taken as {last.tz}, like these.")
            last = last.tz_localize(None)
        last = on_clock(last, zone_named(zone) if zone else None)
        panel = replace(
            panel.select(known, self.manifest.variables),
            times=pd.date_range(end=last[0], periods=len(panel.times), freq="h"),
            coordinates=self.manifest.coordinates,
            simulated=panel.simulated or self.manifest.simulated,
        )
        return panel, warnings

    def fill(self, panel: Panel) -> Panel:
        """Fill gaps with the filler that training used, and what it learned then."""
        return self.manifest.filler.fill(under("filler/", self.weights), panel)

    def predict(self, panel: Panel, hours: Array) -> dict[str, Array]:
        """Each of `PARTS` as [target, lead, row], from a filled panel; NaN where no fit serves."""
        whole = np.full((len(PARTS), len(self.targets), len(self.leads), len(hours)), np.nan, "f4")
        for number, member in enumerate(self.manifest.members):
            design, weights = member.design, under(f"{number}/", self.weights)
            parts = predict(member.model, weights, panel, design, hours).arrays()
            parts.setdefault("median", parts["mean"])
            if "lower" not in parts:
                ends = np.sqrt(parts["median"]) + self.weights[f"{number} errors"][..., None]
                parts["lower"], parts["upper"] = ends.clip(0) ** 2
            leads = np.searchsorted(self.leads, design.leads)
            for target in member.serves:
                own = design.targets.index(target)
                whole[:, self.targets.index(target), leads] = [parts[name][own] for name in PARTS]
        return dict(zip(PARTS, whole, strict=True))

    def save(self, folder: Path | str) -> None:
        """The manifest goes last and holds the weights' checksum, so a mixed pair never loads."""
        weights = safetensors.numpy.save({k: v.copy("C") for k, v in self.weights.items()})
        manifest = {"format": FORMAT, "sha256": hashlib.sha256(weights).hexdigest()}
        manifest |= self.manifest.model_dump(mode="json")
        with replacing(Path(folder, MANIFEST)) as last, replacing(Path(folder, WEIGHTS)) as first:
            first.write_bytes(weights)
            last.write_text(json.dumps(manifest, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        folder = Path(folder)
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} is not a model: it has no {MANIFEST}. See `aq export`.")
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            newer = manifest.pop("format") > FORMAT
            checksum = manifest.pop("sha256")
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{folder / MANIFEST} is damaged; export the model again.") from None
        if newer:
            raise InputError(f"The model {folder} was made by a newer aqlib: upgrade aqlib.")
        weights = (folder / WEIGHTS).read_bytes()
        if hashlib.sha256(weights).hexdigest() != checksum:
            raise InputError(f"{folder / WEIGHTS} is damaged; export the model again.")
        return cls(Manifest.checked(manifest, str(folder)), safetensors.numpy.load(weights))


def read_like(earlier: Source, source: Source) -> Reading:
    """Read `source` with the settings of `earlier` wherever it states none of its own."""
    stated = source.model_dump(exclude_defaults=True)
    carried = earlier.model_dump(mode="json", exclude_defaults=True, exclude=set(stated))
    reading = read(source, **carried)
    settings = ", ".join(f"{name}={value}" for name, value in carried.items())
    told = [f"Read as in training, with {settings}."] * bool(carried)
    return replace(reading, warnings=(*told, *reading.warnings))
