"""A simulated city, for the demo and for tests. Its numbers describe no real place."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from aqlib.panel import Panel
from aqlib.schema import Array
from aqlib.variables import POLLUTANTS, WEATHER, direction_degrees, relative_humidity

STATIONS = {
    "Sim-Centre": (45.00, 10.00),
    "Sim-North": (45.05, 10.01),
    "Sim-East": (45.01, 10.07),
    "Sim-Harbour": (44.95, 9.96),
}
# Typical level in µg/m³, then the response of its logarithm to stagnant air, traffic and warmth.
_RESPONSES = {
    "PM2.5": (22, 0.60, 0.10, -0.15),
    "PM10": (40, 0.50, 0.18, -0.05),
    "SO2": (12, 0.45, 0.05, -0.25),
    "NO2": (28, 0.35, 0.35, -0.10),
    "CO": (700, 0.40, 0.20, -0.15),
    "O3": (55, -0.15, -0.15, 0.45),
}


def simulated_city(days: int = 240, seed: int = 0, gaps: float = 0.02) -> Panel:
    """Four stations with every variable, of which about the share `gaps` is missing, in runs."""
    random = np.random.default_rng(seed)
    times = pd.date_range("2021-01-01", periods=24 * days, freq="h", tz="UTC")
    hour, day = times.hour.to_numpy()[:, None], np.arange(len(times))[:, None] / 24

    def drift(memory_hours: float, columns: int = 1) -> Array:
        """Red noise of unit variance, [hour, column]."""
        keep = np.exp(-1 / memory_hours)
        shocks = random.normal(size=(len(times), columns)) * np.sqrt(1 - keep**2)
        return lfilter([1], [1, -keep], shocks, axis=0)

    def local(size: float) -> Array:
        return size * drift(3, len(STATIONS))

    high, damp = drift(70), drift(30)
    sun = np.cos(2 * np.pi * (hour - 15) / 24)
    temperature = 13 - 6 * np.cos(2 * np.pi * day / 365) + 5 * sun + 2 * drift(60) + local(0.3)
    dew_point = temperature - np.logaddexp(0, 5 + 3 * sun - 3 * damp)
    east, north = 1 + 2 * drift(20) + local(0.3), 2 * drift(20) + local(0.3)
    columns = {
        "temperature": temperature,
        "pressure": 1013 + 8 * high + local(0.1),
        "dew_point": dew_point,
        "rain": np.maximum(damp - 1.4 + local(0.2), 0) * 3,
        "wind_direction": direction_degrees(east, north),
        "wind_speed": np.hypot(east, north) * np.exp(-0.3 * high),
        "humidity": relative_humidity(temperature, dew_point),
    }
    stagnation = lfilter([0.06], [1, -0.94], high - 0.4 * (columns["wind_speed"] - 2.7), axis=0)
    traffic = np.cos(2 * np.pi * (hour - 8) / 12)
    for name, (level, stagnant, busy, warm) in _RESPONSES.items():
        weather = stagnant * stagnation + busy * traffic + warm * (temperature - 13) / 6
        site = random.normal(0, 0.12, len(STATIONS))
        columns[name] = level * np.exp(weather + site + 0.15 * drift(12) + local(0.1))

    values = np.stack([columns[name] for name in POLLUTANTS + WEATHER], axis=-1).round(1)
    outage = drift(12, values[0].size).reshape(values.shape)
    values[outage > np.quantile(outage, 1 - gaps)] = np.nan
    return replace(
        Panel.of(times, tuple(STATIONS), POLLUTANTS + WEATHER, values, STATIONS), simulated=True
    )
