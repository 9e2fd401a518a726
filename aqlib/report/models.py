"""How the networks compare, and which inputs they lean on."""

from collections.abc import Iterator

import pandas as pd

from aqlib import plots
from aqlib.report.evidence import FIT, Evidence
from aqlib.report.page import Block, Chart, Table
from aqlib.results import COLLAPSED_BELOW, TARGET, collapsed, details
from aqlib.rows import SPLITS

SHAPE = ["topology", "activation", "output_activation"]


def models(evidence: Evidence) -> Iterator[Block]:
    yield _best_models(evidence)
    yield _splits(evidence)
    yield from _comparisons(evidence)
    yield _score_boxes(evidence)
    yield _networks(evidence)
    yield _learning_curves(evidence)


def first_targets(evidence: Evidence) -> pd.DataFrame:
    """One winner for each pollutant, for the figures that show a single fit."""
    latest = evidence.winners.sort_values(["fold", "lead"], ascending=False, kind="stable")
    return pd.concat(rows.iloc[:1] for _, rows in evidence.by_pollutant(latest))


def scenario_winners(evidence: Evidence) -> pd.DataFrame:
    """The test rows of the validation-best fit for each target and scenario."""
    fits = evidence.ranked.query("split == 'test' and role == 'network'")
    fits = fits.drop_duplicates([*TARGET, "scenario"])[[*FIT, "split"]]
    return evidence.results.merge(fits)


def fit_title(fit: pd.Series) -> str:
    lead = f"{fit['lead']} h ahead" if pd.notna(fit["lead"]) else None
    names = [fit["pollutant"], fit["station"], lead, fit["network"], fit["scenario"]]
    return ", ".join(str(name) for name in names if pd.notna(name))


def _best_models(evidence: Evidence) -> Table:
    scores = ["mae", "mb", "rmse", "r", "ia"]
    own = evidence.winners[[*TARGET, "scenario", "network", *scores]]
    others = evidence.chosen.query("split == 'test' and model in @evidence.references")
    errors = others.set_index([*TARGET, "network"])[evidence.score].unstack().reset_index()
    table = own.merge(errors, on=TARGET, how="left")
    groups = dict.fromkeys(scores, "Test scores of the network")
    groups |= dict.fromkeys(evidence.references, f"Test {evidence.score.upper()}, µg/m³")
    return Table(
        "The best network for each target",
        table,
        "Chosen on validation, scored on the test rows. Bias is positive where the network "
        "predicts too much; R is the correlation and IA Willmott's index of agreement, 1 at best.",
        table.set_axis(pd.MultiIndex.from_tuples((groups.get(c, ""), c) for c in table), axis=1),
    )


def _splits(evidence: Evidence) -> Table:
    best = evidence.chosen[evidence.chosen["best"]]
    shape = [name for name in SHAPE if name in best]
    shape = shape[:1] + [name for name in shape[1:] if best[name].nunique() > 1]
    splits, scores = [*SPLITS, *["all"] * evidence.random], ["ia", "fb", "rmse", "r2"]
    rows = best.loc[best["split"].isin(splits), [*TARGET, *shape, "split", "n", *scores]]
    shown = evidence.winners[[*TARGET, *shape]].reset_index(drop=True)
    parts = {"": shown} | {
        split.capitalize(): shown[TARGET].merge(rows[rows["split"] == split], how="left")[scores]
        for split in splits
    }
    return Table(
        "Their scores on each split",
        rows,
        "Scores far better on train than on test mean overfitting or a harder test period. FB is "
        "the fractional bias, positive for too little."
        + " A topology counts the inputs, each layer's units and the outputs."
        * bool(shape),
        pd.concat(parts, axis=1),
    )


