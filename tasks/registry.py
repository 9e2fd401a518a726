"""Log an exported model to MLflow as a pyfunc, and register it under its sweep's name."""

import os
import shutil
import tempfile
import warnings
from pathlib import Path

import mlflow
from mlflow.exceptions import MlflowException
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

from aq_tasks.tracking import experiment_id, use_workspace
from aqlib import __version__
from aqlib.errors import InputError
from aqlib.forecasting.exported import MANIFEST, WEIGHTS, ExportedModel
from aqlib.sweep import Sweep

EXPERIMENT = "exported models"
_KINDS = dict.fromkeys(["value", "mean", "lower", "upper"], "double") | {"lead": "long"}


def register_model(folder: Path, sweep: Sweep) -> str:
    """The new version's URI, for `mlflow.pyfunc.load_model`."""
    model = ExportedModel.load(folder)
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    try:
        client = use_workspace(sweep.workspace)
        experiment = experiment_id(client, sweep.workspace, EXPERIMENT)
        with (
            tempfile.TemporaryDirectory() as scratch,
            warnings.catch_warnings(action="ignore"),  # of an example, which would be users' data
            mlflow.start_run(experiment_id=experiment, run_name=sweep.name),
        ):
            (own := Path(scratch, "model")).mkdir()  # whatever else the folder holds stays there
            for name in (MANIFEST, WEIGHTS):
                shutil.copy(folder / name, own)
            logged = mlflow.pyfunc.log_model(
                name="model",
                python_model=str(Path(__file__).with_name("served.py")),
                artifacts={"model": str(own)},
                signature=signature(model),
                pip_requirements=[f"aqlib=={__version__}"],
            )
        if not client.search_registered_models(f"name = '{sweep.name}'"):
            client.create_registered_model(sweep.name)
        about = " ".join([sweep.settings["study"]["title"] + ".", *model.manifest.caveats])
        version = client.create_model_version(
            sweep.name, logged.model_uri, logged.run_id, description=about, model_id=logged.model_id
        )
    except MlflowException as error:
        reason = error.message.splitlines()[0]
        raise InputError(f"{folder} is written, but MLflow did not take it: {reason}") from None
    return f"models:/{sweep.name}/{version.version}"


def signature(model: ExportedModel) -> ModelSignature:
    """In go the rows of `aq read`; out come those of `aq forecast` or `aq estimate`."""

    def columns(names: str) -> Schema:
        return Schema([ColSpec(_KINDS.get(name, "string"), name) for name in names.split()])

    measurements = columns("time station variable value unit")
    if model.is_estimate:
        return ModelSignature(
            measurements, columns("time station pollutant value lower upper unit")
        )
    return ModelSignature(
        measurements,
        columns("station pollutant issue_time valid_time lead value mean lower upper unit"),
        ParamSchema([ParamSpec("at", "string", ""), ParamSpec("weather", "string", "")]),
    )
