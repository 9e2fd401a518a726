"""Bringing times from other files onto a panel's clock."""

from dataclasses import replace
from datetime import tzinfo

import pandas as pd

from aqlib.errors import InputError
from aqlib.panel import Panel
from aqlib.schema import Array

HOUR = pd.Timedelta(hours=1)


def on_clock(times: pd.DatetimeIndex, zone: tzinfo | str | None) -> pd.DatetimeIndex:
    """Times without an offset are taken to be in `zone` already."""
    if times.tz is None:
        try:
            return times.tz_localize(zone)
        except ValueError:
            raise InputError(f"A time needs its offset: clocks change then in {zone}.") from None
    if zone is None:
        raise InputError(
            "Some times have an offset and others have no known zone; state it with data.zone=."
        )
    return times.tz_convert(zone)


def positions(times: pd.Series, panel: Panel) -> Array:
    """Hours from the panel's first to each of `times`, which may lie outside it."""
    return ((on_clock(pd.DatetimeIndex(times), panel.times.tz) - panel.times[0]) / HOUR).to_numpy()


def local_times(panel: Panel, beyond: int) -> pd.DatetimeIndex:
    """The panel's hours, and `beyond` more."""
    return pd.date_range(panel.times[0], periods=len(panel.times) + beyond, freq="h")


def days_and_hours(panel: Panel, beyond: int) -> tuple[Array, Array]:
    """`panel.clock`, carried on for `beyond` more hours."""
    return replace(panel, times=local_times(panel, beyond)).clock
