"""Turn settings and data into cells, and store the intermediates that they share."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from aqlib import grid
from aqlib.cells import ALGORITHM, Axes, Cell, Role
from aqlib.design import Design, Series, gather
from aqlib.errors import InputError
from aqlib.models.kinds import AnyModel
from aqlib.models.search import Search
from aqlib.outlook import UPPER_BOUND, is_outlook, with_forecasts, with_observed
from aqlib.panel import Panel
from aqlib.rows import SPLITS, Cuts, Rows, any_value, split_at_random, split_in_time, usable_hours
from aqlib.schema import content_key
from aqlib.settings import Settings
from aqlib.variables import POLLUTANTS
from aqlib.workspace import Workspace

FEWEST_ROWS = {"train": 48, "validation": 12, "test": 12}
MOST_CELLS = 500_000

Shared = dict[str, Any]
"""The fields that a target's cells have in common, so that all meet the same rows."""


@dataclass
class Plan:
    settings: Settings
    data: str
    """The key of the panel as it was read."""
    cells: list[Cell] = field(default_factory=list)
    """Cells that share a design are neighbours, so that a worker prepares it once."""
    notes: list[str] = field(default_factory=list)
    """Targets that were left out, and why."""


class TooFewRowsError(InputError):
    pass


def plan_sweep(settings: Settings, panel: Panel, workspace: Workspace) -> Plan:
    """Every fault of the settings or the data is raised here, before any training."""
    plan = Plan(settings, panel.key)
    planner = _Planner(settings, panel, workspace)
    for fold in range(1, settings.protocol.folds + 1):
        planned = []
        for target in planner.inputs:
            try:
                plan.cells += list(planner.cells_of(target, fold))
                planned.append(target)
            except TooFewRowsError as error:
                if settings.grid.stations not in (None, ("all",)):
                    raise
                plan.notes.append(str(error))
            if len(plan.cells) > MOST_CELLS:
                raise InputError(f"A sweep has at most {MOST_CELLS:,} cells; narrow the grid.")
        if not planned:
            raise InputError(plan.notes[-1])
        plan.cells[:0] = planner.pooled_cells(planned, fold)  # the longest fits go first
    workspace.save_panel(panel.key, panel)
    return plan


