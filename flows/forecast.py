"""The flow that issues forecasts on a schedule. Its parameters and docstring make its form."""

import asyncio
import os
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from prefect import flow, get_run_logger
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.states import Completed, Failed
from prefect.types.entrypoint import EntrypointType

from aq_flows.config import is_override
from aq_tasks.servers import prefect_server
from aqlib.errors import InputError
from aqlib.workspace import Workspace


@flow(name="forecast")
def issue_forecast(
    model: str, data: list[str], archive: str, weather: str = "", standard: str = ""
) -> Any:
    """Forecast from the latest measurements into an archive, once for each issue hour.

    Args:
        model: A folder that `aq export` wrote, on the machine that serves this deployment.
        data: Files or folders of measurements and any `data.KEY=VALUE` settings, one to an item.
        archive: The folder that keeps the forecasts, for `aq verify`.
        weather: A file with a weather forecast, for a model that takes one.
        standard: Such as `eu2024`, or a file. Empty takes the sweep's.
    """
    from aq_flows.issue import Request
    from aqlib.forecasting import archive_forecast

    try:
        request = Request.of(Path(model), data, Path(weather) if weather else None, standard)
        request.check_output(Path(archive))
        issued = request.issue()
        written = archive_forecast(issued, Path(archive), request.model.manifest.reading)
    except (InputError, OSError) as error:
        return Failed(message=str(error))
    for warning in issued.warnings:
        get_run_logger().warning("%s", warning)
    if written:
        return Completed(message=f"Wrote {written}.")
    return Completed(name="Skipped", message="The latest measured hour has its forecast already.")


def serve_schedule(
    model: Path,
    data: Sequence[str],
    archive: Path,
    cron: str,
    weather: Path | None = None,
    standard: str | None = None,
) -> None:
    """Serve a deployment named after the archive until Ctrl-C. Bad input stops it at once."""
    from aq_flows.issue import Request

    request = Request.of(model, data, weather, standard)
    request.check_output(archive)
    zone = _cron_zone(request.issue().hours["issue_time"].iloc[0])
    try:
        schedule = Cron(cron, timezone=zone)
    except ValueError:
        raise InputError(f"{cron!r} is no cron schedule; '15 * * * *' runs hourly.") from None
    parameters = {
        "model": str(model.absolute()),
        "data": [text if is_override(text) else str(Path(text).absolute()) for text in data],
        "archive": str(archive.absolute()),
        "weather": str(weather.absolute()) if weather else "",
        "standard": standard or "",
    }
    workspace = Workspace(create=True)
    os.environ["AQ_HOME"] = str(workspace.root)
    with prefect_server(workspace) as url:
        deployment: Any = issue_forecast.to_deployment(
            "into-" + re.sub(r"\W+", "-", archive.absolute().name),
            schedule=schedule,
            parameters=parameters,
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        runner = Runner("aq-schedule", limit=1, query_seconds=3, pause_on_shutdown=True)
        runner.add_deployment(deployment)
        print(
            f"Issuing at '{cron}' ({zone}) into {archive}. Prefect: {url}/deployments", flush=True
        )
        asyncio.run(runner.start())


def _cron_zone(time: datetime) -> str:
    """Prefect takes only named zones. Those for whole hours carry the opposite sign."""
    if name := getattr(time.tzinfo, "key", None):
        return name
    hours = (offset := time.utcoffset()) and offset.total_seconds() / 3600
    return f"Etc/GMT{-hours:+.0f}" if hours and hours.is_integer() else "UTC"
