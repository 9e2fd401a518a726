"""Point MLflow at a workspace."""

import logging
import os
import sqlite3
from contextlib import closing
from urllib.parse import quote

import mlflow
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

from aqlib.workspace import Workspace

logging.getLogger("mlflow").setLevel(logging.WARNING)
logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)  # it logs what it also raises

_PATH_COLUMNS = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
]


def use_workspace(workspace: Workspace) -> MlflowClient:
    """A client of the workspace's store, at which MLflow's own functions now point as well."""
    uri = tracking_uri(workspace)
    outside = os.environ.get("MLFLOW_TRACKING_URI")
    mlflow.set_tracking_uri(uri)
    if not outside:  # MLflow exports it, and the next workspace would take it for the user's
        os.environ.pop("MLFLOW_TRACKING_URI", None)
    return MlflowClient(uri)


def experiment_id(client: MlflowClient, workspace: Workspace, name: str, about: str = "") -> str:
    """Find or create one. A name that is deleted or `about` another thing is numbered."""
    title, number = name, 1
    while found := client.get_experiment_by_name(title):
        if found.lifecycle_stage == "active" and found.tags.get("about") == about:
            return found.experiment_id
        number += 1
        title = f"{name} ({number})"
    place = None if os.environ.get("MLFLOW_TRACKING_URI") else artifact_root(workspace)
    tags = {"about": about, "mlflow.experimentKind": "custom_model_development"}
    return client.create_experiment(title, place, tags)


def artifact_root(workspace: Workspace) -> str:
    return (workspace.root / "mlflow" / "artifacts").as_uri()


def tracking_uri(workspace: Workspace) -> str:
    """`$MLFLOW_TRACKING_URI`, or else the workspace's database, created or mended if need be."""
    if outside := os.environ.get("MLFLOW_TRACKING_URI"):
        return outside
    path, root = workspace.root / "mlflow" / "mlflow.db", artifact_root(workspace)
    uri = f"sqlite:///{quote(path.as_posix(), safe='/:')}"
    path.parent.mkdir(exist_ok=True)
    with FileLock(path.with_suffix(".lock")), closing(sqlite3.connect(path, timeout=60)) as db:
        if db.execute("pragma journal_mode").fetchone() != ("wal",):
            SqlAlchemyStore(uri, root).engine.dispose()  # the first migration must not be raced
            db.execute("pragma journal_mode = wal")  # the UI can then read while a sweep writes
        _follow_move(db, root)
    return uri


def _follow_move(db: sqlite3.Connection, root: str) -> None:
    """MLflow stores absolute paths. That of its default experiment tells where they last lay."""
    query = "select artifact_location from experiments where experiment_id = 0"
    old = db.execute(query).fetchone()[0].removesuffix("/0")
    if old != root:
        with db:
            for table, column in _PATH_COLUMNS:
                db.execute(f"update {table} set {column} = replace({column}, ?, ?)", (old, root))