class _Planner:
    def __init__(self, settings: Settings, panel: Panel, workspace: Workspace) -> None:
        self.settings, self.panel, self.workspace = settings, panel, workspace
        self.inputs = {
            target: grid.scenarios(settings, target, panel)
            for target in grid.targets(settings, panel)
        }
        self.scenarios = grid.choose(settings, "scenarios", settings.study.scenarios)
        offered = {
            f"{name}{number or ''}": (entry, number)
            for name, entry in settings.networks.items()
            for number in (entry.numbers() if isinstance(entry, Search) else [0])
        }
        self.networks = {name: offered[name] for name in grid.choose(settings, "networks", offered)}
        window = settings.design
        self.leads = tuple(range(1, window.horizon + 1)) or (0,)
        single = grid.choose(settings, "leads", [str(h) for h in self.leads if window.per_lead])
        self.single_leads: Sequence[int | None] = [int(lead) for lead in single] or [None]
        self.season = np.isin(panel.times.month, window.months or range(1, 13))
        pollution = panel.values[..., np.isin(panel.variables, POLLUTANTS)]
        self.reported = any_value(pollution.reshape(len(pollution), -1).T)
        self.filled: dict[str, Panel] = {}

    def cells_of(self, target: Series, fold: int) -> Iterator[Cell]:
        """The baselines and the networks that are fitted to one target alone."""
        allowed, study = self.inputs[target], self.settings.study
        every_input = tuple(dict.fromkeys(s for inputs in allowed.values() for s in inputs))
        starts: Sequence[int | None] = range(1, study.starts + 1) if study.starts > 1 else [None]
        for lead in self.single_leads:
            shared = self._shared(self._design([target], every_input, lead), fold)
            place = self._place(fold, station=target.station, pollutant=target.variable, lead=lead)
            for name, model in self.settings.baselines.items():
                if not model.uses_scenario:
                    design = self._design([target], (), lead)
                    yield self._cell(Axes(**place, network=name), model, design, shared, "baseline")
            for scenario in self.scenarios:
                design = self._design([target], allowed[scenario], lead)
                for name, model in self.settings.baselines.items():
                    if model.uses_scenario:
                        axes = Axes(**place, scenario=scenario, network=name)
                        yield self._cell(axes, model, design, shared, "baseline")
                for (name, (entry, number)), start in product(self.networks.items(), starts):
                    axes = Axes(**place, scenario=scenario, network=name, start=start)
                    if isinstance(entry, Search):
                        drawn = entry.member(number, axes.seed(self.settings.seed))
                        yield self._cell(axes, drawn, design, shared)
                    elif not entry.pooled:
                        yield self._cell(axes, entry, design, shared)

    def pooled_cells(self, targets: Sequence[Series], fold: int) -> Iterator[Cell]:
        """One cell for each network that serves all `targets` at once."""
        weather, horizon = self.settings.weather, self.settings.design.horizon
        for name, (entry, _) in self.networks.items():
            if isinstance(entry, Search) or not entry.pooled:
                continue
            design = self._design(targets, _every_series(self.panel), None)
            shared, place = self._shared(design, fold), self._place(fold)
            filled = self.filled.get(shared["panel"], self.panel)
            given = design, shared
            if weather.path:
                forecasts = weather.read()
                for warning in forecasts.attrs["warnings"]:
                    logging.getLogger("aqlib").warning(warning)
                given = self._given(with_forecasts(filled, forecasts, horizon), design, shared)
            yield self._cell(Axes(**place, network=name), entry, *given)
            if weather.observed:
                given = self._given(with_observed(filled, horizon), design, shared)
                yield self._cell(Axes(**place, network=name + UPPER_BOUND), entry, *given, "bound")

    def _given(self, panel: Panel, design: Design, shared: Shared) -> tuple[Design, Shared]:
        """The same design and rows on a panel that has gained an outlook."""
        training = panel.hours(*shared["cuts"][:2]) if shared["cuts"] else panel
        outlook = [series for series in _every_series(training) if is_outlook(series.station)]
        if not outlook:
            raise InputError("No weather forecast in weather.path is for the training period.")
        self.workspace.save_filler(panel.key, self.workspace.filler(shared["panel"]))
        self.workspace.save_panel(panel.key, panel)
        wider = design.model_copy(update={"inputs": (*design.inputs, *outlook)})
        return wider, shared | {"panel": panel.key}

    def _place(self, fold: int, **axes: object) -> dict[str, Any]:
        return axes | {"fold": fold if self.settings.protocol.folds > 1 else None}

    def _design(
        self, targets: Sequence[Series], inputs: Sequence[Series], lead: int | None
    ) -> Design:
        return Design(
            targets=tuple(targets),
            inputs=tuple(inputs),
            leads=self.leads if lead is None else (lead,),
            history=self.settings.design.history,
            ahead=self.settings.design.ahead,
        )

    def _cell(
        self, axes: Axes, model: AnyModel, design: Design, shared: Shared, role: Role = "network"
    ) -> Cell:
        seed = axes.seed(self.settings.seed)
        return Cell(axes=axes, role=role, design=design, model=model, seed=seed, **shared)

    def _shared(self, design: Design, fold: int) -> Shared:
        protocol = self.settings.protocol
        cuts = self._cuts(design, fold)
        in_time = protocol.split == "time"
        key, panel = self._fill(cuts if in_time else None)
        required = design.inputs if self.settings.design.complete else ()
        hours = usable_hours(panel, design, protocol, self.season, required)
        if in_time:
            rows = split_in_time(hours, design, cuts)
        else:
            seed = [self.settings.seed, fold]
            rows = split_at_random(hours, cuts, protocol.held_out, seed)
        _check_enough(rows, design)
        self.workspace.save_rows(rows)
        pollutants = {target.variable for target in design.targets}
        return {
            "panel": key,
            "rows": rows.key,
            "cuts": cuts if in_time else None,
            "measured_only": protocol.measured_only,
            "limits": [x for x in self.settings.standard.limits if x.pollutant in pollutants],
        }

    def _cuts(self, design: Design, fold: int) -> Cuts:
        """Over the network's record or, for an estimate, over the target's own campaign."""
        reported = self.reported
        if design.is_estimate:
            reported = any_value(gather(self.panel, design.targets))
        span = np.logical_or.accumulate(reported) & np.logical_or.accumulate(reported[::-1])[::-1]
        return self.settings.protocol.cuts(self.panel.times, span & self.season, fold)

    def _fill(self, cuts: Cuts | None) -> tuple[str, Panel]:
        """With `cuts`, the filler learns from the training period and never looks ahead."""
        if self.settings.gaps.method == "none":
            return self.panel.key, self.panel
        filler = self.settings.gaps.model_copy(update={"causal": cuts is not None})
        learning = (cuts.start, cuts.validation) if cuts else (None, None)
        key = content_key(self.panel.key, filler, learning, ALGORITHM)
        if key not in self.filled:
            if not self.workspace.has_panel(key):
                weights = filler.fit(self.panel.hours(*learning))
                self.workspace.save_filler(key, weights)
                self.workspace.save_panel(key, filler.fill(weights, self.panel))
            self.filled[key] = self.workspace.panel(key)
        return key, self.filled[key]


def _every_series(panel: Panel) -> list[Series]:
    return [Series(*pair) for pair in product(panel.stations, panel.variables) if panel.has(*pair)]


def _check_enough(rows: Rows, design: Design) -> None:
    for split in SPLITS:
        if (count := len(rows[split])) < FEWEST_ROWS[split]:
            station, pollutant, _ = design.targets[0]
            raise TooFewRowsError(
                f"The record of {pollutant} at {station} is too short: {count} usable {split} "
                f"rows, where {FEWEST_ROWS[split]} are needed (a row spans "
                f"{design.history + max(design.leads)} h)."
            )
