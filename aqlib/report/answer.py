"""The opening: which model to use, whether it beats doing nothing, and how that was tested."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from aqlib import plots
from aqlib.report.columns import listed, number, period
from aqlib.report.evidence import NETWORK, POWERS, Evidence
from aqlib.report.page import Block, Chart, Facts, Finding, Table
from aqlib.report.skill import CONFIDENCE, FEWEST_DAYS, bootstrap_skill
from aqlib.results import TARGET
from aqlib.rows import SPLITS
from aqlib.summary import counted

INTERVAL = f"{CONFIDENCE:.0%} interval"


def headline(evidence: Evidence) -> pd.DataFrame:
    """Test scores over all stations, leads and folds: a row per pollutant, model and reference.

    The models are the best network and, where validation prefers one, the recommended baseline.
    """
    rows = []
    for pollutant, days in evidence.by_pollutant(evidence.trial.days):
        recommended = _recommended(evidence, pollutant)
        for model in dict.fromkeys([recommended, NETWORK]):
            own = days[days["model"] == model]
            about = {"pollutant": pollutant, "model": model, "recommended": model == recommended}
            about |= {"n": int(own["n"].sum())}
            about |= {s: (own[s].sum() / own["n"].sum()) ** (1 / p) for s, p in POWERS.items()}
            skills = _skills(days, model, evidence.score)
            rows += [about | skill for skill in skills or [{}]]
    scores = ["n", *POWERS, "reference", "skill", "lower", "upper"]
    return pd.DataFrame(rows, columns=["pollutant", "model", "recommended", *scores])


def answer(evidence: Evidence, inputs: Finding | None) -> Iterator[Block]:
    if evidence.pollutants:
        table = headline(evidence)
        yield _recommendation(evidence, table)
        yield from _verdicts(evidence, table)
        yield from filter(None, [inputs])
        yield _headline_table(evidence, table)
        networks = table[table["model"] == NETWORK].dropna(subset="skill")
        yield Chart(
            "The best network against the baselines",
            {
                f"against {reference}": plots.skill_intervals(rows)
                for reference, rows in networks.groupby("reference", sort=False)
                if reference in evidence.references
            },
            f"Right of the dashed line the network has the lower test {evidence.score.upper()}. "
            f"A bar is the {INTERVAL}; a hollow dot means that the difference may be chance.",
        )
        yield from _folds(evidence)
    else:
        yield Finding("No network has finished yet,", "so there is nothing to recommend.")
    yield Facts("How it was tested", _protocol(evidence))
    yield from _unfinished(evidence)


def _recommended(evidence: Evidence, pollutant: str) -> str:
    """The lowest validation error over all the pollutant's targets."""
    rows = evidence.chosen.query("split == 'validation' and pollutant == @pollutant")
    losses = (rows["n"] * rows[evidence.score] ** POWERS[evidence.score]).groupby(rows["model"])
    complete = losses.size() == losses.size()[NETWORK]
    return str((losses.sum() / rows.groupby("model")["n"].sum())[complete].idxmin())


def _skills(days: pd.DataFrame, model: str, score: str) -> list[dict[str, object]]:
    """Against each other baseline, on the targets that both have. Stations share their days."""
    losses = days.set_index(["target", "day", "model"])[score].unstack()
    skills = []
    for reference in losses.columns.drop([NETWORK, model]):
        daily = losses[[model, reference]].dropna().groupby("day").sum().to_numpy()
        skill = bootstrap_skill(daily[:, 0], daily[:, 1], POWERS[score])
        skills.append({"reference": reference} | skill._asdict())
    return skills


def _choices(evidence: Evidence, pollutant: str, model: str) -> pd.DataFrame:
    """A model's fits, one for each target, under the `name` that a reader knows them by."""
    fits = evidence.chosen.query("split == 'test' and pollutant == @pollutant and model == @model")
    inputs = (" on " + fits["scenario"]).fillna("")
    several = evidence.sweep.index["scenario"].nunique() > 1
    kind = " network" * (model == NETWORK)
    return fits.assign(name=fits["network"] + kind + (inputs if several else ""))


