"""What every plot shares: its look, its axes, its key, and how it is saved."""

import io
import math
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.transforms import Bbox

from aqlib.files import replacing
from aqlib.variables import UNITS

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PALETTE = (BLUE, ORANGE, GREEN, "#cc79a7", RED, "#56b4e9", "#000000", "#999999")
INK, GREY, RULE, PALE = "#1f2933", "#7b8794", "#e4e7eb", "#c9e0ef"
GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.9, "linestyle": "--"}
"""For a line that is there to be compared with."""
UNIT = "µg/m³"
WIDTH, HEIGHT = 3.6, 2.7  # inches: a journal's column, or a phone's screen
LONGEST_LABEL = 20

_CJK_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei")
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "svg.fonttype": "none",  # text stays text, so the viewer's fonts supply any script
    "svg.hashsalt": "aqlib",
    "text.parse_math": False,  # a `$` in a station's name is a dollar sign
    "text.usetex": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], GREY),
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 8),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.titley": 1.0,  # spares a search for the title's place at each draw
    "grid.color": RULE,
    "lines.linewidth": 1.6,
    "lines.markersize": 5,
}


@contextmanager
def styled() -> Iterator[None]:
    """Apply the style within a block or a function, and leave the user's settings alone."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


class Plot(Figure):
    """A figure that keeps its style whenever it is drawn, and shows itself in a notebook."""

    def draw(self, renderer: RendererBase) -> None:
        with styled():
            super().draw(renderer)

    def _repr_svg_(self) -> str:
        return to_svg(self)


def canvas(
    x: str = "", y: str = "", *, width: float = WIDTH, height: float = HEIGHT, grid: str = "y"
) -> tuple[Figure, Axes]:
    """One pair of labelled axes, with grid lines along the axis `grid`, if any."""
    figure = Plot(figsize=(width, height), layout="constrained")
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    axes.locator_params(nbins=6, steps=[1, 2, 2.5, 5, 10])
    if grid:
        getattr(axes, f"{grid}axis").grid(True)
    return figure, axes


def in_words(name: str) -> str:
    """`dew_point` as "dew point". A station's name stays as it is."""
    return name.replace("_", " ") if name in UNITS else name


def measure(variable: str) -> str:
    """A variable with its unit, for an axis."""
    return f"{in_words(variable)} ({UNITS[variable]})"


def short(name: object) -> str:
    """A name that leaves room for the plot. Its end stays, since names often differ only there."""
    text = str(name)
    room = LONGEST_LABEL // (2 if "W" in map(unicodedata.east_asian_width, text) else 1)
    return text if len(text) <= room else f"{text[: room // 2]}…{text[1 - room // 2 :]}"


def coloured(table: pd.DataFrame, by: str) -> Iterator[tuple[str, pd.DataFrame, str]]:
    """Each group's label, rows and colour. A categorical column fixes the colours across plots."""
    column = table[by]
    names = column.cat.categories if column.dtype == "category" else column.unique()
    for name, colour in zip(names, cycle(PALETTE)):
        if len(rows := table[column == name]):
            yield str(name), rows, colour


def add_key(axes: Axes) -> None:
    """A legend below the plot, where it hides nothing."""
    marks: list[Artist] = [*axes.lines, *axes.collections, *axes.patches]
    marks = [
        mark for mark in marks if not str(mark.get_label()).startswith(("_child", "_nolegend"))
    ]
    labels = [str(mark.get_label()) for mark in marks]
    if labels:
        columns = max(1, 42 // (max(map(len, labels)) + 5))
        axes.figure.legend(marks, labels, loc="outside lower center", ncols=columns)


def name_ticks(axes: Axes, axis: str, names: Iterable[object], most: int = 40) -> None:
    """Put names at 0, 1, 2 and so on; of more than `most`, every few."""
    labels = [short(name) for name in names]
    step = math.ceil(len(labels) / most) or 1
    crowded = axis == "x" and (1 + max(map(len, labels), default=0)) * len(labels[::step]) > 40
    ticks = getattr(axes, f"{axis}axis")
    upright = {"rotation": 90, "rotation_mode": "anchor", "ha": "right", "va": "center"}
    ticks.set_ticks(range(0, len(labels), step), labels[::step], **(upright if crowded else {}))
    ticks.set_tick_params(length=0)


def label_points(axes: Axes, points: Sequence[tuple[object, float, float]]) -> None:
    """Write each (name, x, y) on a free side of its point, or not at all. Call it last."""
    figure = axes.figure
    assert isinstance(figure, Figure)
    figure.draw_without_rendering()
    places = axes.transData.transform([(x, y) for _, x, y in points]).reshape(-1, 2)
    taken = [Bbox.from_bounds(x, y, 0, 0).padded(3 * figure.dpi / 72) for x, y in places]
    for name, x, y in points:
        text = axes.annotate(short(name), (x, y), (0, 0), textcoords="offset points", size=7.5)
        for across, up in [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]:
            text.xyann = 4.5 * across, 4 * up
            ha, va = ("center", "left", "right")[across], ("center", "bottom", "top")[up]
            text.set(ha=ha, va=va, in_layout=False)
            box = text.get_window_extent()
            inside = axes.bbox.contains(*box.p0) and axes.bbox.contains(*box.p1)
            if inside and not box.count_overlaps(taken):
                taken.append(box.padded(1))
                break
        else:
            text.remove()


def to_svg(figure: Figure) -> str:
    """The figure as an `<svg>` element, with its text as text."""
    out = io.StringIO()
    blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    dpi, own = figure.dpi, figure.canvas
    with styled():  # `savefig` would draw everything twice
        FigureCanvasSVG(figure).print_svg(out, metadata=blank)
    figure.set_canvas(own)
    figure.dpi = dpi
    return "<svg" + out.getvalue().partition("<svg")[2]


def save_figure(figure: Figure, path: Path | str) -> None:
    """Write SVG, or PNG at 300 dots an inch, by the name's ending."""
    for text in figure.findobj(mpl.text.Text):
        text.set_fontfamily([*text.get_fontfamily(), *_cjk_fonts()])
    with replacing(Path(path)) as draft, styled():
        figure.savefig(draft, dpi=300)


@cache
def _cjk_fonts() -> list[str]:
    """Those that are installed: a PNG cannot leave the choice of font to its viewer."""
    return [name for name in _CJK_FONTS if name in fontManager.get_font_names()][:1]
