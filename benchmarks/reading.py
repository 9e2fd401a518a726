"""The reader beside pandas.read_csv: python benchmarks/reading.py FOLDER_OF_UCI_FILES

CPU time and growth of peak memory, from the fastest of several runs, each in a process of its
own. The large input is the same files ten times over, under other station names.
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


def measure(reader: Callable[[Path], object], folder: Path) -> tuple[float, float]:
    """Seconds and megabytes."""
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    reader(folder)
    seconds = time.process_time() - start
    return seconds, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def afresh(reader: Callable[[Path], object], folder: Path) -> tuple[float, float]:
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(measure, reader, folder).result()


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for path in folder.glob("*.csv"):
            station = path.name.split("_")[2].encode()
            for copy in range(10):
                content = path.read_bytes().replace(station, b"%s%d" % (station, copy))
                Path(scratch, f"{copy}{path.name}").write_bytes(content)
        for label, files, runs in (("12 files", folder, 5), ("120 files", Path(scratch), 2)):
            for name, reader in (("pandas.read_csv", with_pandas), ("aqlib", read)):
                seconds, memory = min(afresh(reader, files) for _ in range(runs))
                print(f"{label:10} {name:16} {seconds:6.2f} s {memory:6.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
