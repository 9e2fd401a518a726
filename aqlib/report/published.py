"""A paper's published figures beside ours, where the measurements are the paper's own."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Literal

import numpy as np
import pandas as pd
import yaml
from pydantic import Field

from aqlib import explore
from aqlib.panel import Panel
from aqlib.report.columns import SHARES, number
from aqlib.report.page import Block, Finding, Table
from aqlib.schema import Schema

KEYS = ["station", "variable", "year", "pollutant", "lead", "scenario", "network", "split", "input"]
"""Columns that say what a row is about. The others hold its figures."""
SIDE_BY_SIDE = 14
"""Up to this many columns of figures; beyond, our rows go under the paper's."""
Cell = int | float | str | None


class PublishedTable(Schema):
    title: str
    of: Literal["completeness", "statistics", "years", "correlations", "scores", "importance"]
    """The table of ours that it is compared with."""
    note: str = ""
    where: dict[str, Cell] = Field(default_factory=dict)
    """Keys that all its rows share."""
    columns: list[str]
    rows: list[list[Cell]]

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows, columns=self.columns).assign(**self.where)


class Publication(Schema):
    """A file in conf/published."""

    title: str
    study: str
    """Scores are compared only for the study of this name."""
    months: list[int] | None = None
    stations: list[str] | None = None
    """Those over which its correlations are averaged."""
    recognised_by: PublishedTable
    """Figures that the measurements must give, to the digit, to count as the paper's own."""
    tables: list[PublishedTable]

    def describes(self, panel: Panel) -> bool:
        facts = self.recognised_by.frame()
        if not set(facts["station"]) <= set(panel.stations):
            return False
        ours = self.ours(self.recognised_by, panel.select(facts["station"].unique()))
        pairs = facts.merge(ours, on=[key for key in KEYS if key in facts], suffixes=("", " ours"))
        return len(pairs) == len(facts) and all(
            np.allclose(pairs[name], pairs[f"{name} ours"].round(_decimals(facts[name])), 0)
            for name in facts.columns.difference(KEYS)
        )

    def ours(self, table: PublishedTable, panel: Panel) -> pd.DataFrame:
        """What the measurements give for one of the paper's tables."""
        if table.of == "completeness":
            return explore.completeness(panel)
        if table.of == "correlations":
            return explore.mean_correlations(panel.select(self.stations)).reset_index(
                names="variable"
            )
        panel = panel.select(table.frame()["station"].unique())
        return explore.statistics(panel, ["year"] if table.of == "years" else [], self.months)


def publications() -> list[Publication]:
    paths = sorted((files("aq_conf") / "published").iterdir(), key=str)
    return [Publication.checked(yaml.safe_load(path.read_bytes())) for path in paths]


def published(
    panel: Panel, study: str | None = None, fitted: dict[str, pd.DataFrame] | None = None
) -> Iterator[Block]:
    """`fitted` holds a sweep's `scores`, best fits first, and its `importance`."""
    for paper in publications():
        if not panel.simulated and paper.describes(panel):
            yield Finding(f"These are the measurements of “{paper.title}”.")
            for table in paper.tables:
                if table.of == "correlations" and {*(paper.stations or ())} - {*panel.stations}:
                    continue
                if table.of not in ("scores", "importance"):
                    yield _beside(table, paper.ours(table, panel))
                elif fitted and study == paper.study:
                    yield _beside(table, fitted[table.of])


def _beside(table: PublishedTable, ours: pd.DataFrame) -> Table:
    """Each published row for which we have a figure, followed by ours."""
    theirs = table.frame()
    keys = [key for key in KEYS if key in theirs]
    figures = [name for name in theirs if name not in keys]
    if table.of == "scores" and "network" not in keys:
        ours = ours[ours["role"] == "network"]
    splits = ["split"] * (table.of == "scores" and "split" not in keys)
    if splits:
        ours = ours[ours["split"].isin(["test", "all"])]
    theirs = theirs.reset_index(names="row")
    ours = ours.drop_duplicates(keys + splits).reindex(columns=keys + splits + figures)
    ours = theirs[["row", *keys]].merge(ours.astype(dict.fromkeys(keys, object)))
    ours["source"] = "here, " + ours.pop("split") + " rows" if splits else "here"
    for name in SHARES.intersection(figures):
        theirs[name] /= 100
    rows = pd.concat([theirs[theirs["row"].isin(ours["row"])].assign(source="paper"), ours])
    rows = rows.sort_values("row", kind="stable").set_index("row")[[*keys, "source", *figures]]

    shown = rows.drop(columns=list(table.where.keys() - {"split"}))
    for name in table.frame()[figures].select_dtypes("number"):
        scale, decimals = 100 if name in SHARES else 1, _decimals(table.frame()[name])
        shown[name] = [None if pd.isna(v) else number(scale * v, decimals) for v in rows[name]]
    if len(figures) * rows["source"].nunique() > SIDE_BY_SIDE:
        shown[figures] = shown[figures].where(shown[figures].notna().groupby(level=0).cummin())
        return Table(table.title, rows, table.note, shown, (rows["source"] == "paper").tolist())
    parts = {"": shown.loc[shown["source"] == "paper", :"source"].iloc[:, :-1]}
    parts |= {name.capitalize(): own[figures] for name, own in shown.groupby("source", sort=False)}
    return Table(table.title, rows, table.note, pd.concat(parts, axis=1))


def _decimals(values: pd.Series) -> int:
    """As many as the paper prints."""
    return max(len(f"{value:.8g}".partition(".")[2]) for value in values.dropna())