def _model_name(evidence: Evidence, pollutant: str, model: str) -> str:
    fits = _choices(evidence, pollutant, model)
    if fits["name"].nunique() == 1:
        return fits["name"].iloc[0]
    varied = [axis for axis in TARGET if fits[axis].nunique() > 1]
    return f"{NETWORK} of each {listed(varied)}" if model == NETWORK else model


def _most_often(evidence: Evidence, pollutant: str, model: str) -> str | None:
    """The commonest choice, where targets differ. A search draws other shapes for each target."""
    fits = _choices(evidence, pollutant, model)
    named = fits["network"].isin([*evidence.settings["networks"], model]).all()
    counts = fits["name"].value_counts()
    telling = named and len(counts) > 1 and counts.iloc[0] > 1
    name = counts.index[0].replace(" network", "")
    return f"{name} ({counts.iloc[0]} of {len(fits)})" if telling else None


def _recommendation(evidence: Evidence, table: pd.DataFrame) -> Finding:
    advised = table[table["recommended"]].drop_duplicates("pollutant")
    names = [
        _model_name(evidence, pollutant, model) if model == NETWORK else f"{model} baseline"
        for pollutant, model in advised[["pollutant", "model"]].to_numpy()
    ]
    uses = [
        f"the {name}{_for(evidence, pollutants)}"
        for name, pollutants in advised["pollutant"].groupby(np.array(names), sort=False)
    ]
    basis = f"The choice rests on validation {evidence.score.upper()} alone."
    return Finding("Which model?", f"Use {'; '.join(uses)}. {basis}")


def _verdicts(evidence: Evidence, table: pd.DataFrame) -> Iterator[Finding]:
    """An answer for each reference, which claims no more than the intervals allow."""
    for reference in evidence.references:
        rows = table[table["reference"] == reference].dropna(subset="skill")
        if evidence.settings["baselines"][reference]["kind"] == "persistence":
            rows = rows.drop_duplicates("pollutant")  # the recommended model comes first
            subject = "the network" if (rows["model"] == NETWORK).all() else "that model"
        else:
            rows, subject = rows[rows["model"] == NETWORK], "the network"
        verdicts = {
            "Yes": rows["lower"] > 0,
            "Too close to call": (rows["lower"] <= 0) & (rows["upper"] >= 0),
            "No": rows["upper"] < 0,
            "Too few test days to tell": rows["lower"].isna(),
        }
        sentences = [
            f"{verdict}{_for(evidence, rows['pollutant'][holds])}: "
            f"test {evidence.score.upper()} is {_change(rows['skill'][holds])}."
            for verdict, holds in verdicts.items()
            if holds.any()
        ]
        if sentences:
            yield Finding(f"Does {subject} beat {reference}?", " ".join(sentences))


def _for(evidence: Evidence, pollutants: pd.Series) -> str:
    if len(pollutants) < len(evidence.pollutants):
        return f" for {listed(pollutants)}"
    return " for every pollutant" * (len(pollutants) > 1)


def _change(skills: pd.Series) -> str:
    sizes = [f"{size:.1%}" for size in sorted(skills.abs())]
    if sizes[-1] == "0.0%":
        return "the same"
    if skills.min() < 0 < skills.max():
        return f"within {sizes[-1]} either way"
    span = " to ".join(dict.fromkeys([sizes[0], sizes[-1]]))
    return f"{span} {'lower' if skills.max() > 0 else 'higher'}"


