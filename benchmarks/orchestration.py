"""What Prefect and MLflow cost a cell, servers included, and whether they record every cell.

    python benchmarks/orchestration.py [CELLS]

Every network is persistence, on the simulated city. The same cells run once through `aq sweep`
and once in a plain loop. The difference in CPU time is the price of the two tools and the workers.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import AQ, recorded

STUDY = """# @package _global_
defaults: [override /data: demo]
study: {name: trivial, title: Trivial cells, scenarios: {alone: [pollutant]}}
design: {history: 1, horizon: 1}
networks: {trivial: {kind: persistence}}
baselines: {}
"""
TARGETS = 24
PLAIN_LOOP = """
import sys
from aq_flows.config import load_settings
from aqlib.reading import read
from aqlib.serial import run_here
from aqlib.workspace import Workspace

settings = load_settings(sys.argv[1:])
run_here(settings, read(settings.data).panel, Workspace(create=True))
"""


def cpu_seconds(command: list[str | Path], home: Path) -> float:
    """Of a command and of every process that it started."""
    env = os.environ | {"AQ_HOME": str(home), "AQ_CONF": str(home.parent), "OMP_NUM_THREADS": "1"}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, env=env, check=True, stdout=subprocess.DEVNULL)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(cells: int) -> None:
    overrides = ["study=trivial", f"study.starts={cells // TARGETS}", "workers=2"]
    with tempfile.TemporaryDirectory() as folder:
        home, study = Path(folder, "sweep"), Path(folder, "study", "trivial.yaml")
        study.parent.mkdir()
        study.write_text(STUDY)
        plain = cpu_seconds([sys.executable, "-c", PLAIN_LOOP, *overrides], Path(folder, "plain"))
        began = time.monotonic()
        whole = cpu_seconds([AQ, "sweep", *overrides], home)
        print(f"aq sweep     {whole:6.1f} s of CPU, {time.monotonic() - began:.0f} s on the clock")
        print(f"plain loop   {plain:6.1f} s of CPU")
        print(f"difference   {1000 * (whole - plain) / cells:6.1f} ms a cell")
        print(f"of {cells} cells, {recorded(home)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4320)
