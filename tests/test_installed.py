"""The product works when it is installed, far from its checkout."""

import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from processes import Prefect, Program, all_gone

ROOT = Path(__file__).parents[1]
SOURCE = ["aqlib", "conf", "flows", "tasks", "pyproject.toml", "README.md"]


@pytest.mark.slow
def test_the_wheel_claims_no_common_name_and_runs_the_demo_and_the_ui(tmp_path):
    source, environment, elsewhere = (tmp_path / name for name in ("source", "venv", "elsewhere"))
    source.mkdir()
    elsewhere.mkdir()
    for name in SOURCE:  # a build litters the folder that it runs in
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    venv.create(environment)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    into = ["--python", environment / "bin/python"]
    subprocess.run([*pip, *into, "install", "--no-deps", *tmp_path.glob("*.whl")], check=True)
    shutil.rmtree(source)
    (packages,) = environment.glob("lib/*/site-packages")
    names = {path.name for path in packages.iterdir() if path.suffix != ".dist-info"}
    assert names == {"aqlib", "aq_conf", "aq_flows", "aq_tasks"}
    # Lends the dependencies. That folder's own .pth files, which lead to the checkout, stay unread.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def aq(*arguments):
        return Program(environment / "bin/aq", *arguments, env={"PYTHONPATH": ""}, cwd=elsewhere)

    with aq("ui", "--prefect-port", "0", "--mlflow-port", "0") as ui:
        ui.until(lambda: "MLflow:" in ui.output, pause=0.5)
        prefect = Prefect((elsewhere / "aq-workspace/prefect/address").read_text())
        with aq("demo", "training.epochs=2", "grid.scenarios=S8", "grid.pollutants=O3") as demo:
            assert demo.finish() == 0
            assert f"Prefect: {prefect.url}" in demo.output
            assert "10 cells: 10 done" in demo.output
            assert "Simulated data" in demo.output
            assert Path(demo.output.rpartition("Report: ")[2].strip()).exists()
        prefect.launch("rerun/rerun-failed", name="demo")
        assert prefect.ended_run()["state_type"] == "COMPLETED"
        family = ui.family()
        ui.process.send_signal(signal.SIGTERM)
        ui.finish()
        assert all_gone(family)
