"""Units: their spellings, their conversion, and the values that each variable can take."""

import re
from functools import lru_cache

import numpy as np

from aqlib.reading.spelling import key, tidy
from aqlib.schema import Array

MOLAR_VOLUME = 24.055  # litres at 20 °C and 1013 hPa, the EU's reference conditions
MOLAR_MASSES = {"SO2": 64.066, "NO2": 46.0055, "CO": 28.010, "O3": 47.998}
GASES = tuple(MOLAR_MASSES)

_SPELLINGS = {
    "µg/m³": "ugm3 ugm ugperm3 augma3 mcgm3 microgm3 microgramscubicmeter microgramspercubicmeter"
    " microgramspercubicmetre",
    "mg/m³": "mgm3 mgm mgperm3 mgma3 milligramscubicmeter milligramspercubicmeter",
    "ppb": "ppb ppbv nmolmol partsperbillion",
    "pphm": "pphm",
    "ppm": "ppm ppmv umolmol partspermillion",
    "°C": "c oc degc adegc degreec degreesc celsius degcelsius degreescelsius degreescentigrade",
    "°F": "f degf degreef degreesf fahrenheit degreesfahrenheit",
    "K": "k degk kelvin",
    "hPa": "hpa mb mbar millibar millibars hectopascals",
    "Pa": "pa",
    "kPa": "kpa",
    "mmHg": "mmhg torr",
    "inHg": "inhg",
    "mm": "mm millimeters millimetres kgm2 lm2",
    "mm/h": "mmh mmhr mmh1",
    "cm": "cm",
    "m": "m",
    "in": "in inch inches",
    "°": "deg adeg degree degrees degreescompass degn",
    "m/s": "ms ms1 mps msec meterssecond meterspersecond metrespersecond",
    "km/h": "kmh kmh1 kph kmph kmhr",
    "mph": "mph mileshour milesperhour",
    "knots": "kn kt kts knot knots",
    "%": "percent pct percentrh percentrelativehumidity",
    "fraction": "fraction",
}
_UNITS = {
    spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()
}

_MASS = {"µg/m³": 1.0, "mg/m³": 1e3}
_MIXING = {"ppb": 1.0, "pphm": 10.0, "ppm": 1e3}
_HEAT = {"°C": 1.0, "°F": 5 / 9, "K": 1.0}
_ZEROS = {"°F": 32.0, "K": 273.15}
FACTORS: dict[str, dict[str, float]] = {
    "PM2.5": _MASS,
    "PM10": _MASS,
    **{
        gas: _MASS | {unit: ppb * mass / MOLAR_VOLUME for unit, ppb in _MIXING.items()}
        for gas, mass in MOLAR_MASSES.items()
    },
    "temperature": _HEAT,
    "dew_point": _HEAT,
    "pressure": {"hPa": 1.0, "Pa": 0.01, "kPa": 10.0, "mmHg": 1.333224, "inHg": 33.86389},
    "rain": {"mm": 1.0, "mm/h": 1.0, "cm": 10.0, "m": 1e3, "in": 25.4},
    "wind_direction": {"°": 1.0},
    "wind_speed": {"m/s": 1.0, "km/h": 1 / 3.6, "mph": 0.44704, "knots": 1852 / 3600},
    "humidity": {"%": 1.0, "fraction": 100.0},
}
"""For each variable, what one of each unit is in the product's own."""

POSSIBLE = {
    # Instruments near zero report small negatives, and dropping those would bias every mean.
    **dict.fromkeys(("PM2.5", "PM10"), (-50, 30_000)),
    **dict.fromkeys(("SO2", "NO2", "O3"), (-50, 9_000)),
    "CO": (-1_500, 200_000),
    "temperature": (-90, 60),
    "dew_point": (-90, 40),
    "pressure": (400, 1_100),
    "rain": (0, 400),
    "wind_direction": (0, 360),
    "wind_speed": (0, 90),
    "humidity": (0, 110),
}
_USUAL_PEAK = {
    **dict.fromkeys(("PM2.5", "PM10", "SO2", "NO2", "O3"), (0.5, np.inf)),
    "CO": (50, np.inf),
    "temperature": (-90, 55),
    "dew_point": (-90, 36),
    "pressure": (400, 1_100),
    "humidity": (1.1, 110),
}


@lru_cache(maxsize=2**12)
def unit_named(text: str) -> str | None:
    """The unit that `text` spells, if any. A remark in brackets may follow it."""
    text = re.sub(r"(?<=\S)\s*[(@].*", "", tidy(text).casefold())
    return _UNITS.get(key(text.replace("μ", "u").replace("°", "deg").replace("%", "percent")))


def convert(values: Array, variable: str, unit: str) -> Array:
    """`values` in the product's unit for the variable."""
    factor, zero = FACTORS[variable][unit], _ZEROS.get(unit, 0)
    return values if (factor, zero) == (1, 0) else (values - zero) * factor


def implausible(values: Array, variable: str) -> float | None:
    """A typical high value, if no real series in the product's unit would have it."""
    if variable not in _USUAL_PEAK:
        return None
    low, high = _USUAL_PEAK[variable]
    sample = values[:: len(values) // 1000 + 1]
    sample = np.sort(sample[(sample > 0) & (sample != 99.9) & (np.floor(sample) != 999)])
    peak = float(sample[int(0.9 * (len(sample) - 1))]) if len(sample) else None
    return None if peak is None or low <= peak <= high else peak
