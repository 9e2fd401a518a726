"""Which inputs mattered."""

from collections.abc import Iterator

import pandas as pd

from aqlib import plots
from aqlib.importance import importance
from aqlib.plots.style import in_words
from aqlib.report.columns import listed
from aqlib.report.evidence import FIT, Evidence
from aqlib.report.models import first_targets, fit_title, scenario_winners
from aqlib.report.page import Block, Chart, Finding, Table
from aqlib.results import TARGET
from aqlib.rows import SPLITS


def inputs(evidence: Evidence, weights: pd.DataFrame) -> Iterator[Block]:
    yield _scenarios(evidence)
    yield _against_linear(evidence)
    notes = {
        "permutation": "How much the validation MAE rises when one input is moved in time. "
        "Inputs that move together, as temperature and dew point do, are hard to tell apart.",
        "garson": "Each input's share of the network's weights, by Garson's method. It reads the "
        "weights and not the predictions, and so tends to make inputs look alike.",
    }
    for method, note in notes.items():
        fits = weights.dropna(subset=method).groupby("key", sort=False)
        panels = {fit_title(rows.iloc[0]): plots.input_importance(rows, method) for _, rows in fits}
        yield Chart(f"{method.capitalize()} importance", panels, note)
    own = weights.assign(input=_input_names(weights)).groupby(["input", "pollutant"], sort=False)
    shown = own[list(notes)].first().unstack(sort=False)
    yield Table(
        "Importance of each input",
        weights[[*TARGET, "scenario", "network", "input", *notes]],
        "The values behind the figures above.",
        shown.rename(
            columns={"permutation": "Rise in MAE, µg/m³", "garson": "Garson, %"}
        ).reset_index(col_level=1),
    )
    yield _bounds(evidence)


def input_weights(evidence: Evidence) -> pd.DataFrame:
    """For each pollutant's first target, the importances of the best fit on the most inputs."""
    fits = scenario_winners(evidence).merge(first_targets(evidence)[TARGET])
    counts = fits["key"].map(lambda key: len(evidence.cell(key).design.inputs))
    widest = fits.loc[counts[counts > 1].groupby(fits["pollutant"]).idxmax()]
    return importance(evidence.sweep, widest["key"].tolist())


def leading_inputs(weights: pd.DataFrame) -> Finding | None:
    rises = weights["permutation"].clip(lower=0)
    shares = rises / rises.groupby(weights["key"]).transform("sum")
    totals = shares.groupby(_input_names(weights)).sum()
    names = listed(map(in_words, totals[totals > 0].sort_values(ascending=False).index[:3]))
    leads = "".join(f", {lead} h ahead" for lead in weights["lead"].dropna()[:1])
    detail = f"At {listed(weights['station'].unique())}{leads}: most of all {names}."
    return Finding("Which inputs mattered?", detail) if names else None


def _input_names(weights: pd.DataFrame) -> pd.Series:
    return weights["input"].mask(weights["input"] == weights["pollutant"], "the pollutant's past")


def _scenarios(evidence: Evidence) -> Table:
    scenarios = evidence.settings["study"]["scenarios"]
    fits = evidence.contest.query("role == 'network'").dropna(subset="scenario")
    best = fits.groupby([*TARGET, "scenario"], dropna=False, sort=False)["excess"].min()
    groups = best.groupby("scenario", sort=False)
    table = pd.DataFrame(
        {
            "inputs": {
                name: ", ".join(scenarios[name]).replace("_", " ") for name in groups.groups
            },
            "wins": groups.agg(lambda excess: (excess == 0).sum()).astype(int),
            "error above the best, %": 100 * groups.median(),
        }
    )
    return Table(
        "Scenarios",
        table.rename_axis("scenario").reset_index().iloc[: len(table) * (len(table) > 1)],
        "How often each set of inputs gave a target's best network, and by how much its own best "
        f"network trailed in validation {evidence.score.upper()}, as the median over targets.",
    )


def _against_linear(evidence: Evidence) -> Table:
    scores, keys = ["mae", "mae_sd", "r2"], ["pollutant", "scenario"]
    networks = scenario_winners(evidence).dropna(subset="scenario")
    counts = evidence.results.merge(networks[FIT]).groupby([*keys, "split"])["n"].sum().unstack()
    linear = evidence.results.query("split == 'test' and role == 'baseline'")
    linear = linear.merge(networks[[*TARGET, "scenario"]])
    fits = {"Best network": networks} | dict(list(linear.groupby("network", sort=False)))
    parts = {n.capitalize(): r.groupby(keys, sort=False)[scores].mean() for n, r in fits.items()}
    if "topology" in networks and not networks.duplicated(keys).any():
        parts["Best network"].insert(0, "topology", networks.set_index(keys)["topology"])
    parts["Values"] = counts.reindex(columns=list(SPLITS))
    shown = pd.concat(parts, axis=1).reset_index(col_level=1)
    return Table(
        "The best network against regression on the same inputs",
        shown.set_axis([" ".join(names).strip().lower() for names in shown], axis=1),
        "Test scores for each scenario, averaged over the targets, and the values in each split. "
        "The gap between the two is what non-linearity is worth.",
        shown,
    )


def _bounds(evidence: Evidence) -> Table:
    fits = pd.concat([evidence.winners, evidence.bounds.query("split == 'test'")])
    fits = fits.merge(evidence.bounds[TARGET].drop_duplicates())
    fits["weather"] = fits["best"].map({True: "as known at issue", False: "observed: upper bound"})
    return Table(
        "Upper bound: the same network, given the weather that came",
        fits.groupby(["pollutant", "weather"], sort=False)[["mae", "rmse"]].mean().reset_index(),
        "Test scores, averaged over stations. No real forecast knows the coming weather exactly, "
        "so these scores are an upper bound on what a weather forecast can add.",
    )
