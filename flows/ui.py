"""`aq ui`: Prefect, its deployments and MLflow for one workspace."""

import asyncio
import os
from collections.abc import Callable

from aq_tasks.servers import MLFLOW_PORT, PREFECT_PORT, mlflow_server, mlflow_url, prefect_server
from aqlib.workspace import Workspace


def serve_ui(
    workspace: Workspace | None = None,
    prefect_port: int = PREFECT_PORT,
    mlflow_port: int = MLFLOW_PORT,
    announce: Callable[[str], None] = print,
) -> None:
    """Serve until Ctrl-C. Where a port is busy, another is taken."""
    workspace = workspace or Workspace(create=True)
    os.environ["AQ_HOME"] = str(workspace.root)  # for the runs, each a process of its own
    with mlflow_server(workspace, mlflow_port), prefect_server(workspace, prefect_port) as url:
        from prefect.runner import Runner

        from aq_flows.deployments import deployments

        runner = Runner("aq", query_seconds=5, pause_on_shutdown=False)
        for deployment in deployments():
            runner.add_deployment(deployment)
        announce(f"Prefect: {url}/deployments\nMLflow:  {mlflow_url(workspace)}/#/experiments")
        asyncio.run(runner.start())
