"""The probability that a limit is exceeded, on the limit's own averaging period.

A period's error is taken between square roots and in widths of the forecast's own interval, which
makes it much the same in clean and dirty air, and a logistic law is fitted to it on held-out time.
That law involves no limit value, so a standard can be edited after training.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from aqlib.clock import days_and_hours
from aqlib.exceedance import daily_value
from aqlib.panel import Panel
from aqlib.schema import Array
from aqlib.standards import Averaging

FEWEST_CASES = 10
"""With fewer held-out periods of a kind, its probability is undefined."""
_NARROWEST = 1e-3


class Periods(NamedTuple):
    """One target's forecasts, averaged as a limit asks. Each array is [period, row]."""

    start: Array
    """The period's first hour, as a position in the panel."""
    kind: Array
    """Periods of one kind lie equally far ahead, and share a calibration."""
    value: Array
    """NaN where the forecast and the hours already measured fall short of the capture rule."""
    width: Array
    observed: Array

    @classmethod
    def of(
        cls,
        forecast: dict[str, Array],
        measured: Array,
        panel: Panel,
        leads: Sequence[int],
        hours: Array,
        averaging: Averaging,
    ) -> Self:
        """From [lead, row] arrays issued at `hours`, and the target's `measured` hourly series.

        The first day is the one that lead 1 falls in; its earlier hours count as measured.
        """
        horizon, row = max(leads), np.arange(len(hours))
        known = measured[: hours.max() + horizon + 1]
        known = np.pad(known, (0, horizon + 72), constant_values=np.nan)
        by_lead = np.full((3, horizon + 2, len(hours)), np.nan)
        by_lead[:, list(leads)] = [forecast[part] for part in ("mean", "lower", "upper")]
        if averaging.period == "hour":
            kind = np.arange(horizon)[:, None] + 0 * hours
            start = hours + kind + 1
            (value, lower, upper), observed = by_lead[:, 1:-1], known[start]
        else:
            day, hour = days_and_hours(panel, horizon + 72)
            calendar = np.full((day[-1] + 1, 24), -1)
            calendar[day, hour] = np.arange(len(day))
            ahead = np.arange((horizon + 22) // 24 + 1)[:, None]
            at = calendar[day[hours + 1] + ahead]  # [day, row, hour of day]; -1 finds a NaN
            lead = at - hours[:, None]
            coming = by_lead[:, lead.clip(0, horizon + 1), row[:, None]]
            value, lower, upper = daily_value(np.where(lead > 0, coming, known[at]), averaging)
            observed = daily_value(known[at], averaging)
            start, kind = hours + 1 - hour[hours + 1] + 24 * ahead, hour[hours + 1] + 24 * ahead
            start = np.where(at[..., 0] >= 0, at[..., 0], start)
        return cls(start, kind, value, np.sqrt(upper.clip(0)) - np.sqrt(lower.clip(0)), observed)

    def calibration(self) -> Array:
        """[centre and scale, kind] of the errors, from quantiles, which outliers do not move."""
        errors = self._error(self.observed)
        usable = np.isfinite(errors) & (self.width > _NARROWEST)
        law = np.full((2, self.kind.max() // 24 * 24 + 24), np.nan)
        for kind in np.flatnonzero(np.bincount(self.kind[usable]) >= FEWEST_CASES):
            low, centre, high = np.quantile(errors[usable & (self.kind == kind)], [0.1, 0.5, 0.9])
            law[:, kind] = centre, max((high - low) / (2 * np.log(9)), 1e-6)
        return law

    def probability(self, calibration: Array, level: float) -> Array:
        """That the period's value will be above `level`."""
        centre, scale = calibration[:, self.kind]
        return 0.5 + 0.5 * np.tanh((centre - self._error(np.array(level))) / scale / 2)

    def _error(self, outcome: Array) -> Array:
        shortfall = np.sqrt(outcome.clip(0)) - np.sqrt(self.value.clip(0))
        return shortfall / self.width.clip(_NARROWEST)


def brier_scores(probability: Array, observed: Array, level: float) -> dict[str, float | None]:
    """The skill is against always giving these periods' own rate of exceedance."""
    cases = np.isfinite(probability) & np.isfinite(observed)
    if not cases.any():
        return {}
    exceeded = observed[cases] > level
    brier, reference = float(np.mean((probability[cases] - exceeded) ** 2)), float(exceeded.var())
    return {"brier": brier, "brier_skill": 1 - brier / reference if reference else None}
