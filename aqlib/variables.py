"""The quantities that aqlib knows, in its own names and units."""

import numpy as np

from aqlib.schema import Array

POLLUTANTS = ("PM2.5", "PM10", "SO2", "NO2", "CO", "O3")
WEATHER_UNITS = {
    "temperature": "°C",
    "pressure": "hPa",
    "dew_point": "°C",
    "rain": "mm",
    "wind_direction": "°",  # where the wind comes from, clockwise from north
    "wind_speed": "m/s",
    "humidity": "%",
}
WEATHER = tuple(WEATHER_UNITS)
UNITS = dict.fromkeys(POLLUTANTS, "µg/m³") | WEATHER_UNITS


def relative_humidity(temperature: Array, dew_point: Array) -> Array:
    """Per cent, by the Magnus formula with Alduchov and Eskridge's (1996) constants."""

    def magnus(celsius: Array) -> Array:
        return 17.625 * celsius / (243.04 + celsius)

    return 100 * np.exp(magnus(dew_point) - magnus(temperature))


def direction_vector(degrees: Array) -> tuple[Array, Array]:
    """The east and north parts of the unit vector that points along a bearing."""
    radians = np.radians(degrees)
    return np.sin(radians), np.cos(radians)


def direction_degrees(east: Array, north: Array) -> Array:
    """The bearing of a vector, from 0 up to 360."""
    return np.degrees(np.arctan2(east, north)).round(9) % 360
