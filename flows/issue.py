"""A request for a forecast, as it comes from the command line or from a schedule."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from aq_flows.config import compose_config, data_source
from aqlib.forecasting import ExportedModel, Forecast, forecast
from aqlib.reading import Source
from aqlib.standards import Standard


@dataclass(frozen=True)
class Request:
    model: ExportedModel
    source: Source
    weather: Path | None
    standard: Standard

    @classmethod
    def of(
        cls, folder: Path, data: Sequence[str], weather: Path | None, standard: str | None
    ) -> Self:
        """`data` holds paths and `data...=` settings; `standard` is a config's name or a file."""
        model = ExportedModel.load(folder)
        limits = _standard(standard) if standard else model.manifest.standard
        return cls(model, data_source(data), weather, limits)

    def check_output(self, path: Path) -> None:
        Source(path=[*self.source.path, *filter(None, [self.weather])]).check_output(path)

    def issue(self, at: str | None = None) -> Forecast:
        """Read the files as they are now, and forecast."""
        reading = self.model.read(self.source)
        weather = self.model.read_weather(self.weather) if self.weather else None
        issued = forecast(self.model, reading.panel, at=at, weather=weather, standard=self.standard)
        of_weather = () if weather is None else weather.attrs["warnings"]
        return replace(issued, warnings=(*reading.warnings, *of_weather, *issued.warnings))


def _standard(name: str) -> Standard:
    if Path(name).suffix.lower() in (".yaml", ".yml"):
        return Standard.load(Path(name))
    return Standard.checked(compose_config([f"standard={name}"])["standard"], "standard")
