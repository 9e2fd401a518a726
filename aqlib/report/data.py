"""The measurements: where and how complete they are, what they look like, how they relate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from aqlib import explore, plots
from aqlib.errors import InputError
from aqlib.gaps import neighbour_regressions
from aqlib.panel import Panel
from aqlib.plots.style import UNIT, measure, short
from aqlib.report.columns import listed, period
from aqlib.report.page import Block, Chart, Finding, Table
from aqlib.summary import counted
from aqlib.variables import POLLUTANTS, UNITS

NEIGHBOURS = 4
POOR_CAPTURE = 0.75


@dataclass(frozen=True)
class Focus:
    """The part of the measurements that a study is about."""

    stations: Sequence[str]
    pollutants: Sequence[str]
    months: Sequence[int] | None = None

    @classmethod
    def of(cls, panel: Panel) -> "Focus":
        series = [(s, p) for p in POLLUTANTS for s in panel.stations if panel.has(s, p)]
        stations = list(dict.fromkeys(station for station, _ in series))
        return cls(stations or panel.stations, list(dict.fromkeys(name for _, name in series)))


def coverage(panel: Panel, focus: Focus, filled: Panel | None = None) -> Iterator[Block]:
    table = explore.completeness(panel)
    yield _overview(panel, table)
    yield from _places(panel, focus)
    missing = table.set_index(["station", "variable"])["missing"].astype("Int64").unstack()
    yield Table(
        "Missing hours",
        table,
        f"Out of {len(panel.times):,}. An empty cell means that it was never measured there.",
        missing.reindex(index=panel.stations, columns=panel.variables).reset_index(),
    )
    if filled and len(filled.origins) > 1:
        shares = explore.filled_shares(filled)
        counts = shares.pivot_table("count", "variable", "origin", "sum", sort=False)
        shown = 100 * counts.div(counts.sum(axis=1), axis=0).add_suffix(", %")
        yield Table(
            "How the gaps were filled",
            shares,
            "The share of the missing hours, over all stations, that each method filled.",
            counts.sum(axis=1).to_frame("gaps").join(shown).reset_index(),
        )


def levels(panel: Panel, focus: Focus) -> Iterator[Block]:
    own, within = panel.select(focus.stations), " in the study's months" * bool(focus.months)
    table = explore.statistics(own, months=focus.months)
    table.insert(2, "unit", table["variable"].map(UNITS))
    yield Table(f"Hourly statistics{within}", table, "Measured values only.")
    yield _years(own.select(variables=focus.pollutants))
    series = {name: _series(own, name) for name in [*focus.pollutants, "temperature"]}
    seasonal = {name: _in_season(rows, focus.months) for name, rows in series.items()}
    seasonal = {name: rows for name, rows in seasonal.items() if len(rows)}
    stations = listed(focus.stations, 4)
    yield Chart(
        "Monthly means",
        {name: plots.monthly_means(series[name]) for name in focus.pollutants},
        f"At {stations}. Lines that lie apart are years that differed.",
    )
    yield Chart(
        f"How often each level occurs{within}",
        {n: plots.concentration_histogram(seasonal[n]) for n in focus.pollutants if n in seasonal},
        "The last class also holds every higher value.",
    )
    yield Chart(
        "Season by season",
        {
            name: plots.seasonal_boxes(rows)
            for name, rows in seasonal.items()
            if name in POLLUTANTS or focus.months
        },
        f"Hourly values at {stations}. A box holds the middle half, the whiskers reach the 2nd and "
        "the 98th percentile, and the dot is the mean.",
    )


def relations(panel: Panel, focus: Focus) -> Iterator[Block]:
    own = panel.select(focus.stations)
    own = own.select(
        variables=[v for v in own.variables if any(own.has(s, v) for s in own.stations)]
    )
    if len(own.variables) > 2:
        yield Chart(
            "Correlations between the variables",
            {"": plots.correlation_matrix(explore.mean_correlations(own))},
            "Pearson's R of hourly values at each station, averaged over the stations. Red "
            "variables rise together; with blue, one falls as the other rises.",
        )
        yield from _components(own)
    for pollutant in focus.pollutants[:1]:
        yield _against_temperature(own, pollutant, focus)
        yield from _neighbours(panel, pollutant, focus)


def _overview(panel: Panel, completeness: pd.DataFrame) -> Finding:
    zone = f"times are in {panel.times.tz}" if panel.times.tz else "the time zone is not known"
    poor = completeness[completeness["capture"] < POOR_CAPTURE].sort_values("capture")
    names = listed(f"{row.variable} at {row.station}" for row in poor.itertuples())
    return Finding(
        f"{counted(len(panel.stations), 'station')}, {period(panel.times[0], panel.times[-1])}.",
        f"Of the hours of {len(completeness)} series, {completeness['capture'].mean():.1%} were "
        f"measured; {zone}." + f" Under {POOR_CAPTURE:.0%} complete: {names}." * bool(names),
    )


def _places(panel: Panel, focus: Focus) -> Iterator[Block]:
    places = [(s, *panel.coordinates[s]) for s in panel.stations if s in panel.coordinates]
    stations = pd.DataFrame(places, columns=["station", "latitude", "longitude"])
    if not (studied := stations["station"].isin(focus.stations)).all():
        stations["role"] = pd.Categorical.from_codes((~studied).astype(int), ["target", "other"])
    if len(stations) > 1:
        caption = "To scale, with north at the top. A name is left out where it has no room."
        yield Chart("The stations", {"": plots.station_map(stations)}, caption)
    months = panel.times.tz_localize(None).to_period("M")
    parts = {}
    for station in panel.stations:
        if names := [name for name in focus.pollutants if panel.has(station, name)]:
            measured = np.mean([~np.isnan(panel.series(station, name)) for name in names], axis=0)
            parts[station] = pd.Series(measured).groupby(months).mean()
    if parts:
        capture = pd.concat(parts, names=["station", "month"]).reset_index(name="capture")
        hours = capture["month"].map(months.value_counts())
        capture = capture[hours >= hours.max() / 10]  # not a month that the record only touches
        caption = f"For {listed(focus.pollutants)}. The darker a month, the more of it is missing."
        yield Chart("When they reported", {"": plots.capture_map(capture)}, caption)


def _years(panel: Panel) -> Table:
    table = explore.statistics(panel, by=["year"])
    years = table.assign(mean=table["mean"] * table["n"]).groupby(["variable", "year"], sort=False)
    shown = years.agg({"n": "sum", "mean": "sum", "min": "min", "max": "max"})
    return Table(
        "Concentrations by year, µg/m³",
        table,
        f"Hourly values at {listed(panel.stations, 4)}. A year with few values may lack a season.",
        shown.assign(mean=shown["mean"] / shown["n"]).reset_index(),
    )


def _series(panel: Panel, variable: str) -> pd.DataFrame:
    local = replace(panel, times=panel.times.tz_localize(None))  # calendar fields come faster
    return local.select(variables=[variable]).to_frame()


def _in_season(series: pd.DataFrame, months: Sequence[int] | None) -> pd.DataFrame:
    """With a `season`: one of the four or, for a study of some months, each year's run of them."""
    month, year = series["time"].dt.month, series["time"].dt.year
    if not months:
        seasons = pd.Categorical.from_codes(month % 12 // 3, explore.SEASONS)
        return series.assign(season=seasons).sort_values("season", kind="stable")
    start, wraps = year - (month < months[0]) * (months[-1] < months[0]), months[-1] < months[0]
    names = {
        first: f"{first}/{(first + 1) % 100:02}" if wraps else first for first in start.unique()
    }
    return series.assign(season=start.map(names))[month.isin(months)]


def _components(panel: Panel) -> Iterator[Chart]:
    try:
        components = explore.principal_components(panel)
    except InputError:  # too few variables were measured together
        return
    loadings = components.loadings.assign(cluster=components.clusters).reset_index(names="variable")
    yield Chart(
        "Principal components and clusters",
        {"": plots.component_loadings(loadings, components.explained)},
        "Each variable's correlation with the first two components. Variables that lie together "
        "carry much the same information; k-means on all loadings gives the colours.",
    )


def _against_temperature(panel: Panel, pollutant: str, focus: Focus) -> Chart:
    panels: dict[str, Figure] = {}
    season = np.isin(panel.times.month, focus.months or range(1, 13))
    for station in focus.stations:
        pairs = pd.DataFrame(
            {measure(v): panel.series(station, v) for v in ("temperature", pollutant)}
        )
        if len(pairs := pairs[season].dropna()) and len(panels) < 3:
            panels[station] = plots.regression_scatter(pairs)
    caption = "Hourly values and their least-squares line. Darker cells hold more hours."
    return Chart(f"{pollutant} against temperature", panels, caption)


def _neighbours(panel: Panel, pollutant: str, focus: Focus) -> Iterator[Block]:
    lines = neighbour_regressions(panel.select(variables=[pollutant])).drop(columns="variable")
    lines = lines.sort_values(["distance_km", "r2"], ascending=[True, False])
    nearest = [lines[lines["station"] == name].head(NEIGHBOURS) for name in focus.stations]
    table, panels = pd.concat(nearest, ignore_index=True), {}
    for line in table[table["station"].isin(table["station"][:1])].itertuples():
        x, y = (f"{short(name)} ({UNIT})" for name in (line.neighbour, line.station))
        values = [panel.series(name, pollutant) for name in (line.neighbour, line.station)]
        figure = plots.regression_scatter(pd.DataFrame(np.transpose(values), columns=[x, y]))
        away = f", {line.distance_km:.1f} km away" if pd.notna(line.distance_km) else ""
        panels[f"{line.neighbour}{away}"] = figure
    yield Chart(
        f"{pollutant} at {listed(table['station'][:1])} against its neighbours",
        panels,
        "Hourly values and their least-squares line. The tighter the cloud, the better that "
        "neighbour can fill a gap.",
    )
    yield Table(
        f"Regressions of {pollutant} on the nearest stations",
        table,
        "Station = slope × neighbour + intercept (µg/m³), on the hours that both measured. Without "
        "coordinates, the most alike count as the nearest.",
    )
