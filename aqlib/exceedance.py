"""Whether predictions catch the periods in which a limit is exceeded."""

from collections.abc import Sequence

import numpy as np

from aqlib.panel import Panel
from aqlib.schema import Array
from aqlib.standards import Averaging, Limit


def by_day(values: Array, panel: Panel, leads: Sequence[int], hours: Array) -> Array:
    """Lay [lead, row] out as [calendar day, hour of day], NaN where there is nothing.

    Each day is taken once: from the forecast issued at 23:00 the evening before or, for
    estimates, from its own hours.
    """
    day, hour = panel.clock
    lead = np.flatnonzero(np.less_equal(leads, 24))
    row = np.flatnonzero((hour[hours] == 23) | (max(leads) == 0))
    valid = np.add.outer(np.take(leads, lead), hours[row])
    table = np.full((day[-1] + 1, 24), np.nan)
    table[day[valid], hour[valid]] = values[np.ix_(lead, row)]
    return table


def calendar_days(series: Array, panel: Panel) -> Array:
    """Lay an hourly series out as [calendar day, hour of day]."""
    return by_day(series[None], panel, (0,), np.arange(len(series)))


def daily_value(days: Array, limit: Averaging) -> Array:
    """The statistic that a daily `limit` judges, from [..., 24]; NaN where capture is short."""
    (mean,) = _running_means(days, 24, limit.capture)
    if limit.period == "day":
        return mean
    highest = np.fmax.reduce(_running_means(days, 8, limit.capture))
    return np.where(np.isnan(mean), np.nan, highest)


def judged(values: Array, limit: Limit, panel: Panel, leads: Sequence[int], hours: Array) -> Array:
    """From [lead, row], the values to compare with `limit`: one an hour, or one a day."""
    if limit.period == "hour":
        return values.ravel()
    return daily_value(by_day(values, panel, leads, hours), limit)


def exceedance_scores(observed: Array, predicted: Array, level: float) -> dict[str, float | None]:
    """The contingency table and its four rates; nothing if no period can be judged."""
    cases = ~np.isnan(observed) & ~np.isnan(predicted)
    if not cases.any():
        return {}
    outcome = 2 * (observed[cases] > level) + (predicted[cases] > level)
    tn, fp, fn, tp = np.bincount(outcome, minlength=4).tolist()
    return {"tp": tp, "fp": fp, "fn": fn, "tn": tn, **rates(tp, fp, fn, tn)}


def rates(tp: int, fp: int, fn: int, tn: int) -> dict[str, float | None]:
    """True and false positive rates, the false alarm ratio and the success index."""

    def rate(part: int, rest: int) -> float | None:
        return part / (part + rest) if part + rest else None

    return {
        "tpr": rate(tp, fn),
        "fpr": rate(fp, tn),
        "far": rate(fp, tp),
        "si": rate(tp + tn, fp + fn),
    }


def _running_means(days: Array, length: int, capture: float) -> Array:
    """[window, ...] from [..., 24], for the windows of `length` hours that lie inside a day."""
    windows = np.tri(25 - length, 24, length - 1) - np.tri(25 - length, 24, -1)
    present = ~np.isnan(days)
    total, count = (
        np.tensordot(windows, x, (1, -1)) for x in (np.where(present, days, 0), present)
    )
    return total / np.where(count >= capture * length, count, np.nan)
