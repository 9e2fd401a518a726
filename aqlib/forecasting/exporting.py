"""From a sweep to one model: the fits that won on validation, calibrated on validation."""

from itertools import product
from typing import TYPE_CHECKING, get_args

import numpy as np
import pandas as pd

from aqlib.design import Series
from aqlib.errors import InputError
from aqlib.forecasting.exported import ExportedModel, Manifest, Member
from aqlib.forecasting.issuing import Forecast, periods_of, tables
from aqlib.models.base import predict
from aqlib.panel import Panel
from aqlib.results import results
from aqlib.schema import Array, Weights
from aqlib.scores import MISS
from aqlib.standards import Averaging, Period, Standard
from aqlib.sweep import Sweep
from aqlib.variables import POLLUTANTS
from aqlib.workspace import Workspace

if TYPE_CHECKING:
    from aqlib.cells import Cell

Winners = list[tuple["Cell", tuple[Series, ...]]]
_PLACES = ("path", "url", "checksum", "simulated_days", "observed", "ignore", "stations")


def export(sweep: Sweep, *, observed_weather: bool = False) -> ExportedModel:
    """For each target, the best network of the last fold. Save it with `.save(folder)`.

    `observed_weather` takes the network that was trained on the weather that came instead.
    """
    winners, caveats = _winners(sweep, observed_weather)
    return _assemble(sweep, winners, caveats, set(product(POLLUTANTS, get_args(Period))))


def backtest(sweep: Sweep, split: str = "test") -> Forecast | None:
    """What the exported model issues at 23:00 on each day of a split; None without such days."""
    if not sweep.settings["design"]["horizon"] or sweep.settings["protocol"]["split"] != "time":
        return None
    winners, caveats = _winners(sweep, False)
    panel, hours = _panel(sweep.workspace, winners), _hours(sweep.workspace, winners, split)
    if not len(hours := hours[panel.clock[1][hours] == 23]):
        return None
    standard = Standard.checked(sweep.settings["standard"])
    model = _assemble(sweep, winners, caveats, {(x.pollutant, x.period) for x in standard.limits})
    issued = tables(model, panel, hours, standard)
    return Forecast(*issued, tuple(caveats), sweep.workspace.panel(sweep.data))


def _winners(sweep: Sweep, observed_weather: bool) -> tuple[Winners, list[str]]:
    """The winning cells with the targets that each won, and what users must know of them."""
    table = results(sweep)
    table = table[table["fold"].fillna(0) == table["fold"].fillna(0).max()]
    unfinished = table[(table["state"] != "done") & (table["role"] == "network")]
    table = table[table["split"] == "validation"]
    table = table[table["role"] == "bound" if observed_weather else table["best"]]
    if table.empty:
        kind = "network trained with weather.observed=true" if observed_weather else "network"
        raise InputError(f"The sweep {sweep.name!r} has no finished {kind}; see `aq status`.")
    won = table.groupby("key")[["station", "pollutant"]]
    winners = [
        (cell, tuple(Series(*pair) for pair in won.get_group(cell.key).to_numpy()))
        for cell in sweep.cells(table["key"])
    ]
    caveats = {
        "Trained on simulated data: the numbers describe no real place.": sweep.simulated,
        f"Chosen while {len(unfinished)} of the sweep's networks were unfinished.": len(unfinished),
        "Chosen and calibrated on a random split, which flatters: on unseen time, errors are "
        "larger and the intervals too narrow.": sweep.settings["protocol"]["split"] != "time",
        "Trained on observed weather: its scores are an upper bound, and with a real weather "
        "forecast its intervals are too narrow.": observed_weather,
    }
    return winners, [text for text, applies in caveats.items() if applies]


def _assemble(
    sweep: Sweep, winners: Winners, caveats: list[str], periods: set[tuple[str, Period]]
) -> ExportedModel:
    """`periods` are the pollutants and averaging periods that it will give probabilities for."""
    workspace, settings = sweep.workspace, sweep.settings
    data, panel = workspace.panel(sweep.data), _panel(workspace, winners)
    weights = {f"filler/{k}": v for k, v in workspace.filler(winners[0][0].panel).items()}
    for number, (cell, _) in enumerate(winners):
        own = workspace.weights(cell.key)
        weights |= {f"{number}/{name}": array for name, array in own.items()}
        if (errors := _errors(cell, own, panel, workspace)) is not None:
            weights[f"{number} errors"] = errors
    hours = _hours(workspace, winners, "validation")
    reading, weather_reading = (
        {key: value for key, value in settings[group].items() if key not in _PLACES}
        for group in ("data", "weather")
    )
    if len(data.stations) == 1:  # else a file's own name would become that of a new station
        reading["station"] = data.stations[0]
    manifest = Manifest(
        sweep=sweep.name,
        study=settings["study"]["name"],
        caveats=caveats,
        simulated=sweep.simulated,
        learned_until=data.times[hours[-1]] + pd.Timedelta(hours=settings["design"]["horizon"]),
        zone=data.times.tz and str(data.times.tz),
        months=settings["design"]["months"],
        needs_every_input=settings["design"]["complete"],
        stations=data.stations,
        variables=data.variables,
        coordinates=data.coordinates,
        reading=reading,
        weather_reading=weather_reading,
        filler=settings["gaps"] | {"causal": settings["protocol"]["split"] == "time"},
        standard=settings["standard"],
        members=[
            Member(
                network=cell.axes.network,
                settings=cell.model.model_dump(mode="json"),
                design=cell.design,
                serves=serves,
            )
            for cell, serves in winners
        ],
    )
    model = ExportedModel(manifest, weights)
    if model.is_estimate:
        return model
    predicted, laws = model.predict(panel, hours), Weights()
    for (place, target), period in product(enumerate(model.targets), get_args(Period)):
        if (target.variable, period) in periods:
            held_out = periods_of(model, place, predicted, panel, hours, Averaging(period=period))
            laws[f"{place} {period} calibration"] = held_out.calibration()
    return ExportedModel(manifest, weights | laws)


def _errors(cell: "Cell", weights: Weights, panel: Panel, workspace: Workspace) -> Array | None:
    """[2, target, lead]: the ends of a 90% interval, between square roots, if the fit has none."""
    design, hours = cell.design, workspace.rows(cell.rows)["validation"]
    if predict(cell.model, weights, panel, design, hours[:1]).lower is not None:
        return None
    predicted = predict(cell.model, weights, panel, design, hours).mean
    errors = np.sqrt(design.observed(panel, hours).clip(0)) - np.sqrt(predicted)
    low, high = np.nanquantile(errors, [MISS / 2, 1 - MISS / 2], axis=-1)
    return np.stack([low.clip(max=0), high.clip(0)])


def _panel(workspace: Workspace, winners: Winners) -> Panel:
    """Fits of one fold share their filled panel, but some may have an outlook joined to it."""
    panels = map(workspace.panel, {cell.panel for cell, _ in winners})
    return max(panels, key=lambda panel: len(panel.stations))


def _hours(workspace: Workspace, winners: Winners, split: str) -> Array:
    return np.unique(np.concatenate([workspace.rows(cell.rows)[split] for cell, _ in winners]))
