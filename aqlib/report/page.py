"""A page of tables and charts, as one HTML file that needs no script and no network."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase
from textwrap import fill
from typing import Any, Literal, Self

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from aqlib import __version__
from aqlib.errors import InputError
from aqlib.files import replacing
from aqlib.plots.style import save_figure, styled, to_svg
from aqlib.report.columns import as_text, heading
from aqlib.summary import SIMULATED
from aqlib.tables import write_table

FigureFormat = Literal["svg", "png"]
MOST_ROWS_SHOWN = 600


@dataclass(frozen=True)
class Finding:
    """A statement in bold, and what backs it."""

    claim: str
    detail: str = ""


@dataclass(frozen=True)
class Facts:
    title: str
    facts: dict[str, str]


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    rows: pd.DataFrame
    """What is saved as CSV."""
    caption: str
    shown: pd.DataFrame | None = None
    """The same for reading, where it differs. Two levels of columns make a grouped heading."""
    marked: Sequence[bool] = ()
    """The rows to stress."""


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    panels: dict[str, Figure]
    """By title. They stand side by side where the screen has room, under one key."""
    caption: str


Block = Finding | Facts | Table | Chart


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    flags: Sequence[str]
    """What a reader must know before any number."""
    sections: dict[str, list[Block]]

    @classmethod
    def of(
        cls, title: str, subtitle: str, flags: Sequence[str], sections: dict[str, Iterable[Block]]
    ) -> Self:
        """Without the charts, tables and sections that came out empty."""
        kept = {name: list(filter(_has_content, blocks)) for name, blocks in sections.items()}
        return cls(title, subtitle, flags, {name: kept[name] for name in kept if kept[name]})

    def write(self, path: Path | str) -> None:
        check_ending(Path(path))
        templates = Environment(
            loader=PackageLoader("aqlib.report"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters |= {"svg": _inline_svg, "key": _key, "grid": _grid, "slug": _slug}
        html = templates.get_template("page.html").render(page=self, version=__version__)
        with replacing(Path(path)) as draft:
            draft.write_text(html, encoding="utf-8")

    def save_parts(self, folder: Path | str, figures: FigureFormat = "svg") -> None:
        """Write each table as CSV and each panel as a figure, numbered as on the page.

        captions.txt holds what the page says about them.
        """
        blocks = [block for section in self.sections.values() for block in section]
        label = {"data": "simulated"} if SIMULATED in self.flags else {}
        lines = [self.title, self.subtitle, *self.flags]
        for number, table in enumerate((b for b in blocks if isinstance(b, Table)), 1):
            path = Path(folder, f"table-{number:02}-{_slug(table.title)}.csv")
            write_table(table.rows.assign(**label), path)
            lines.append(f"Table {number}. {table.title}. {table.caption}")
        for number, chart in enumerate((b for b in blocks if isinstance(b, Chart)), 1):
            for letter, (title, figure) in zip(ascii_lowercase, chart.panels.items(), strict=False):
                name = f"figure-{number:02}{letter}-{_slug(f'{chart.title} {title}')}.{figures}"
                words = filter(None, [title, *label.values()])
                with styled():
                    above = figure.suptitle(fill(", ".join(words), 44), size=9)
                save_figure(figure, Path(folder, name))
                above.set_text("")
            lines.append(f"Figure {number}. {chart.title}. {chart.caption}")
        with replacing(Path(folder, "captions.txt")) as draft:
            draft.write_text("\n\n".join(lines) + "\n", encoding="utf-8")


def check_ending(path: Path) -> None:
    """A slip such as `--report data.csv` must not replace the data with a page."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Cannot write a report to {path}: end the name in .html.")


def _has_content(block: Block) -> bool:
    if isinstance(block, Table):
        return not block.rows.empty
    return bool(block.panels) if isinstance(block, Chart) else True


def _slug(title: str) -> str:
    return re.sub(r"[\W_]+", "-", title.lower())[:70].strip("-")


def _inline_svg(figure: Figure) -> Markup:
    """Without its legend, for which the chart's key stands. Matplotlib has escaped the text."""
    legends, figure.legends = figure.legends, []
    svg = to_svg(figure)
    figure.legends = legends
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)  # these would repeat from figure to figure
    return Markup(re.sub(r"\s*\n\s*", " ", svg))


def _key(chart: Chart) -> dict[str, tuple[str, str]]:
    """The shape and the colour behind each label in the panels' legends."""
    key = {}
    for legend in (legend for figure in chart.panels.values() for legend in figure.legends):
        mark: Any
        for text, mark in zip(legend.texts, legend.legend_handles, strict=True):
            if isinstance(mark, Line2D):
                shape = {"None": "dot", "--": "dashes"}.get(str(mark.get_linestyle()), "line")
                shape = "star" if mark.get_marker() == "*" else shape
                key[text.get_text()] = shape, to_hex(mark.get_color())
            else:
                key[text.get_text()] = "area", to_hex(mark.get_facecolor())
    return key


def _grid(table: Table) -> dict[str, Any]:
    """The headings and the cells as text, without the columns that are empty throughout."""
    shown = table.rows if table.shown is None else table.shown
    shown = shown.dropna(axis="columns", how="all")
    names = shown.columns.get_level_values(-1)
    groups = shown.columns.get_level_values(0) if shown.columns.nlevels > 1 else []
    columns = [shown.iloc[:MOST_ROWS_SHOWN, place] for place in range(len(names))]
    texts = [as_text(name, column) for name, column in zip(names, columns, strict=True)]
    numeric = [all(re.match(r"$|[−+]?\d[^a-zA-Z]*$", cell) for cell in text) for text in texts]
    return {
        "groups": [(group, list(groups).count(group)) for group in dict.fromkeys(groups)],
        "columns": [(*heading(name), right) for name, right in zip(names, numeric, strict=True)],
        "rows": [list(zip(row, numeric, strict=True)) for row in zip(*texts, strict=True)],
        "left_out": max(len(shown) - MOST_ROWS_SHOWN, 0),
    }
