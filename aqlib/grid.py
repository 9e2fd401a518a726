"""Resolve a study's axes against the data: its targets, scenarios and networks."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from aqlib.design import Series
from aqlib.errors import InputError
from aqlib.panel import Panel
from aqlib.settings import Settings
from aqlib.variables import POLLUTANTS, WEATHER


def choose(settings: Settings, axis: str, known: Collection[str]) -> list[str]:
    """The values of `grid.<axis>`, or else of the study's default, in the order of `known`."""
    asked: Sequence[str] | None = getattr(settings.grid, axis)
    if asked is None:
        preferred = getattr(settings.study.defaults, axis) or ()
        return [name for name in known if name in preferred] or list(known)
    return check_names(axis, asked, known)


def check_names(axis: str, asked: Sequence[str], known: Collection[str]) -> list[str]:
    if tuple(asked) == ("all",):
        return list(known)
    for name in asked:
        if name not in known:
            close = get_close_matches(name, known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"choose from {_some(known)}."
            raise InputError(f"grid.{axis}: there is no {name!r}; {hint}")
    return [name for name in known if name in asked]


def targets(settings: Settings, panel: Panel) -> list[Series]:
    """Each chosen station with each chosen pollutant that it measures."""
    monitors = [s for s in panel.stations if any(panel.has(s, p) for p in POLLUTANTS)]
    measured = [p for p in POLLUTANTS if any(panel.has(s, p) for s in monitors)]
    found = [
        Series(station, pollutant)
        for station in choose(settings, "stations", monitors)
        for pollutant in choose(settings, "pollutants", measured)
        if panel.has(station, pollutant)
    ]
    if not found:
        raise InputError("None of the chosen stations measures a chosen pollutant.")
    return found


def scenario_inputs(terms: Sequence[str], target: Series, panel: Panel) -> tuple[Series, ...]:
    """The series that a scenario names for one target, whether the panel has them or not."""
    station, pollutant, _ = target
    others = [s for s in panel.stations if s != station and panel.has(s, pollutant)]
    groups = {
        "pollutant": [target],
        "neighbours": [Series(name, pollutant) for name in others or ["another station"]],
        "weather": [Series(station, name) for name in WEATHER if panel.has(station, name)],
    }
    return tuple(
        series
        for term in terms
        for series in groups.get(
            term, [Series(station, term.removeprefix("daily "), term.startswith("daily "))]
        )
    )


def scenarios(settings: Settings, target: Series, panel: Panel) -> dict[str, tuple[Series, ...]]:
    """The inputs of every scenario that the data allows, which must include the chosen ones."""
    inputs = {
        name: scenario_inputs(terms, target, panel)
        for name, terms in settings.study.scenarios.items()
    }
    lacking = {
        name: [f"{v} at {s}" for s, v, _ in series if not panel.has(s, v)]
        for name, series in inputs.items()
    }
    allowed = {name: inputs[name] for name in inputs if not lacking[name]}
    for name in choose(settings, "scenarios", inputs):
        if lacking[name]:
            fix = f"; to run without, set grid.scenarios=[{','.join(allowed)}]" if allowed else ""
            raise InputError(f"Scenario {name} needs {_some(lacking[name])}, not in the data{fix}.")
    return allowed


def _some(names: Collection[str], most: int = 15) -> str:
    return ", ".join(list(names)[:most]) + (", ..." if len(names) > most else "")