def _comparisons(evidence: Evidence) -> Iterator[Chart]:
    settings, contest = evidence.settings, evidence.contest
    named = contest["network"].isin([*settings["networks"], *settings["baselines"]])
    networks = contest["role"] == "network"
    about = f"validation {evidence.score.upper()} lies above that of the target's best network"
    if (named & networks).any():
        pairs = contest[named].dropna(subset="scenario").sort_values("role", kind="stable")
        yield Chart(
            "Scenario against network",
            {
                name: plots.error_heat_map(rows)
                for name, rows in evidence.by_pollutant(pairs)
                if rows["role"].eq("network").any()
            },
            f"The per cent by which each pair's {about}, as the median over targets. "
            "Darker is better; a baseline that beats every network is negative.",
        )
    searched = contest[~named & networks].astype({"scenario": _order(contest["scenario"])})
    yield Chart(
        "Error against the size of the hidden layer",
        {name: plots.error_against_size(rows) for name, rows in evidence.by_pollutant(searched)},
        f"The per cent by which the {about}: the mean over starts, then the median over targets. "
        "Where a line flattens, more units gain nothing.",
    )
    sizes = contest["hidden"].map("size {:.0f}".format)
    timed = contest.assign(network=contest["network"].where(named, sizes))
    timed = timed[networks | timed["scenario"].notna()]
    yield Chart(
        "Accuracy against training time",
        {"": plots.error_against_time(timed)} if timed["network"].nunique() > 1 else {},
        "Medians over all fits, on validation. Towards the lower left is both better and cheaper.",
    )


def _order(names: pd.Series) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(names.dropna().unique())


def _score_boxes(evidence: Evidence) -> Chart:
    fits = evidence.in_order(scenario_winners(evidence))
    labels = {"ia": "Index of agreement (0 to 1)", "si": "Success index (0 to 1)"}
    return Chart(
        "Spread of the test scores",
        {
            score.upper(): plots.score_boxes(fits, score, label)
            for score, label in labels.items()
            if fits.groupby("pollutant")[score].nunique().max() > 1
        },
        "Over the best network of every target and scenario. A box holds the middle half, the "
        "whiskers reach the extremes and the dot is the mean. SI is the share of periods rightly "
        "put above or below the limit; it is high for any model where exceedances are rare or "
        "constant.",
    )


def _networks(evidence: Evidence) -> Table:
    fits = evidence.results.query("split == 'validation' and role == 'network'")
    fits = fits.assign(collapsed=fits.index.isin(collapsed(fits).index))
    fits = fits.assign(network=fits["network"].map(lambda name: _family(evidence, name)))
    table = fits.groupby("network", sort=False).agg(
        fits=("key", "nunique"),
        wins=("best", "sum"),
        collapsed=("collapsed", "sum"),
        epochs=("epochs", "median"),
        seconds=("seconds", "median"),
    )
    entries = [evidence.settings["networks"].get(name, {}) for name in table.index]
    table.insert(0, "solver", [entry.get("solver", {}).get("name") for entry in entries])
    table.insert(1, "hidden layers", [_layers(entry) for entry in entries])
    stops = fits.drop_duplicates("key").groupby(["network", "stop_reason"]).size()
    stops = stops.unstack(fill_value=0).reindex(table.index).astype("Int64")
    table = table.assign(epochs=table["epochs"].round().astype("Int64"))
    return Table(
        "The networks, and why their training stopped",
        table.join(stops.add_prefix("stopped by ")).reset_index(),
        f"Epochs and time are medians. A collapsed fit has a validation R under {COLLAPSED_BELOW}. "
        "A fit that was stopped by epochs ran to their limit.",
    )


def _family(evidence: Evidence, network: str) -> str:
    """The members of a search are numbered after it."""
    entries = evidence.settings["networks"]
    starts = [name for name in entries if network.startswith(name)]
    return max(starts, key=len, default=network)


def _layers(entry: dict[str, object]) -> str | None:
    if "largest" in entry:
        return f"{entry['smallest']} to {entry['largest']}"
    hidden = entry.get("hidden")
    return "-".join(map(str, hidden)) if isinstance(hidden, list) else None


def _learning_curves(evidence: Evidence) -> Chart:
    panels = {}
    for _, fit in first_targets(evidence).drop_duplicates("key").iterrows():
        curves = details(evidence.sweep, "curves", [fit["key"]])
        if len(curves) > 1 and {"train_loss", "validation_loss"} <= {*curves}:
            pooled = len(evidence.cell(fit["key"]).design.targets) > 1
            panels[fit["network"] if pooled else fit_title(fit)] = plots.learning_curves(curves)
    return Chart(
        "Learning curves of the winners",
        panels,
        "Past the dashed line the network learns only what is peculiar to the training rows.",
    )
