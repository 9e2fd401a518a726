"""Issuing a forecast from an exported model and the latest measurements."""

from dataclasses import dataclass, replace
from datetime import datetime
from itertools import product

import numpy as np
import pandas as pd

from aqlib.clock import HOUR, local_times, on_clock
from aqlib.design import gather
from aqlib.errors import InputError
from aqlib.forecasting.exported import ExportedModel
from aqlib.outlook import STEP, is_outlook, with_forecasts
from aqlib.panel import Panel
from aqlib.probabilities import Periods
from aqlib.reading.spelling import excerpt
from aqlib.schema import Array
from aqlib.standards import Averaging, Standard
from aqlib.variables import POLLUTANTS, UNITS

STALE = 3 * HOUR
"""From the end of the last measured hour until now."""
DAY = 24
"""With less history than this, or no measurement for longer, there is no forecast."""
LIMIT_COLUMNS = ["station", "pollutant", "issue_time", "start", "limit", "period", "capture"]
LIMIT_COLUMNS += ["level", "value", "probability", "unit"]


@dataclass(frozen=True)
class Forecast:
    hours: pd.DataFrame
    """station, pollutant, issue_time, valid_time, lead, value, mean, lower, upper, unit."""
    limits: pd.DataFrame
    """`LIMIT_COLUMNS`: a row per limit and period, which begins at `start`."""
    warnings: tuple[str, ...]
    panel: Panel
    """The measurements behind it."""


def forecast(
    model: ExportedModel,
    panel: Panel,
    *,
    at: datetime | str | None = None,
    weather: pd.DataFrame | None = None,
    standard: Standard | None = None,
) -> Forecast:
    """Issue at the last hour with a concentration or, using nothing later, at the hour `at`.

    `weather` is what `aqlib.reading.read_forecasts` gives.
    """
    if model.is_estimate:
        raise InputError("This model estimates the present hour: use `aq estimate`.")
    panel, warnings = model.conform(panel)
    panel = _up_to_issue(model, panel, at)
    issue = panel.times[-1]
    warnings += _timing(model, panel, live=at is None) + _outages(model, panel)
    inputs = model.fill(panel)
    if model.takes_weather_forecasts:
        if weather is not None:
            if at is None and weather["issue_time"].isna().all():  # it is in hand, so it is known
                weather = weather.assign(issue_time=issue)
            inputs = with_forecasts(inputs, weather, max(model.leads))
        warnings += _missing_outlook(model, inputs)
    elif weather is not None:
        raise InputError("This model takes no weather forecast; train one with weather.path=.")
    last = np.array([len(panel.times) - 1])
    standard = standard or model.manifest.standard
    hours, limits = tables(model, inputs, last, standard)
    return Forecast(hours, limits, (*_unjudged(hours, limits, standard), *warnings), panel)


