"""A day's forecast on one page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from aqlib import plots
from aqlib.panel import Panel
from aqlib.report.columns import PERIODS, listed, number
from aqlib.report.page import Block, Chart, Finding, Page, Table
from aqlib.summary import SIMULATED
from aqlib.variables import POLLUTANTS

LIKELY = 0.5
MOST_STATIONS = 15
MOST_NOTES = 4
HISTORY = 48


def write_bulletin(
    forecast: pd.DataFrame,
    path: Path | str,
    *,
    panel: Panel | None = None,
    days: pd.DataFrame | None = None,
    notes: Sequence[str] = (),
) -> None:
    """From a forecast's `hours`, its `limits` (`days`), its measurements and its warnings."""
    issued = forecast["issue_time"].max()
    rest = len(notes) - MOST_NOTES
    flags = [SIMULATED] * bool(panel and panel.simulated) + list(notes[:MOST_NOTES])
    flags += [f"There are {rest} more warnings, which aq forecast prints."] * (rest > 0)
    zone = f" ({issued.tz})" if issued.tz else ""
    Page.of(
        "Air-quality forecast",
        f"For the {forecast['lead'].max()} hours after {issued:%H:%M} on {_date(issued)}{zone}, "
        "the last hour used.",
        flags,
        {"Outlook": _outlook(forecast, panel, pd.DataFrame() if days is None else days)},
    ).write(path)


def _outlook(forecast: pd.DataFrame, panel: Panel | None, limits: pd.DataFrame) -> Iterator[Block]:
    pollutants = [name for name in POLLUTANTS if name in set(forecast["pollutant"])]
    if len(limits):
        yield from _warnings(limits)
    yield _stations(forecast, limits, pollutants)
    panels = {}
    for pollutant in pollutants:
        rows = forecast[forecast["pollutant"] == pollutant]
        station = rows.loc[rows["value"].idxmax(), "station"]
        hours = rows[rows["station"] == station].rename(columns={"value": "predicted"})
        past = pd.DataFrame({"observed": []})
        if panel:
            measured = panel.series(station, pollutant, measured_only=True)
            past = pd.DataFrame({"valid_time": panel.times, "observed": measured})
            past = past[past["valid_time"] <= hours["issue_time"].max()].tail(HISTORY)
        line = None
        if len(limits) and len(own := limits[limits["pollutant"] == pollutant]):
            line = f"limit ({PERIODS[own['period'].iloc[0]]})", own["level"].iloc[0]
        figure = plots.forecast_series(pd.concat([past, hours]), line)
        figure.set_figheight(2.2)
        panels[f"{pollutant}, {station}"] = figure
    yield Chart(
        "Hour by hour, at the station with the highest peak",
        panels,
        "The forecast is the median: the concentration is as likely to lie above it as below.",
    )


def _warnings(limits: pd.DataFrame) -> Iterator[Finding]:
    """A line for each limit that is likely to be exceeded, at any time of the forecast."""
    chance = limits["probability"].fillna((limits["value"] > limits["level"]).astype(float))
    likely = limits[chance >= LIKELY].sort_values("value", ascending=False)
    if likely.empty:
        yield Finding("No limit is likely to be exceeded.")
    for pollutant in POLLUTANTS:
        own = likely[likely["pollutant"] == pollutant]
        for (level, name, period), rows in list(own.groupby(["level", "limit", "period"]))[-1:]:
            days = rows["start"].sort_values().map(_date).unique()
            yield Finding(
                f"{pollutant} is likely to exceed its {name} level",
                f"({PERIODS[period]} {level:g} µg/m³) on {listed(days)} "
                f"at {listed(rows['station'].unique(), 3)}.",
            )


def _stations(forecast: pd.DataFrame, limits: pd.DataFrame, pollutants: list[str]) -> Table:
    keys = ["station", "pollutant"]
    peaks = forecast.groupby(keys, sort=False, observed=True)["value"].max()
    cells, caption = peaks.map(lambda value: number(value, 0)), ""
    if len(limits):
        chances = limits.groupby(keys, observed=True)["probability"].max().reindex(peaks.index)
        cells += chances.map(lambda chance: "" if pd.isna(chance) else f" ({chance:.0%})")
        caption = "In brackets, the highest probability that a limit is exceeded. "
    relative = peaks / peaks.groupby("pollutant", observed=True).transform("max")
    order = relative.groupby("station", observed=True).mean().sort_values(ascending=False).index
    table = cells.unstack().reindex(index=order[:MOST_STATIONS], columns=pollutants)
    caption += "The most polluted stations come first"
    caption += f"; {len(order) - len(table)} more are left out." if len(order) > len(table) else "."
    return Table("Highest hourly forecast, µg/m³", table.rename(columns=str).reset_index(), caption)


def _date(time: pd.Timestamp) -> str:
    return f"{time:%a} {time.day} {time:%b %Y}"
