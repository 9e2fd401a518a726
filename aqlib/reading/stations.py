"""Each station's one name and place, across files."""

from collections import Counter
from dataclasses import replace

from aqlib.errors import InputError
from aqlib.reading.series import Series
from aqlib.reading.source import Place, Source
from aqlib.reading.spelling import excerpt, tidy
from aqlib.variables import POLLUTANTS


def name_stations(found: list[Series], source: Source, unnamed: str) -> list[Series]:
    """Unite spellings under the commonest, then apply `rename` and `stations`."""
    spellings: Counter[str] = Counter()
    for series in found:
        spellings[series.station] += len(series.values) * series.named
    names = {_same(name): name for name, _ in spellings.most_common()[::-1]} | {"": unnamed}
    names |= {_same(old): new for new, olds in source.rename.items() for old in olds}
    final = {name: names[_same(name)] for name in spellings}
    found = [
        s if final[s.station] == s.station else replace(s, station=final[s.station]) for s in found
    ]
    for series in found:
        if not series.named and series.variable in POLLUTANTS:
            series.context.warn(
                "Named the station after the file; data.station gives another name."
            )
    present = sorted(set(final.values()))
    if absent := [station for station in source.stations if station not in present]:
        raise InputError(f"The data has no station {absent[0]}, only {excerpt(present, 12)}.")
    monitors = {series.station for series in found if series.variable in POLLUTANTS}
    unwanted = (monitors or set(present)) - set(source.stations or present)
    return [series for series in found if series.station not in unwanted]


def locate(found: list[Series], listed: dict[str, Place], source: Source) -> dict[str, Place]:
    """Coordinates from settings, else a list of stations, else the files, else their layouts."""
    places: dict[str, Place] = {}
    for layout in {series.context.layout.title: series.context.layout for series in found}.values():
        places |= layout.coordinates
    places |= {series.station: series.place for series in found if series.place}
    places |= listed | source.coordinates
    places = {
        new: places[old] for new, olds in source.rename.items() for old in olds if old in places
    } | places
    return {station: place for station, place in places.items() if place != (0, 0)}


def _same(name: str) -> str:
    return tidy(name).casefold().rstrip(".") or name
