"""Coordinates, in a table of measurements or in a list of stations."""

from aqlib.reading.source import Place
from aqlib.reading.tables import Table


def lists_stations(table: Table) -> bool:
    """Whether the table says where stations are, and not what they measured."""
    stations = table.having("station") if table.having("latitude") else []
    few_repeats = bool(stations) and 20 * len(stations[0].cells.labels) > len(table.lines)
    return few_repeats and not table.having("value", "variable")


def read_places(table: Table) -> dict[str, Place]:
    """The coordinates in a table of stations, under each name that it gives them."""
    places = {row: place_in(table, row) for row in range(len(table.lines))}
    return {
        column.cells[row]: place
        for column in table.having("station")
        for row, place in places.items()
        if place
    }


def place_of(latitude: str | None, longitude: str | None) -> Place | None:
    try:
        north, east = (float(str(text).replace(",", ".")) for text in (latitude, longitude))
    except ValueError:
        return None
    real = abs(north) <= 90 and abs(east) <= 180 and (north, east) != (0, 0)  # 0, 0 is "unknown"
    return (north, east) if real else None


def place_in(table: Table, row: int) -> Place | None:
    north, east = table.having("latitude"), table.having("longitude")
    return place_of(north[0].cells[row], east[0].cells[row]) if north and east else None
