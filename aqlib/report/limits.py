"""Whether the chosen models warn of exceedances, and meet FAIRMODE's objective."""

from collections.abc import Iterator

import pandas as pd

from aqlib import plots
from aqlib.exceedance import rates
from aqlib.forecasting import Forecast, backtest, fairmode, outcomes
from aqlib.report.columns import PERIODS
from aqlib.report.evidence import NETWORK, Evidence
from aqlib.report.page import Block, Chart, Table

COUNTS = ["tp", "fn", "fp", "tn"]
FEWEST_EVENTS = 10


def exceedances(evidence: Evidence) -> Iterator[Block]:
    if "tp" in (rows := evidence.details("exceedances")):
        yield _contingency(evidence, rows.dropna(subset=COUNTS))
    folds = evidence.settings["protocol"]["folds"]
    ready = evidence.winners["fold"].fillna(folds).eq(folds).any()  # only the last is exported
    if (
        ready
        and evidence.settings["design"]["horizon"] >= 24
        and (issued := backtest(evidence.sweep))
    ):
        basis = "The best networks' forecasts from 23:00 on each test day"
        basis += " of the last fold" * (folds > 1)
        yield _reliability(evidence, issued, basis)
        yield from _fairmode(evidence, issued, basis)


def _contingency(evidence: Evidence, rows: pd.DataFrame) -> Table:
    rows = evidence.in_order(rows[rows["model"].isin([NETWORK, *evidence.references])])
    rows = rows.astype(dict.fromkeys(COUNTS, int)).assign(period=rows["period"].map(PERIODS))
    groups = rows.groupby(["pollutant", "level", "limit", "period", "model"])
    table = groups[COUNTS].sum().reset_index()
    table = table.join(pd.DataFrame([rates(**row) for row in table[COUNTS].to_dict("records")]))
    if "brier_skill" in rows:
        table["brier_skill"] = groups["brier_skill"].median().to_numpy()
    daily = " A day is judged once, from the forecast of 23:00 the evening before."
    brier = " Brier skill, the median over stations, is above 0 where probabilities help."
    return Table(
        f"Exceedances of {evidence.settings['standard']['name']} on the test rows",
        table,
        "Counts over all targets. TPR is the share of exceedances that were predicted, FPR that "
        "of calm periods with an alarm, FAR that of alarms which were false, and SI that of all "
        "periods which were called rightly. Read the counts first: a rate from a few events is "
        "unsure."
        + daily * (evidence.settings["design"]["horizon"] >= 24)
        + brier * ("brier_skill" in table),
        marked=(table["model"] == NETWORK).tolist(),
    )


def _reliability(evidence: Evidence, issued: Forecast, basis: str) -> Chart:
    """For each pollutant's first limit."""
    panels = {}
    judged = outcomes(issued.limits, evidence.panel).dropna(subset="probability")
    for pollutant, rows in evidence.by_pollutant(judged):
        period, level = rows.iloc[0][["period", "level"]]
        rows = rows[(rows["period"] == period) & (rows["level"] == level)]
        if (events := rows["exceeded"].sum()) >= FEWEST_EVENTS:
            title = f"{pollutant} above {level:g} µg/m³, {events:,} of {len(rows):,}"
            panels[title] = plots.reliability_diagram(rows)
    return Chart(
        "Reliability of the exceedance probabilities",
        panels,
        f"{basis}. On the dashed line, a forecast of 70% comes true 70% of the time. Larger dots "
        "hold more forecasts; the small ones wander by chance.",
    )


def _fairmode(evidence: Evidence, issued: Forecast, basis: str) -> Iterator[Block]:
    table = evidence.in_order(fairmode(issued.hours, evidence.panel))
    if table.empty:
        return
    yield Chart(
        "FAIRMODE's forecast indicator for the next day",
        {"": plots.quality_indicators(table[table["day"] == table["day"].min()])},
        f"{basis}; a dot for each station. MQI divides the forecast's error by that of "
        "persistence plus the uncertainty of measurement, and passes at 1 or below.",
    )
    shown = table.groupby(["pollutant", "day"]).agg(
        stations=("mqi", "size"),
        stations_passing=("passed", "mean"),
        mqi=("mqi", "median"),
        **{name: (name, "first") for name in ("period", "ur", "rv", "alpha")},
    )
    yield Table(
        "FAIRMODE's objective and its parameters",
        table,
        "Day 0 is the day after the issue, and MQI the median over stations. The objective is met "
        "where 90% of the stations pass. Ur, RV and α set the uncertainty of measurement.",
        shown.assign(period=shown["period"].map(PERIODS)).reset_index(),
    )
