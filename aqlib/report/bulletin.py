"""A day's forecast on one page."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from aqlib import plots
from aqlib.panel import Panel
from aqlib.report.columns import ABOUT_LIMITS, PERIODS, listed, number
from aqlib.report.page import Block, Chart, Finding, Page, Table
from aqlib.summary import SIMULATED
from aqlib.variables import POLLUTANTS

LIKELY = 0.5
MOST_STATIONS = 12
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
    flags = list(notes[:MOST_NOTES])
    if panel and panel.simulated and "simulated" not in " ".join(flags):
        flags.insert(0, SIMULATED)
    flags += [f"There are {rest} more warnings, which aq forecast prints."] * (rest > 0)
    limits = pd.DataFrame(columns=["pollutant", "level"]) if days is None else days
    zone = f" ({issued.tz})" if issued.tz else ""
    Page.of(
        "Air-quality forecast",
        f"For the {forecast['lead'].max()} hours after {issued:%H:%M} on {issued:%A} "
        f"{issued.day} {issued:%b %Y}{zone}, the last hour used.",
        flags,
        {"Outlook": _outlook(forecast, panel, limits)},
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
        levels = limits.loc[limits["pollutant"] == pollutant, "level"]
        figure = plots.forecast_series(pd.concat([past, hours]), next(iter(levels), None))
        figure.set_figheight(2.2)
        panels[f"{pollutant}, {station}"] = figure
    yield Chart(
        "Hour by hour, at the station with the highest peak",
        panels,
        f"The concentration is as likely to lie above the prediction as below. {ABOUT_LIMITS}",
    )


def _warnings(limits: pd.DataFrame) -> Iterator[Finding]:
    """A line for each limit that is likely to be exceeded, at any time of the forecast."""
    chance = limits["probability"].fillna((limits["value"] > limits["level"]).astype(float))
    likely = limits[chance >= LIKELY].sort_values("value", ascending=False)
    if likely.empty:
        yield Finding("No limit that could be judged is likely to be exceeded.")
    for pollutant in POLLUTANTS:
        own = likely[likely["pollutant"] == pollutant]
        for (level, name, period), rows in list(own.groupby(["level", "limit", "period"]))[-1:]:
            days = rows["start"].sort_values().dt.strftime("%A").unique()
            stations = rows["station"].unique()
            where = stations[0] if len(stations) == 1 else f"{len(stations)} stations"
            yield Finding(
                f"{pollutant} is likely to exceed its {name} level",
                f"({PERIODS[period]} {level:g} µg/m³) on {listed(days)} at {where}.",
            )


def _stations(forecast: pd.DataFrame, limits: pd.DataFrame, pollutants: list[str]) -> Table:
    keys = ["station", "pollutant"]
    peaks = forecast.groupby(keys, sort=False, observed=True)["value"].max()
    cells, caption = peaks.map(lambda value: number(value, 0)), ""
    if len(limits):
        chances = limits.groupby(keys, observed=True)["probability"].max().reindex(peaks.index)
        cells += chances.clip(0.01, 0.99).map(lambda p: "" if pd.isna(p) else f" ({p:.0%})")
        caption = "In brackets, the highest probability that a limit is exceeded (1 to 99%). "
    relative = peaks / peaks.groupby("pollutant", observed=True).transform("max")
    order = relative.groupby("station", observed=True).mean().sort_values(ascending=False).index
    table = cells.unstack().reindex(index=order[:MOST_STATIONS], columns=pollutants)
    caption += "The most polluted stations come first"
    caption += f"; {len(order) - len(table)} more are left out." if len(order) > len(table) else "."
    return Table("Highest hourly forecast, µg/m³", table.rename(columns=str).reset_index(), caption)
