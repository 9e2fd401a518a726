"""The flows that are launched from Prefect's UI. Their parameters and docstrings make its forms."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from prefect import flow, get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.logging.handlers import APILogHandler
from prefect.runtime import flow_run
from prefect.states import Failed
from prefect.types.entrypoint import EntrypointType
from pydantic import NonNegativeInt

import aq_conf
from aq_flows.config import user_conf
from aq_flows.forecast import issue_forecast
from aqlib.errors import InputError

if TYPE_CHECKING:  # the process that serves the forms does without torch
    from aq_flows.prepare import Job

Station = Literal[
    "Aotizhongxin", "Changping", "Dingling", "Dongsi", "Guanyuan", "Gucheng", "Huairou",
    "Nongzhanguan", "Shunyi", "Tiantan", "Wanliu", "Wanshouxigong",
]  # fmt: skip
Pollutant = Literal["PM2.5", "PM10", "SO2", "NO2", "CO", "O3"]
Scenario = Literal["S1", "S2", "S3", "S4", "S5", "S6", "S7", "S8"]
Network = Literal["LM", "BR1", "BR2", "BR3", "BR4", "CGB", "CGF", "CGP", "OSS", "SCG"]
Protocol = Literal["holdout", "paper"]


@flow(name="sweep")
def beijing_sweep(
    data_path: str = "",
    name: str = "",
    stations: list[Station] = [],  # noqa: B006  (an optional list makes an awkward form)
    pollutants: list[Pollutant] = [],  # noqa: B006
    scenarios: list[Scenario] = [],  # noqa: B006
    networks: list[Network] = [],  # noqa: B006
    protocol: Protocol = "holdout",
    workers: NonNegativeInt = 0,
    overrides: list[str] = [],  # noqa: B006
) -> Any:
    """Run or resume the Beijing study. As it stands, the form launches all 4320 cells.

    Args:
        data_path: The UCI zip or its folder, on the machine that runs `aq ui`. Empty downloads it.
        name: Of the sweep and its MLflow experiment. A name that exists is resumed.
        stations: Empty runs the paper's nine.
        pollutants: Empty runs all six.
        scenarios: Sets of weather inputs. Empty runs all eight.
        networks: Empty runs all ten.
        protocol: `holdout` scores on unseen time. `paper` splits at random, as published.
        workers: Cells to run at once. 0 is one for each core.
        overrides: Any other settings, one to an item, such as `training.epochs=50`.
    """
    grid = _grid(stations=stations, pollutants=pollutants, scenarios=scenarios, networks=networks)
    return _sweep("beijing", data_path, name, protocol, workers, [*grid, *overrides])


@flow(name="study")
def study_sweep(
    study: str,
    data_path: str = "",
    name: str = "",
    stations: list[str] = [],  # noqa: B006
    pollutants: list[Pollutant] = [],  # noqa: B006
    scenarios: list[str] = [],  # noqa: B006
    networks: list[str] = [],  # noqa: B006
    protocol: Protocol = "holdout",
    workers: NonNegativeInt = 0,
    overrides: list[str] = [],  # noqa: B006
) -> Any:
    """Run or resume a study on your own files.

    Args:
        study: The name of a file in conf/study.
        data_path: A file or a folder, on the machine that runs `aq ui`.
        name: Of the sweep and its MLflow experiment. A name that exists is resumed.
        stations: As your files name them. Empty leaves them to the study, and `all` takes all.
        pollutants: Empty leaves them to the study.
        scenarios: Sets of inputs, as the study names them. Empty leaves them to the study.
        networks: As the study names them. Empty runs all.
        protocol: `holdout` scores on unseen time. `paper` splits at random, as published.
        workers: Cells to run at once. 0 is one for each core.
        overrides: Any other settings, one to an item, such as `training.epochs=50`.
    """
    grid = _grid(stations=stations, pollutants=pollutants, scenarios=scenarios, networks=networks)
    return _sweep(study, data_path, name, protocol, workers, [*grid, *overrides])


@flow(name="rerun")
def rerun_failed(
    name: str = "",
    workers: NonNegativeInt = 0,
    overrides: list[str] = [],  # noqa: B006
) -> Any:
    """Run a sweep's failed and pending cells, and no others.

    Args:
        name: The sweep. Empty takes the one that was started last.
        workers: Cells to run at once. 0 is as before.
        overrides: Settings of the runner, one to an item, such as `runner.time_limit=600`.
    """
    from aq_flows.prepare import rerun_job

    return _run(rerun_job(name.strip() or None, [*_given({"workers": workers}), *overrides]))


def deployments() -> list[RunnerDeployment]:
    """One for each study, the user's own among them; one for reruns; one to issue a forecast."""
    folders = [Path(aq_conf.__file__).parent, *filter(None, [user_conf()])]
    studies = {file.stem for folder in folders for file in folder.glob("study/*.yaml")}
    return [
        _deployment(beijing_sweep, "beijing"),
        *(_deployment(study_sweep, name, study=name) for name in sorted(studies - {"beijing"})),
        _deployment(rerun_failed, "rerun-failed"),
        _deployment(issue_forecast, "issue"),
    ]


def _deployment(function: Any, name: str, **defaults: str) -> RunnerDeployment:
    """By module, so that it is found from any working folder."""
    by_module = EntrypointType.MODULE_PATH
    return function.to_deployment(name, parameters=defaults, entrypoint_type=by_module)


def _grid(**axes: Sequence[str]) -> list[str]:
    quoted = {axis: [f"'{n}'" if "," in n else n for n in names] for axis, names in axes.items()}
    return [f"grid.{axis}=[{','.join(names)}]" for axis, names in quoted.items() if names]


def _given(fields: dict[str, object]) -> list[str]:
    return [f"{key}={value}" for key, value in fields.items() if value]


def _sweep(study: str, path: str, name: str, protocol: str, workers: int, rest: list[str]) -> Any:
    from aq_flows.prepare import sweep_job

    fields = {"study": study, "protocol": protocol, "name": name.strip(), "workers": workers}
    typed = [text.strip() for text in rest if text.strip()]
    return _run(sweep_job([*_given(fields | {"data.path": path.strip()}), *typed]))


def _run(preparing: "AbstractContextManager[Job]") -> Any:
    from aq_flows.execute import execute, final_state

    try:
        with _logged_to_the_run(), preparing as job, get_client(sync_client=True) as client:
            client.update_flow_run(flow_run.id, name=job.sweep.title)
            return final_state(execute(job))
    except InputError as error:
        return Failed(message=str(error))


@contextmanager
def _logged_to_the_run() -> Iterator[None]:
    """What the terminal would show of the data and the plan goes to the run's page."""
    log, handler = logging.getLogger("aqlib"), APILogHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
