"""The Prefect and MLflow servers of a workspace, on loopback."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from aq_tasks.keeper import HOST, PORT, Server
from aqlib.errors import InputError
from aqlib.workspace import Workspace

PREFECT_PORT = 4200
MLFLOW_PORT = 5000

PREFECT_SETTINGS = {
    # One event at a time, the server falls behind a sweep and loses task runs.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "2",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_READ_BATCH_SIZE": "100",
    # Chores that by default run every few seconds, and over a long sweep cost more than its tasks.
    "PREFECT_SERVER_SERVICES_CANCELLATION_CLEANUP_LOOP_SECONDS": "120",
    "PREFECT_SERVER_SERVICES_CLEANUP_RECONCILER_LOOP_SECONDS": "120",
    "PREFECT_SERVER_SERVICES_FOREMAN_LOOP_SECONDS": "120",
    "PREFECT_SERVER_SERVICES_LATE_RUNS_LOOP_SECONDS": "120",
    "PREFECT_SERVER_SERVICES_PAUSE_EXPIRATIONS_LOOP_SECONDS": "120",
    "PREFECT_SERVER_SERVICES_REPOSSESSOR_LOOP_SECONDS": "120",
    "PREFECT_SERVER_SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS": "30",
    "PREFECT_SERVER_EVENTS_PROACTIVE_GRANULARITY": "PT60S",
    # By default any web page may launch runs. The UI shares the API's origin and needs no other.
    "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": f"http://{HOST}",
    "PREFECT_SERVER_UI_API_URL": "/api",
}


@contextmanager
def prefect_server(workspace: Workspace, port: int = 0) -> Iterator[str]:
    """Point Prefect at `$PREFECT_API_URL`, or else the workspace's server. Yields the UI's URL."""
    with ExitStack() as stack:
        server, home = Server(workspace.root / "prefect"), str(workspace.root / "prefect")
        if not (api := os.environ.get("PREFECT_API_URL")):
            # A database that is meant for another server must not become this one's.
            env = {k: v for k, v in os.environ.items() if not re.match("PREFECT_.*DATABASE", k)}
            env |= {"PREFECT_HOME": home, "PREFECT_SERVER_UI_STATIC_DIRECTORY": f"{home}/ui"}
            command = [sys.executable, "-Pm", "prefect", "server", "start"]
            command += ["--host", HOST, "--port", PORT]
            stack.enter_context(server.used(command, PREFECT_SETTINGS | env, port))
            os.environ.setdefault("PREFECT_HOME", home)

        from prefect import get_client, settings  # seconds, which pass while the server starts

        url = api or f"{server.url()}/api"
        current = stack.enter_context(settings.temporary_settings({settings.PREFECT_API_URL: url}))
        with get_client(sync_client=True) as client:
            if error := client.api_healthcheck():
                raise InputError(f"Prefect does not answer at {url}: {error}")
        stack.enter_context(_delivering())
        yield str(current.ui_url) if api else server.url()


@contextmanager
def _delivering() -> Iterator[None]:
    """Prefect sends events and logs in the background: let it finish while the server is there."""
    from prefect.events.clients import PrefectEventsClient
    from prefect.events.worker import EventsWorker, emit_events_to_cloud
    from prefect.logging.handlers import APILogHandler

    if not emit_events_to_cloud():
        # An event that fails goes again with the next. By default each would wait 7 s first.
        EventsWorker.set_client_override(PrefectEventsClient, reconnection_attempts=1)
    try:
        yield
    finally:
        EventsWorker.drain_all(timeout=30)
        EventsWorker.set_client_override(None)
        APILogHandler().flush()


@contextmanager
def mlflow_server(workspace: Workspace, port: int = 0) -> Iterator[None]:
    """Serve the workspace's MLflow store, unless `$MLFLOW_TRACKING_URI` names a server."""
    from aq_tasks.tracking import artifact_root, tracking_uri

    if (uri := tracking_uri(workspace)).startswith("http"):
        yield
        return
    command = [sys.executable, "-Pm", "mlflow", "server", "--host", HOST, "--port", PORT]
    command += ["--workers", "1", "--backend-store-uri", uri, "--no-serve-artifacts"]
    command += ["--default-artifact-root", artifact_root(workspace)]
    with Server(workspace.root / "mlflow").used(command, os.environ, port):
        yield


def mlflow_url(workspace: Workspace) -> str:
    """Where a browser finds MLflow now, or will once `aq ui` runs."""
    outside = os.environ.get("AQ_MLFLOW_URL") or os.environ.get("MLFLOW_TRACKING_URI", "")
    if outside.startswith("http"):
        scheme, _, place = outside.partition("://")
        return f"{scheme}://{place.rpartition('@')[2].rstrip('/')}"  # without a password
    server = Server(workspace.root / "mlflow")
    return server.url() if server.running else f"http://{HOST}:{MLFLOW_PORT}"
