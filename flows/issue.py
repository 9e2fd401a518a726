"""A request for a forecast, as it comes from the command line or from a schedule."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from aq_flows.config import compose_config, data_source, is_override
from aqlib.files import check_apart
from aqlib.forecasting import ExportedModel, Forecast, forecast
from aqlib.reading import Source
from aqlib.standards import Standard


@dataclass(frozen=True)
class Request:
    folder: Path
    model: ExportedModel
    source: Source
    weather: Source | None
    standard: Standard

    @classmethod
    def of(
        cls, folder: Path, data: Sequence[str], weather: Path | None, standard: str | None
    ) -> Self:
        """`data` holds paths, and `data` and `weather` settings. `standard` is a name or a file."""
        model = ExportedModel.load(folder)
        limits = _standard(standard) if standard else model.manifest.standard
        own = [text for text in data if text.startswith("weather.") and is_override(text)]
        stated = [text.replace("weather.", "data.", 1) for text in own]
        stated += [str(weather)] if weather else []
        source = data_source([text for text in data if text not in own])
        return cls(folder, model, source, data_source(stated) if stated else None, limits)

    def check_output(self, path: Path) -> None:
        weather = self.weather.path if self.weather else ()
        check_apart(path, [self.folder, *self.source.path, *weather])

    def issue(self, at: str | None = None) -> Forecast:
        """Read the files as they are now, and forecast."""
        reading = self.model.read(self.source)
        weather = self.model.read_weather(self.weather) if self.weather else None
        issued = forecast(self.model, reading.panel, at=at, weather=weather, standard=self.standard)
        doubts = () if weather is None else weather.attrs["warnings"]
        of_weather = [re.sub(r"(?<= )data\.(?=\w)", "weather.", line) for line in doubts]
        return replace(issued, warnings=(*reading.warnings, *of_weather, *issued.warnings))


def _standard(name: str) -> Standard:
    if Path(name).suffix.lower() in (".yaml", ".yml"):
        return Standard.load(Path(name))
    return Standard.checked(compose_config([f"standard={name}"])["standard"], "standard")
