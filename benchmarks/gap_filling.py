"""The "BeijingAir" task of TSI-Bench: python benchmarks/gap_filling.py FOLDER_OF_UCI_FILES

Eleven variables at twelve stations, cut into days. Values are hidden in every period, also in the
one that the filler learns from, and each scored day is filled alone. The error is the MAE of the
hidden values, in standard deviations of each series over the training period.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from aqlib.gaps import BaseFiller, LearnedFiller, LinearFiller, StepwiseFiller
from aqlib.panel import Panel
from aqlib.reading import Source, read
from aqlib.schema import Array
from aqlib.variables import POLLUTANTS

VARIABLES = (*POLLUTANTS, "temperature", "pressure", "dew_point", "rain", "wind_speed")
PERIODS = {"validation": ("2015-07-01", "2016-05-01"), "test": ("2016-05-01", "2017-03-01")}
PATTERNS = ("points10", "points50", "runs50")
FILLERS: dict[str, BaseFiller] = {
    "linear": LinearFiller(),
    "paper": StepwiseFiller(),
    "gaussian": LearnedFiller(steps=0),
    "learned": LearnedFiller(),
}


def mask(pattern: str, shape: tuple[int, ...], random: np.random.Generator) -> Array:
    if pattern != "runs50":
        return random.random(shape) < int(pattern.removeprefix("points")) / 100
    # Two series in three lose 18 hours of the day, which hides half of all values.
    start = random.integers(24 - 18 + 1, size=(shape[0] // 24, 1, *shape[1:]))
    hour = np.arange(24)[:, None, None]
    struck = random.random(start.shape) < 2 / 3
    return (struck & (start <= hour) & (hour < start + 18)).reshape(shape)


def score(filler: BaseFiller, panel: Panel, hidden: Array, period: str) -> dict[str, float]:
    dates = [PERIODS["validation"][0], *PERIODS[period]]
    trained, first, last = panel.times.tz_localize(None).searchsorted(pd.to_datetime(dates))
    shown = replace(panel, values=np.where(hidden, np.nan, panel.values))

    started = time.process_time()
    weights = filler.fit(shown.hours(stop=trained))
    days = [filler.fill(weights, shown.hours(day, day + 24)) for day in range(first, last, 24)]
    seconds = time.process_time() - started

    training, filled = panel.values[:trained], np.concatenate([day.values for day in days])
    filled = np.where(np.isnan(filled), np.nanmean(training, axis=0), filled)
    error = abs(filled - panel.values[first:last]) / np.nanstd(training, axis=0)
    error[~hidden[first:last]] = np.nan
    pollutants = error[..., : len(POLLUTANTS)]
    return {"mae": np.nanmean(error), "pollutants": np.nanmean(pollutants), "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--period", choices=PERIODS, default="test")
    parser.add_argument("--patterns", nargs="+", choices=PATTERNS, default=PATTERNS)
    parser.add_argument("--fillers", nargs="+", choices=FILLERS, default=FILLERS)
    options = parser.parse_args()

    panel = read(Source(path=options.folder)).panel.select(variables=VARIABLES)
    print(f"{'filler':10}{'pattern':10}{'MAE':>8}{'pollutants':>12}{'CPU s':>8}")
    for name in options.fillers:
        for pattern in options.patterns:
            hidden = mask(pattern, panel.values.shape, np.random.default_rng(0))
            mae, pollutants, seconds = score(FILLERS[name], panel, hidden, options.period).values()
            print(f"{name:10}{pattern:10}{mae:8.4f}{pollutants:12.4f}{seconds:8.1f}", flush=True)


if __name__ == "__main__":
    import torch

    torch.set_num_threads(1)
    with threadpool_limits(1):
        main()
