"""An exported model behind MLflow's pyfunc interface. MLflow stores this file, not a pickle."""

import logging
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel, PythonModelContext

from aqlib.forecasting import Estimate, ExportedModel, Forecast, estimate, forecast
from aqlib.reading import Source, read


class Served(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        self.model = ExportedModel.load(context.artifacts["model"])

    def predict(
        self, context: Any, model_input: pd.DataFrame, params: dict[str, Any] | None = None
    ) -> pd.DataFrame:
        """`params` may hold `at`, an issue hour, and `weather`, a weather forecast as CSV text."""
        params = params or {}
        with tempfile.TemporaryDirectory() as folder:  # so that it meets the checks of any file
            model_input.to_parquet(path := Path(folder, "measurements.parquet"), index=False)
            panel, weather = read(path).panel, None
            if params.get("weather"):
                (path := Path(folder, "weather.csv")).write_text(params["weather"], "utf-8")
                weather = self.model.read_weather(Source(path=[path]))
        answer: Estimate | Forecast = (
            estimate(self.model, panel)
            if self.model.is_estimate
            else forecast(self.model, panel, at=params.get("at") or None, weather=weather)
        )
        for warning in answer.warnings:
            logging.getLogger("aqlib").warning(warning)
        table = answer.hours.astype(dict.fromkeys(answer.hours.select_dtypes("floating"), float))
        times = table.select_dtypes(["datetime", "datetimetz"])
        return table.assign(**times.map(pd.Timestamp.isoformat))


set_model(Served())
