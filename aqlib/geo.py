"""Where stations lie from one another."""

import numpy as np

from aqlib.panel import Panel
from aqlib.schema import Array
from aqlib.variables import direction_degrees

EARTH_RADIUS_KM = 6371.0


def distances(panel: Panel) -> Array:
    """Great-circle km, [station, station]; NaN where either has no coordinates."""
    east, north, up = _seen_from_each(panel)
    return EARTH_RADIUS_KM * np.arctan2(np.hypot(east, north), up)


def bearings(panel: Panel) -> Array:
    """Degrees clockwise from north, [from station, to station]; NaN without coordinates."""
    east, north, _ = _seen_from_each(panel)
    return direction_degrees(east, north)


def turn(start: Array, end: Array) -> Array:
    """The shorter way round from one bearing to another, from -180 up to 180 degrees."""
    return (end - start + 180) % 360 - 180


def _seen_from_each(panel: Panel) -> tuple[Array, Array, Array]:
    """Each station's place on the unit sphere in every station's local frame, [from, to]."""
    places = [panel.coordinates.get(name, (np.nan, np.nan)) for name in panel.stations]
    latitude, longitude = np.radians(places).T
    sin, cos = np.sin(latitude), np.cos(latitude)
    apart = longitude - longitude[:, None]
    return (
        cos * np.sin(apart),
        cos[:, None] * sin - sin[:, None] * cos * np.cos(apart),
        sin[:, None] * sin + cos[:, None] * cos * np.cos(apart),
    )
