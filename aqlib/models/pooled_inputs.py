"""What the pooled forecaster sees: the state of the city, and how each station departs from it.

Every input is a mean over the last few hours in which there was a measurement, so gaps need no
filling and nothing older than the design's history counts. There are few inputs on purpose: a
record of three years holds some hundreds of weather episodes, and a network that can tell them
apart learns them by heart.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aqlib.clock import local_times
from aqlib.design import Design
from aqlib.outlook import is_outlook, outlook_stations
from aqlib.panel import Panel
from aqlib.schema import Array, Weights
from aqlib.variables import POLLUTANTS, WEATHER, direction_vector

FLOOR = 0.1
"""Added to a concentration, in units of its series' mean, before the logarithm is taken."""
POLLUTION_WINDOWS = (1, 2, 6, 24, 168)
WEATHER_WINDOWS = (1, 3, 6, 12, 24, 48)
SLOW = ("temperature", "pressure", "dew_point")
"""Their change over a few hours says more than their level, and is small beside it."""


class Layout(NamedTuple):
    """A design's series as axes."""

    monitors: list[str]
    stations: list[str]
    """The monitors, then the stations that have weather alone."""
    pollutants: list[str]
    weather: list[str]
    forecast_weather: list[str]

    def places(self, design: Design) -> tuple[Array, Array]:
        """Each target's monitor and pollutant."""
        return (
            np.array([self.monitors.index(target.station) for target in design.targets]),
            np.array([self.pollutants.index(target.variable) for target in design.targets]),
        )


def layout_of(design: Design) -> Layout:
    measured = [series for series in design.inputs if not is_outlook(series.station)]
    monitors = list(dict.fromkeys(s.station for s in measured if s.variable in POLLUTANTS))
    variables = {series.variable for series in measured}
    forecast = {series.variable for series in design.inputs if is_outlook(series.station)}
    return Layout(
        monitors,
        list(dict.fromkeys([*monitors, *(series.station for series in measured)])),
        [name for name in POLLUTANTS if name in variables],
        [name for name in WEATHER if name in variables],
        [name for name in WEATHER if name in forecast],
    )


@dataclass(frozen=True)
class Inputs:
    """Arrays by hour. Concentrations are logarithms; an unknown input is 0, its training mean."""

    city: Array
    """[hour, input]."""
    station: Array
    """[hour, monitor, input]."""
    outlook: Array
    """[hour, three hours of lead, input]."""
    latest: Array
    """[hour, monitor, pollutant]; from the other stations where a sensor is down."""
    week: Array
    """Like `latest`: the mean of the past week."""
    habit: Array
    """Like `latest`: the mean at this hour of the day over the past week."""
    calendar: Array
    """[hour, input]; it runs on to the last hour that is forecast."""