def _headline_table(evidence: Evidence, table: pd.DataFrame) -> Table:
    models = table.drop_duplicates(["pollutant", "model"]).set_index(["pollutant", "model"])
    shown = models[list(POWERS)].copy()
    if evidence.random:
        rows = evidence.chosen.query("split == 'all'")
        power, keys = POWERS[evidence.score], [rows["pollutant"], rows["model"].astype(str)]
        total = (rows["n"] * rows[evidence.score] ** power).groupby(keys).sum()
        pooled = (total / rows["n"].groupby(keys).sum()) ** (1 / power)
        shown[f"{evidence.score.upper()} on all rows, µg/m³"] = pooled.astype(float)
    for reference in evidence.references:
        rows = table[table["reference"] == reference].set_index(["pollutant", "model"])
        texts = [_skill_text(*row) for row in rows[["skill", "lower", "upper"]].to_numpy()]
        shown[f"skill against {reference}, %"] = pd.Series(texts, rows.index, "str")
    shown = shown.reset_index()
    shown["model"] = [_model_name(evidence, *row) for row in models.index]
    shown["most often"] = [_most_often(evidence, *row) for row in models.index]
    mixed = not models["recommended"].all()
    return Table(
        "Recommended models and their test scores",
        table,
        "Shaded rows are recommended. " * mixed + "Skill is the share of the baseline's "
        f"{evidence.score.upper()} that the model removes on the same rows, pooled over stations "
        f"and leads. Its {INTERVAL}, in brackets, comes from resampling runs of test days, "
        f"if there are at least {FEWEST_DAYS} days.",
        shown,
        models["recommended"].tolist() if mixed else (),
    )


def _skill_text(skill: float, lower: float, upper: float) -> str:
    point, low, high = (number(100 * value, 1) for value in (skill, lower, upper))
    return "" if np.isnan(skill) else point if np.isnan(lower) else f"{point} [{low}, {high}]"


def _folds(evidence: Evidence) -> Iterator[Table]:
    if evidence.settings["protocol"]["folds"] > 1:
        sums = evidence.trial.days.groupby(["pollutant", "fold", "model"])[["n", evidence.score]]
        errors = (sums.sum()[evidence.score] / sums.sum()["n"]) ** (1 / POWERS[evidence.score])
        yield Table(
            f"Test {evidence.score.upper()} in each fold, µg/m³",
            errors.unstack().rename(columns=str).reset_index(),
            "Each fold chose its own networks. A result that holds in every row does not rest on "
            "one period or one draw.",
        )


def _protocol(evidence: Evidence) -> dict[str, str]:
    protocol, index = evidence.settings["protocol"], evidence.sweep.index
    order = "rows drawn at random" if evidence.random else "periods in time order"
    measured = protocol["measured_only"] or evidence.settings["gaps"]["method"] == "none"
    values = "measured values only" if measured else "filled values too"
    facts = {"Protocol": f"{protocol['name']}: {order}; scored on {values}"}
    cells = index[index["role"] == "network"].drop_duplicates([*TARGET])
    for fold, keys in cells.groupby("fold", dropna=False)["key"]:
        cuts = [cell.cuts for cell in map(evidence.cell, keys) if cell.cuts]
        if cuts:
            first, last = np.min(cuts, axis=0), np.max(cuts, axis=0) - 1
            times, varies = evidence.panel.times, " (varies by target)" * (len(set(cuts)) > 1)
            spans = [period(times[first[at]], times[last[at + 1]]) + varies for at in range(3)]
            periods = dict(zip(SPLITS, spans, strict=True))
            if pd.isna(fold):
                facts |= {split.capitalize(): span for split, span in periods.items()}
            else:
                facts[f"Fold {fold}"] = "; ".join(map(" ".join, periods.items()))
    if evidence.random:
        share = f"{protocol['held_out']:.0%}"
        facts["Split"] = f"{share} for validation and {share} for the test, from the whole record"
    if months := evidence.settings["design"]["months"]:
        facts["Months"] = listed((f"{pd.Timestamp(2001, month, 1):%B}" for month in months), 12)
    cells, baselines = evidence.summary.lines()[:2]
    return facts | {"Networks": cells, "Baselines": baselines}


def _unfinished(evidence: Evidence) -> Iterator[Table]:
    yield Table(
        "Failed cells",
        evidence.summary.failures(),
        "These took no part in the choice. The command aq rerun tries them again.",
    )
    pending = evidence.results.query("state == 'pending'").fillna({"station": "all stations"})
    missing = pending.groupby("station", sort=False).agg(
        pollutants=("pollutant", lambda names: listed(names.dropna().unique())),
        cells=("key", "nunique"),
    )
    yield Table(
        "Cells that have not run",
        missing.reset_index(),
        f"The choice may change when {counted(missing['cells'].sum(), 'more cell')} finish.",
    )
