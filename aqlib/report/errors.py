"""Where the chosen models go wrong on the test rows, and whether they warn in time."""

from collections.abc import Iterator

import pandas as pd

from aqlib import plots
from aqlib.report.columns import ABOUT_LIMITS
from aqlib.report.evidence import FIT, MOST_PAIRS, NETWORK, Evidence, Fit
from aqlib.report.models import first_targets, scenario_winners
from aqlib.report.page import Block, Chart, Table
from aqlib.results import TARGET

FEW_SCENARIOS = 4
EPISODE = pd.Timedelta(days=3)
"""Shown on either side of a peak."""
DENSITY = "Darker cells hold more hours. Points under the dashed line were predicted too low."


def errors(evidence: Evidence) -> Iterator[Block]:
    pairs = evidence.trial.pairs
    own = pairs[pairs["model"] == NETWORK]
    yield _skill_by_lead(evidence)
    yield _scatter(evidence, own)
    yield from _scatter_by_scenario(evidence)
    yield Chart(
        "Conditional quantiles",
        {name: plots.conditional_quantiles(rows) for name, rows in evidence.by_pollutant(own)},
        "What was observed when the best network predicted each level. The median should follow "
        "the dashed line, and narrow bands mean that a prediction can be taken at its word.",
    )
    yield Chart(
        "Taylor diagrams",
        {name: plots.taylor_diagram(rows) for name, rows in evidence.by_pollutant(pairs)},
        "The nearer to the star, the better: pale arcs mark the centred RMSE in quarters of the "
        "observed standard deviation. A model inside the dotted arc varies less than the air does.",
    )
    yield _episodes(evidence)
    yield _intervals(evidence)


def _skill_by_lead(evidence: Evidence) -> Chart:
    leads = evidence.details("leads").dropna(subset="skill")
    leads = leads[leads["skill"].abs().gt(1e-6).groupby(leads["model"]).transform("any")]
    return Chart(
        "Skill by lead",
        {
            name: plots.skill_by_lead(rows)
            for name, rows in evidence.by_pollutant(leads)
            if rows["lead"].nunique() > 1
        },
        "The share of persistence's RMSE that each model removes, as the mean over stations. "
        "Under the dashed line, repeating the last measurement would be better.",
    )


def _scatter(evidence: Evidence, pairs: pd.DataFrame) -> Chart:
    groups = dict(evidence.by_pollutant(pairs))
    if len(groups) == 1 and pairs["lead"].nunique() > 1:
        ends = pairs["lead"].agg(["min", "max"])
        name = evidence.pollutants[0]
        groups = {f"{name}, {lead} h ahead": pairs[pairs["lead"] == lead] for lead in ends}
    panels = {title: plots.observed_against_predicted(rows) for title, rows in groups.items()}
    caption = f"The best networks' test values, at most {MOST_PAIRS:,} drawn at random. {DENSITY}"
    return Chart("Observed against predicted", panels, caption)


def _scatter_by_scenario(evidence: Evidence) -> Iterator[Chart]:
    """For estimates, whose scenarios are few."""
    if evidence.settings["design"]["horizon"]:
        return
    winners = scenario_winners(evidence).merge(first_targets(evidence)[TARGET])
    for pollutant, fits in evidence.by_pollutant(winners):
        if 1 < len(fits) <= FEW_SCENARIOS:
            series = {fit["scenario"]: evidence.series(fit) for fit in fits.to_dict("records")}
            yield Chart(
                f"{pollutant} at {fits['station'].iloc[0]}, by scenario",
                {name: plots.observed_against_predicted(rows) for name, rows in series.items()},
                f"The test rows of each scenario's best network. {DENSITY}",
            )


def _episodes(evidence: Evidence) -> Chart:
    panels, limits = {}, evidence.settings["standard"]["limits"]
    longest = evidence.winners.sort_values("lead", ascending=False, kind="stable")
    longest = longest.drop_duplicates(["station", "pollutant", "fold"])
    for pollutant, rows in () if evidence.random else evidence.by_pollutant(longest):
        limit = next((x["value"] for x in limits if x["pollutant"] == pollutant), None)
        fits = rows[FIT].to_dict("records")
        peaks = _daily_means(evidence, fits)
        for _ in range(3 if len(evidence.pollutants) <= 2 else 1):
            if peaks.empty:
                break
            place, day = peaks.idxmax()
            fit = fits[place]
            hours = evidence.series(fit)
            near = (hours["valid_time"] - day - pd.Timedelta(hours=12)).abs() <= EPISODE
            title = f"{pollutant}, {fit['station']}, {day.day} {day:%b %Y}"
            panels[title] = plots.forecast_series(hours[near], limit)
            peaks = peaks[abs(peaks.index.get_level_values(1) - day) > 2 * EPISODE]
    window = evidence.settings["design"]
    if window["per_lead"]:
        issued = f"Predictions are {longest['lead'].max()} h ahead. "
    else:
        issued = f"A new forecast starts every {min(window['horizon'], 24)} h, from midnight. "
    issued += "A prediction that only trails the measurements gave no warning. "
    return Chart(
        "The worst episodes of the test period",
        panels,
        f"The days with the highest measured means. {issued * bool(window['horizon'])}"
        + ABOUT_LIMITS,
    )


def _daily_means(evidence: Evidence, fits: list[Fit]) -> pd.Series:
    """By the fit's place and the day, on test days with 18 hours measured."""
    means = {}
    for place, fit in enumerate(fits):
        hours = evidence.sweep.workspace.rows(evidence.cell(fit["key"]).rows)["test"]
        span = slice(hours[0] + 24, hours[-1] + 1)
        measured = evidence.panel.series(fit["station"], fit["pollutant"])
        days = pd.Series(measured, evidence.panel.times).iloc[span].resample("D")
        issued = days.mean().index.isin(evidence.panel.times[hours].normalize())
        means[place] = days.mean()[(days.count() >= 18) & issued]
    return pd.concat(means)


def _intervals(evidence: Evidence) -> Table:
    scores = ["coverage", "width", "pinball"]
    fits = evidence.winners.reindex(columns=["pollutant", "n", *scores]).dropna()
    totals = fits[scores].mul(fits["n"], axis=0).groupby(fits["pollutant"], sort=False).sum()
    means = totals.div(fits.groupby("pollutant")["n"].sum(), axis=0).astype(float)
    return Table(
        "The 90% intervals on the test rows",
        means.loc[totals.index].reset_index(),
        "Coverage should be near 90%. At equal coverage, a narrower interval and a lower pinball "
        "loss are better.",
    )
