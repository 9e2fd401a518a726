"""The reader beside pandas.read_csv: python benchmarks/reading.py FOLDER_OF_UCI_FILES

Each figure is the least CPU time of several runs, and the growth of peak memory, in a process of
its own. The large input is the same files ten times over, under other station names.
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd

from aqlib.reading import read


def with_pandas(folder: Path) -> object:
    return [pd.read_csv(path) for path in sorted(folder.glob("*.csv"))]


def measure(reader: Callable[[Path], object], folder: Path, runs: int) -> tuple[float, float]:
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    seconds, peaks = [], []
    for _ in range(runs):
        start = time.process_time()
        reader(folder)
        seconds.append(time.process_time() - start)
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return min(seconds), (peaks[0] - before) / 1024


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for path in folder.glob("*.csv"):
            station = path.name.split("_")[2].encode()
            for copy in range(10):
                content = path.read_bytes().replace(station, b"%s%d" % (station, copy))
                Path(scratch, f"{copy}{path.name}").write_bytes(content)
        for label, files, runs in (("12 files", folder, 5), ("120 files", Path(scratch), 2)):
            for name, reader in (("pandas.read_csv", with_pandas), ("aqlib", read)):
                with ProcessPoolExecutor(1) as pool:
                    seconds, memory = pool.submit(measure, reader, files, runs).result()
                print(f"{label:10} {name:16} {seconds:6.2f} s {memory:6.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