def tables(
    model: ExportedModel, panel: Panel, hours: Array, standard: Standard
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`Forecast.hours` and `.limits` for some issue hours of a filled panel."""
    predicted, times = model.predict(panel, hours), local_times(panel, max(model.leads) + DAY)
    target, row, lead = np.nonzero(np.isfinite(predicted["mean"]).swapaxes(1, 2))
    stations, pollutants, _ = map(np.array, zip(*model.targets, strict=True))
    leads = np.take(model.leads, lead)
    table = pd.DataFrame(
        {"station": stations[target], "pollutant": pollutants[target]}
        | {"issue_time": times[hours[row]], "valid_time": times[hours[row] + leads], "lead": leads}
        | {name: values[target, lead, row] for name, values in predicted.items()}
    ).rename(columns={"median": "value"})

    frames = []
    for place, (station, pollutant, _) in enumerate(model.targets):
        for limit in (limit for limit in standard.limits if limit.pollutant == pollutant):
            periods = periods_of(model, place, predicted, panel, hours, limit)
            law = model.weights[f"{place} {limit.period} calibration"]
            row, period = np.nonzero(np.isfinite(periods.value).T)
            start = times[0] + pd.to_timedelta(periods.start[period, row], "h")
            columns = [station, pollutant, times[hours[row]], start, limit.name, limit.period]
            columns += [limit.capture, limit.value, periods.value[period, row]]
            columns += [periods.probability(law, limit.value)[period, row], UNITS[pollutant]]
            frames.append(pd.DataFrame(dict(zip(LIMIT_COLUMNS, columns, strict=True))))
    limits = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=LIMIT_COLUMNS)
    table["unit"] = table["pollutant"].map(UNITS)
    if panel.simulated:
        table["data"] = limits["data"] = "simulated"
    return table, limits


def periods_of(
    model: ExportedModel,
    place: int,
    predicted: dict[str, Array],
    panel: Panel,
    hours: Array,
    averaging: Averaging,
) -> Periods:
    """The periods of the model's target number `place`."""
    measured = gather(panel, model.targets[place : place + 1], measured_only=True)[0]
    own = {name: values[place] for name, values in predicted.items()}
    return Periods.of(own, measured, panel, model.leads, hours, averaging)


def _up_to_issue(model: ExportedModel, panel: Panel, at: datetime | str | None) -> Panel:
    """The hours that a forecast depends on, ending with the issue hour."""
    pollution = [series for series in model.inputs if series.variable in POLLUTANTS]
    reported = np.flatnonzero(np.isfinite(gather(panel, pollution)).any(axis=0))
    if not len(reported):
        names = ", ".join(dict.fromkeys(series.variable for series in pollution))
        raise InputError(f"The data has no {names} at the model's stations.")
    issue = reported[-1] if at is None else (_time(at, panel) - panel.times[0]) // HOUR
    if not ((reported <= issue) & (reported > issue - DAY)).any():
        first, last = panel.times[reported[[0, -1]]]
        raise InputError(
            f"Nothing was measured in the {DAY} h up to {at}; the data runs from "
            f"{first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}."
        )
    if (length := issue + 1 - reported[0]) < min(model.history, DAY):
        raise InputError(
            f"The history is too short: {length} h up to the issue hour. The model reads "
            f"{model.history} h and needs at least {min(model.history, DAY)}."
        )
    start = max(issue + 1 - max(model.history + model.manifest.filler.memory, 3 * DAY), 0)
    panel = panel.hours(start, issue + 1)
    silent = ((0, issue + 1 - start - len(panel.times)), (0, 0), (0, 0))
    return replace(
        panel,
        times=local_times(panel, silent[0][1]),
        values=np.pad(panel.values, silent, constant_values=np.nan),
        origin=np.pad(panel.origin, silent),
    )


def _time(at: datetime | str, panel: Panel) -> pd.Timestamp:
    try:
        time = datetime.fromisoformat(at) if isinstance(at, str) else at
    except ValueError:
        raise InputError(f"Write the time like 2017-01-31T23:00, not {at!r}.") from None
    return on_clock(pd.DatetimeIndex([time]), panel.times.tz)[0]


def _timing(model: ExportedModel, panel: Panel, live: bool) -> list[str]:
    issue, manifest = panel.times[-1], model.manifest
    age = pd.Timestamp.now(issue.tz) - issue - HOUR
    ago = f"{age.days} days" if age.days > 2 else f"{age // HOUR} h"
    doubts = {
        f"The data is stale: its last hour, {issue:%Y-%m-%d %H:%M}, ended {ago} ago.": (
            live and age > STALE
        ),
        f"The last hour, {issue:%Y-%m-%d %H:%M}, lies in the future: check data.zone.": (
            live and age < -2 * HOUR
        ),
        f"The history is short: {len(panel.times)} of the {model.history} h that the model "
        "reads, so the forecast is less sure than its interval says.": (
            len(panel.times) < model.history
        ),
        f"The model was fitted and chosen on data up to {manifest.learned_until:%Y-%m-%d}, so "
        "this is no forecast of unseen time.": issue < manifest.learned_until,
        f"The model was not trained for {issue:%B}.": (
            manifest.months and issue.month not in manifest.months
        ),
    }
    return [text for text, applies in doubts.items() if applies]


def _outages(model: ExportedModel, panel: Panel) -> list[str]:
    """A line for each station that lacks an input at the issue hour."""
    measured = [series for series in model.inputs if not is_outlook(series.station)]
    down: dict[str, dict[str, list[str]]] = {}
    for (station, variable, _), values in zip(measured, gather(panel, measured), strict=True):
        if np.isnan(values[-1]):
            seen = np.flatnonzero(np.isfinite(values))
            since = f"for {len(values) - 1 - seen[-1]} h" if len(seen) else "in the recent data"
            down.setdefault(station, {}).setdefault(since, []).append(variable)
    return [
        f"{station} has no "
        + " and no ".join(f"{', '.join(names)} {since}" for since, names in spells.items())
        + "; the forecast does without."
        for station, spells in down.items()
    ]


def _unjudged(hours: pd.DataFrame, limits: pd.DataFrame, standard: Standard) -> list[str]:
    """A station that is absent from the limits must not read as one that keeps them."""
    judged = set(zip(limits["station"], limits["pollutant"], limits["period"], strict=True))
    means = hours.groupby(["station", "pollutant"], sort=False)["mean"].mean()
    above, below = dict[str, None](), dict[str, None]()
    for ((station, pollutant), mean), limit in product(means.items(), standard.limits):
        if limit.pollutant == pollutant and (station, pollutant, limit.period) not in judged:
            (above if mean > limit.value else below)[f"{pollutant} at {station}"] = None
    reason = "Too little of the day was measured or forecast to judge the limit for"
    lines = [f"{reason} {excerpt(list(above))}, but the forecast hours lie above it."] * bool(above)
    return lines + [f"{reason} {excerpt(list(below))}."] * bool(below)


def _missing_outlook(model: ExportedModel, panel: Panel) -> list[str]:
    outlook = [series for series in model.inputs if is_outlook(series.station)]
    present = np.isfinite(gather(panel, outlook)[:, -1])
    lacking = [series for series, there in zip(outlook, present, strict=True) if not there]
    if not present.any():
        return ["No weather forecast was issued by the issue hour; the forecast does without."]
    if not lacking:
        return []
    names = ", ".join(dict.fromkeys(series.variable for series in lacking))
    hours = STEP * len({series.station for series in lacking})
    return [f"The weather forecast lacks {names} for {hours} of the coming hours."]
