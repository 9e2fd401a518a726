"""A forecast and its verification in a terminal."""

import pandas as pd

from aq_flows.commands.terminal import show_table
from aqlib.forecasting import Forecast, Verification
from aqlib.standards import Standard

TARGET = ["station", "pollutant"]
PERIODS = {"hour": "hour", "day": "daily mean", "max8h": "highest 8 h"}
WORTH_SHOWING = 0.1
"""The least probability of an exceedance that is listed."""


def show_forecast(forecast: Forecast, standard: Standard) -> None:
    hours = forecast.hours
    issue, leads = hours["issue_time"].iloc[0], sorted(set(hours["lead"]))
    print(f"Issued from the hour that begins {issue.isoformat()}. Median (90% interval), µg/m³:\n")
    spread = [leads[max(len(leads) * quarter // 4 - 1, 0)] for quarter in range(5)]
    shown = hours[hours["lead"].isin(spread)]
    value, lower, upper = (shown[name].map(_amount) for name in ("value", "lower", "upper"))
    cells = shown.assign(
        cell=value + " (" + lower + "-" + upper + ")",
        hour="+" + shown["lead"].astype(str) + shown["valid_time"].dt.strftime(" h, %a %H:%M"),
    )
    table = cells.pivot_table("cell", TARGET, "hour", "first", sort=False).reset_index()
    show_table(table, 200, "--out writes them all")
    _show_limits(forecast.limits, standard, issue)


def _show_limits(limits: pd.DataFrame, standard: Standard, issue: pd.Timestamp) -> None:
    early = issue.date() < standard.valid_from
    title = standard.name + (f" (in force from {standard.valid_from})" if early else "")
    if limits.empty:
        print(f"\nNo limit of {title} can be judged.")
        return
    likely = limits[~(limits["probability"] < WORTH_SHOWING)]
    likely = likely[likely["probability"].notna() | (likely["value"] > likely["level"])]
    if likely.empty:
        print(f"\nNo limit of {title} is likely to be exceeded in the periods that are covered.")
        return
    # Of an hourly limit, only the likeliest hour is shown.
    hourly = likely["period"] == "hour"
    ranked = likely[hourly].sort_values(["probability", "value"], ascending=False)
    likely = pd.concat([likely[~hourly], ranked.drop_duplicates([*TARGET, "level"])]).sort_index()
    day = likely["start"].dt.strftime("%a %d %b")
    table = likely[TARGET].assign(
        when=day.mask(likely["period"] == "hour", day + likely["start"].dt.strftime(" %H:%M")),
        period=likely["period"].map(PERIODS),
        forecast=likely["value"].map(_amount),
        limit=likely["level"].map("{:g} ".format) + likely["limit"],
        chance=likely["probability"].clip(upper=0.99).map("{:.0%}".format, na_action="ignore"),
    )
    print(f"\nLimits of {title} with at least a {WORTH_SHOWING:.0%} chance of being exceeded:\n")
    show_table(table, 200, "--limits writes them all")


def show_verification(verified: Verification) -> None:
    errors = ["n", "mae", "persistence_mae", "rmse", "persistence_rmse", "skill", "coverage"]
    show_table(verified.scores.filter([*TARGET, *errors]), 200, "--out writes them all")
    tables = {
        "Exceedances, from the last forecast before each period:": verified.exceedances,
        "FAIRMODE's indicator, which passes at 1 or below; day 0 is tomorrow:": verified.fairmode,
    }
    for title, table in tables.items():
        if len(table):
            print(f"\n{title}\n")
            show_table(table, 200, "`aqlib.forecasting.verify` gives them all")
    if verified.unverified:
        print(f"\n{verified.unverified:,} forecast hours have no measurement to compare with.")


def _amount(value: float) -> str:
    return f"{value:.0f}" if value >= 9.95 else f"{value:.1f}"