def inputs_of(panel: Panel, design: Design, scales: Weights, training: Array | None) -> Inputs:
    """With `training` hours, the scales are learned from those and put into `scales`."""
    layout, panel = layout_of(design), panel.measured()

    def learned(name: str, values: Array, axes: int | tuple[int, ...] = 0) -> Array:
        if training is not None:
            scales[name] = _mean(values[training], axes)
        return scales[name]

    def standardised(name: str, blocks: list[Array], lead_axes: int) -> Array:
        values = np.concatenate([b.reshape(*b.shape[:lead_axes], -1) for b in blocks], axis=-1)
        axes = tuple(range(lead_axes))
        values = values - learned(f"{name} mean", values, axes)
        spread = np.sqrt(learned(f"{name} variance", values**2, axes))
        return np.nan_to_num(values / np.where(spread > 1e-4, spread, np.inf)).clip(-6, 6)

    def recent(values: Array, windows: tuple[int, ...]) -> Array:
        return _trailing_means(values, [min(hours, design.history) for hours in windows])

    amounts = panel.select(layout.monitors, layout.pollutants).values.clip(0)
    logs = np.log(amounts / learned("level", amounts.clip(1e-3)) + FLOOR)
    city_logs = _mean(logs, 1)
    city = recent(city_logs, POLLUTION_WINDOWS)
    own = recent(logs - city_logs[:, None], POLLUTION_WINDOWS)
    usual = np.nan_to_num(city)[:, None] + np.nan_to_num(own)
    down = 1 - recent(np.isfinite(logs), (min(6, design.history),))
    city[..., 1:3] -= city[..., :1]

    weather = _channels(panel.select(layout.stations, layout.weather))
    weather -= learned("weather", weather)
    city_weather = _mean(weather, 1)
    own_weather = recent(weather[:, : len(layout.monitors)] - city_weather[:, None], (3,))
    city_weather = recent(city_weather, WEATHER_WINDOWS)
    slow = np.flatnonzero(np.isin(layout.weather, SLOW))
    city_weather[:, slow, 1:] -= city_weather[:, slow, :1]

    ahead = panel.select(outlook_stations(max(design.leads)), layout.forecast_weather)
    calendar = _calendar(panel, max(design.leads))
    hour_of_day = calendar[: len(panel.times), :4]
    return Inputs(
        city=standardised("city", [city, city_weather, hour_of_day], 1),
        station=np.dstack([standardised("station", [own, own_weather], 2), down[..., 0]]),
        outlook=standardised("outlook", _outlook(ahead), 2),
        latest=usual[..., 0].copy(),
        week=usual[..., -1].copy(),
        habit=_same_hour_means(logs, min(design.history // 24, 7)),
        calendar=calendar,
    )


def _mean(values: Array, axes: int | tuple[int, ...]) -> Array:
    """Of the values that there are; NaN if there are none."""
    with np.errstate(invalid="ignore"):
        total = np.nansum(values, axes, np.float64)
        return (total / np.isfinite(values).sum(axes)).astype(np.float32)


def _trailing_means(values: Array, windows: list[int]) -> Array:
    """[hour, ..., window], for windows that widen. An empty one takes the mean of the next."""
    longest = windows[-1]
    values = np.concatenate([np.full((longest, *values.shape[1:]), np.nan), values])
    totals, counts = np.nancumsum(values, 0), np.isfinite(values).cumsum(0, np.int32)
    means = np.empty((len(windows), *values[longest:].shape), np.float32)
    wider = np.full(means.shape[1:], np.nan, np.float32)
    for mean, hours in zip(means[::-1], windows[::-1], strict=True):
        before = np.s_[longest - hours : -hours]
        count = counts[longest:] - counts[before]
        np.divide(totals[longest:] - totals[before], count, out=wider, where=count > 0)
        mean[:] = wider
    return np.moveaxis(means, 0, -1)


def _same_hour_means(values: Array, days: int) -> Array:
    means = np.full(values.shape, np.nan, np.float32)
    for hour in range(24 if days else 0):
        means[hour::24] = _trailing_means(values[hour::24], [days])[..., 0]
    return means


def _channels(weather: Panel) -> Array:
    """[hour, station, channel]: a channel per variable and, last, the wind's north part."""
    columns = dict(zip(weather.variables, np.moveaxis(weather.values, -1, 0), strict=True))
    if "wind_direction" in columns:
        east, north = direction_vector(columns["wind_direction"])
        speed = columns.get("wind_speed", 1.0)
        columns |= {"wind_direction": speed * east, "north": speed * north}
    for name, flatten in (("rain", np.log1p), ("wind_speed", np.sqrt)):
        if name in columns:
            columns[name] = flatten(columns[name].clip(0))
    return np.stack(list(columns.values()), -1) if columns else weather.values


def _outlook(ahead: Panel) -> list[Array]:
    """For each step of lead: its weather, that of the step before and the mean up to it."""
    steps = _channels(ahead)
    change = (steps - steps[:, :1])[..., np.flatnonzero(np.isin(ahead.variables, SLOW))]
    # Forecasts give pressure at sea level or at the ground; only its change means the same.
    steps = np.delete(steps, np.flatnonzero(np.isin(ahead.variables, "pressure")), axis=-1)
    before = np.hstack([steps[:, :1], steps[:, :-1]])
    so_far = steps.cumsum(axis=1) / np.arange(1, steps.shape[1] + 1)[:, None]
    return [block.astype(np.float32) for block in (steps, before, so_far, change)]


def _calendar(panel: Panel, beyond: int) -> Array:
    times = local_times(panel, beyond)
    angles = np.outer(times.hour, (1, 2, 3)) * (2 * np.pi / 24)
    waves = np.stack([np.sin(angles), np.cos(angles)], -1).reshape(len(times), -1)
    return np.hstack([waves, np.eye(7)[times.day_of_week]], dtype=np.float32)
