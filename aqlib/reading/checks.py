"""Bringing series to the product's units, and catching values that cannot be measurements."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from aqlib.errors import InputError
from aqlib.reading.account import Account
from aqlib.reading.hourly import Hourly
from aqlib.reading.series import Series
from aqlib.reading.stamps import HOUR
from aqlib.reading.units import FACTORS, GASES, POSSIBLE, convert, implausible
from aqlib.schema import Array
from aqlib.variables import POLLUTANTS, UNITS

STUCK_HOURS = 24
_STEADY = {"rain": 0, "humidity": 100}


def in_own_units(found: list[Series]) -> list[Series]:
    """Convert every series, and mask what is impossible. A doubtful unit is refused."""
    _question_units(found)
    assumed = defaultdict(list)
    for series in found:
        if series.unit is None and series.variable not in ("PM2.5", "PM10", "wind_direction"):
            assumed[series.context].append(series.variable)
    for context, variables in assumed.items():
        units = ", ".join(f"{name} in {UNITS[name]}" for name in UNITS if name in variables)
        context.warn(f"Assumed {units}; data.units gives others.")
    possible = [series for series in map(_converted, found) if not np.isnan(series.values).all()]
    if not possible:
        first = found[0]
        raise InputError(
            f"{first.context.name}: no value of {first.variable} is possible. Check its unit."
        )
    return possible


def stuck_runs(times: pd.DatetimeIndex, hourly: Hourly, account: Account) -> pd.DataFrame:
    """Runs of one value for a day or more. Dry days and saturated air are no faults."""
    rows = []
    for (station, variable), values in hourly.items():
        same = (values[1:] == values[:-1]) & (values[1:] != _STEADY.get(variable, np.inf))
        edges = np.flatnonzero(np.diff(same, prepend=False, append=False))
        starts, hours = edges[::2], edges[1::2] - edges[::2] + 1
        for run in np.flatnonzero(hours >= STUCK_HOURS):
            rows.append((station, variable, starts[run], hours[run], values[starts[run]]))
    if rows:
        station, variable, start, length, value = max(rows, key=lambda row: row[3])
        account.warnings.add(
            f"Kept {{n}} stuck runs of {STUCK_HOURS} hours or more; the longest is {variable} at "
            f"{station}, {value:g} for {length} hours from {times[start]:%Y-%m-%d}.",
            len(rows),
        )
    runs = pd.DataFrame(rows, columns=["station", "variable", "start", "hours", "value"])
    return runs.assign(start=times[runs["start"].to_numpy(int)])


def _question_units(found: list[Series]) -> None:
    unstated = defaultdict(list)
    for series in found:
        if series.unit is None:
            unstated[series.variable, series.context].append(series.values)
    gases = [gas for gas in GASES if any(gas == variable for variable, _ in unstated)]
    ask_all = (
        f"State the unit of every gas ({', '.join(gases)}), as in data.units.gases=ppb "
        "data.units.CO=ppm, or data.units.gases=ug/m3 data.units.CO=mg/m3."
    )
    by_volume = {s.context for s in found if s.unit and s.unit.startswith("pp")}
    for (variable, context), values in unstated.items():
        if (peak := implausible(np.concatenate(values), variable)) is not None:
            ask = f"Set data.units.{variable} to one of {', '.join(FACTORS[variable])}."
            raise InputError(
                f"{context.name}: {variable} has no unit, and values like {peak:g} are "
                f"implausible in {UNITS[variable]}. {ask_all if variable in GASES else ask}"
            )
        if variable in GASES and context in by_volume:
            raise InputError(
                f"{context.name}: {variable} has no unit, and another gas is by volume. {ask_all}"
            )


def _converted(series: Series) -> Series:
    variable, context = series.variable, series.context
    own = UNITS[variable]
    values = convert(series.values, variable, series.unit or own)
    if series.unit == "mm/h":
        values = values * series.step / HOUR
    context.note(
        f"Converted {variable} from {series.unit} to {own}.", series.unit not in (None, own)
    )
    if series.unit and len(values) >= 24 and implausible(values, variable) is not None:
        context.warn(
            f"{variable} looks wrong for {series.unit}; data.files.NAME.units overrules it."
        )
    low, high = POSSIBLE[variable]
    wrong = (values < low) | (values > high)
    if variable in POLLUTANTS and variable != "CO" and not any(f.missing for f in context.layers):
        wrong |= _sudden_nines(series.values, series.moments)
    if wrong.any():
        example = series.values[wrong][0]
        context.warn(
            f"Masked {{n}} impossible values of {variable}, like {example:g}.", wrong.sum()
        )
        values = np.where(wrong, np.nan, values)
    return replace(series, values=values)


def _sudden_nines(values: Array, moments: Array) -> Array:
    """999 and -9 can be measured, but are codes unless the value before was halfway to them."""
    nines = (values >= 999) | (values <= -9)
    nines[nines] = np.isin(values[nines], (999, 999.9, -9, -9.9, -9.99))
    if nines.any():
        others = np.flatnonzero(~nines & ~np.isnan(values))
        others = others[np.argsort(moments[others])]
        before = np.append(0, values[others])[np.searchsorted(moments[others], moments[nines])]
        nines[nines] = before / values[nines] < 0.5
    return nines
