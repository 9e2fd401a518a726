"""The whole Beijing grid: python benchmarks/full_sweep.py grid|workers FOLDER_OF_BEIJING

`grid`: all 4320 cells through their deployment, into a new $AQ_HOME, and then the commands on them.
`workers`: 80 of them with one worker and with two, in temporary workspaces.
"""

import argparse
import os
import tempfile
from pathlib import Path
from statistics import median

from harness import aq, recorded, ui, watched

from aqlib.results import status
from aqlib.summary import Summary
from aqlib.sweep import Sweep
from aqlib.workspace import Workspace


def grid(folder: str) -> None:
    assert not Workspace.exists(), "set AQ_HOME to a new folder"
    with ui() as launch:
        usage = watched(lambda: launch("sweep/beijing", {"data_path": folder}), every=1)
    sweep = Sweep("beijing")
    home, fits, cpu = sweep.workspace.root, status(sweep)["seconds"].sum(), sum(usage.cpu.values())
    disk = sum(path.stat().st_blocks * 512 for path in home.rglob("*"))
    print(*Summary.of(sweep).lines(), recorded(home), sep="\n")
    print(f"{usage.seconds / 60:.1f} min on the clock, and {cpu / 60:.1f} of CPU")
    print(f"Everything but the fits: {1 - fits / cpu:.1%} of the CPU time")
    print(f"Memory: {usage.worker_memory / 1e9:.2f} GB a worker, {usage.memory / 1e9:.1f} in all")
    print(
        f"Disk: {disk / 1e9:.2f} GB, of which the report {sweep.report.stat().st_size / 1e6:.1f} MB"
    )
    for command in ("--help", "status", "results", "rerun", f"sweep data.path={folder}", "report"):
        print(f"aq {command}: {median(aq(*command.split(maxsplit=1)) for _ in range(3)):.2f} s")


def workers(folder: str) -> None:
    """The time from the first cell to the last leaves out the servers' start and the report."""
    part, times = [f"data.path={folder}", "grid.stations=Tiantan", "grid.pollutants=NO2"], {}
    for count in (1, 2):
        with tempfile.TemporaryDirectory() as os.environ["AQ_HOME"]:
            whole = aq("sweep", *part, f"workers={count}")
            ends = [path.stat().st_mtime for path in Workspace().root.glob("cells/*/record.json")]
        times[count] = whole, max(ends) - min(ends)
    for label, one, two in zip(("Whole", "First cell to last"), *times.values(), strict=True):
        print(f"{label}: {one:.0f} s with one worker, {two:.0f} s with two; {one / two:.2f}x")


if __name__ == "__main__":
    parts = {"grid": grid, "workers": workers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    parts[options.part](str(options.folder.absolute()))
