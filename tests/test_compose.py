"""The Compose file. Its services run here as plain processes, with its commands and settings."""

import json
import os
import re
import secrets
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import pytest
import yaml
from processes import (
    BASELINES,
    CELLS,
    SMALL,
    Prefect,
    Program,
    assert_mirrored,
    assert_same,
    free_port,
    scores,
    undisturbed_scores,
)

from aq_tasks import NO_REPORTING
from aq_tasks.servers import PREFECT_SETTINGS

DOCKER = Path(__file__).parents[1] / "docker"
SERVICES = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]


def test_services_have_the_workspaces_settings_health_checks_and_private_ports():
    assert SERVICES["prefect"]["environment"].items() >= (NO_REPORTING | PREFECT_SETTINGS).items()
    assert SERVICES["mlflow"]["environment"].items() >= NO_REPORTING.items()
    for service in SERVICES.values():
        assert service["healthcheck"]["test"]
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", ()))


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not installed")
def test_compose_accepts_the_file_and_insists_on_a_password(tmp_path):
    def config(**env):
        command = ["docker-compose", "-f", DOCKER / "compose.yaml", "--env-file", os.devnull]
        env |= {"PATH": os.environ["PATH"], "HOME": tmp_path, "AQ_DATA": tmp_path}
        return subprocess.run([*command, "config"], env=env, capture_output=True, text=True)

    assert set(yaml.safe_load(config(AQ_DB_PASSWORD="x").stdout)["services"]) == set(SERVICES)
    assert "choose a password" in config().stderr


@contextmanager
def postgres(port, password):
    """What the official image does at its first start."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=0
    )
    if not found:
        pytest.skip("PostgreSQL is not installed")
    tools, user = Path(found).resolve().parent, SERVICES["postgres"]["environment"]["POSTGRES_USER"]
    owner = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(password)
        if owner:
            shutil.chown(folder, owner)
        options = {"user": owner, "cwd": folder}
        init = [tools / "initdb", "data", "-U", user, "-A", "scram-sha-256", "-E", "UTF8"]
        subprocess.run([*init, "--pwfile", "password", "--no-sync"], check=True, **options)
        start = [tools / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with Program(*start, **options) as server:
            server.until(lambda: "ready to accept connections" in server.output)
            url = f"postgresql://{user}:{password}@127.0.0.1:{port}/postgres"
            subprocess.run([tools / "psql", url, "-f", DOCKER / "databases.sql"], check=True)
            yield tools


@pytest.mark.slow
def test_the_services_run_a_sweep_on_postgresql_and_dask(tmp_path):
    password = secrets.token_hex()
    ports = {port: free_port() for port in ("5432", "4200", "5000", "8786")}

    def on_this_machine(service):
        """Only hosts, ports, volumes and the password change."""
        here = ports | {"8787": free_port()}
        text = json.dumps(service).replace("0.0.0.0", "127.0.0.1")
        text = re.sub(rf"\b({'|'.join(SERVICES)}):(?=\d)", "127.0.0.1:", text)
        text = re.sub(rf"\b({'|'.join(here)})\b", lambda port: str(here[port[0]]), text)
        text = re.sub(r"/(workspace|artifacts|home/aq)\b", rf"{tmp_path}/\1", text)
        return json.loads(re.sub(r"\$\{AQ_DB_PASSWORD[^}]*\}", password, text))

    def healthy(service):
        return (
            subprocess.run(
                service["healthcheck"]["test"][1:], env=path, capture_output=True
            ).returncode
            == 0
        )

    with ExitStack() as stack:
        tools = stack.enter_context(postgres(ports["5432"], password))
        path = {"PATH": os.pathsep.join([str(tools), str(Path(sys.executable).parent)])}
        assert healthy(on_this_machine(SERVICES["postgres"]))
        for names in (["prefect", "mlflow", "scheduler"], ["deployments", "worker", "worker"]):
            started = []
            for service in (on_this_machine(SERVICES[name]) for name in names):
                env = service.get("environment", {}) | {"HOME": tmp_path}
                program = Program(*shlex.split(service["command"]), env=env, cwd=tmp_path)
                started.append((stack.enter_context(program), service))
            for program, service in started:
                program.until(partial(healthy, service), pause=2)

        prefect, mlflow = (
            Prefect(f"http://127.0.0.1:{ports['4200']}"),
            f"http://127.0.0.1:{ports['5000']}",
        )
        prefect.launch("sweep/beijing", overrides=[*SMALL, "runner=dask"])
        run = prefect.ended_run()
        assert run["state_type"] == "COMPLETED"
        assert prefect.task_states(run) == {"COMPLETED": CELLS + BASELINES}
        assert_mirrored(mlflow)
        assert len(list(tmp_path.glob("artifacts/**/weights.safetensors"))) == CELLS + BASELINES
    assert not list(tmp_path.glob("**/*.db"))
    assert_same(scores(tmp_path / "workspace"), undisturbed_scores(tmp_path / "undisturbed"))
