"""Which sections a report has, and in what order."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from aqlib.panel import Panel
from aqlib.report import data
from aqlib.report.columns import listed
from aqlib.report.page import Block, Finding, Page
from aqlib.report.published import published
from aqlib.summary import SIMULATED, caveats, counted
from aqlib.sweep import Sweep

PAPER = "Beside the paper"


def write_report(sweep: Sweep, path: Path | str) -> None:
    """Write a sweep's report, as far as the sweep has got."""
    sweep_report(sweep).write(path)


def write_data_report(panel: Panel, path: Path | str, notes: Sequence[str] = ()) -> None:
    """Write the part of a report that needs no model. `notes` say how the files were read."""
    data_report(panel, notes).write(path)


def sweep_report(sweep: Sweep) -> Page:
    from aqlib.report import answer, errors, inputs, limits, models  # these import torch
    from aqlib.report.evidence import Evidence

    evidence = Evidence(sweep)
    sections: dict[str, Iterable[Block]] = {"The answer": answer.answer(evidence, None)}
    fitted = None
    if evidence.pollutants:
        weights = inputs.input_weights(evidence)
        fitted = {"scores": evidence.ranked, "importance": weights}
        sections = {
            "The answer": answer.answer(evidence, inputs.leading_inputs(weights)),
            "Errors": errors.errors(evidence),
            "Exceedances": limits.exceedances(evidence),
            "Networks": models.models(evidence),
            "Inputs": inputs.inputs(evidence, weights),
        }
    sections[PAPER] = published(evidence.panel, sweep.settings["study"]["name"], fitted)

    index, whole = sweep.index, data.Focus.of(evidence.panel)
    focus = data.Focus(
        [name for name in whole.stations if name in set(index["station"])] or whole.stations,
        [name for name in whole.pollutants if name in set(index["pollutant"])] or whole.pollutants,
        sweep.settings["design"]["months"],
    )
    filled = sweep.workspace.panel(evidence.cell(index["key"].iloc[-1]).panel)
    horizon = sweep.settings["design"]["horizon"]
    reach = f"up to {counted(horizon, 'hour')} ahead" if horizon else "from other stations"
    return Page.of(
        f"Air-quality {'forecasts' if horizon else 'estimates'}: {sweep.title}",
        f"{_subject(focus)}, {reach}.",
        caveats(sweep) + _partial(evidence.results),
        sections | _data_sections(evidence.panel, focus, filled),
    )


def data_report(panel: Panel, notes: Sequence[str] = ()) -> Page:
    focus = data.Focus.of(panel)
    return Page.of(
        "Measurements",
        f"{_subject(focus)}.",
        [SIMULATED] * panel.simulated,
        _data_sections(panel.measured(), focus, panel)
        | {"How they were read": [Finding("", note) for note in notes], PAPER: published(panel)},
    )


def _data_sections(panel: Panel, focus: data.Focus, filled: Panel) -> dict[str, Iterable[Block]]:
    return {
        "Data coverage": data.coverage(panel, focus, filled),
        "Levels": data.levels(panel, focus),
        "Relations": data.relations(panel, focus),
    }


def _subject(focus: data.Focus) -> str:
    return f"{listed(focus.pollutants) or 'Weather'} at {listed(focus.stations, 4)}"


def _partial(results: pd.DataFrame) -> list[str]:
    states = results.drop_duplicates("key")["state"].value_counts()
    verbs = {"failed": "failed", "pending": "did not run"}
    lacking = [f"{states[state]:,} {verb}" for state, verb in verbs.items() if state in states]
    line = (
        f"This sweep is partial: of its {states.sum():,} cells, baselines included, "
        f"{listed(lacking)}. The results cover only those that are done."
    )
    return [line] if lacking else []
