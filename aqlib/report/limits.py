"""Whether the chosen models warn of exceedances."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from aqlib.exceedance import rates
from aqlib.report.columns import PERIODS
from aqlib.report.evidence import NETWORK, Evidence
from aqlib.report.page import Block, Table


def warnings(evidence: Evidence) -> Iterator[Block]:
    rows = evidence.details("exceedances")
    if "tp" not in rows:
        return
    counts = ["tp", "fn", "fp", "tn"]
    rows = rows[rows["model"].isin([NETWORK, *evidence.references])].dropna(subset=counts)
    rows = rows.astype(dict.fromkeys(counts, int)).assign(period=rows["period"].map(PERIODS))
    names = ["pollutant", "limit", "period", "level", "model"]
    table = rows.sort_values("model").groupby(names, sort=False)[counts].sum().reset_index()
    table = table.join(pd.DataFrame([rates(**row) for row in table[counts].to_dict("records")]))
    table = table.sort_values(["pollutant", "level"], key=_in_order(evidence), kind="stable")
    daily = " A day is judged once, from the forecast of 23:00 the evening before."
    yield Table(
        f"Exceedances of {evidence.settings['standard']['name']} on the test rows",
        table,
        "Counts over all stations. TPR is the share of exceedances that were predicted, FPR that "
        "of calm periods with an alarm, FAR that of alarms which were false, and SI that of all "
        "periods which were called rightly. Read the counts first: a rate from a few events is "
        "unsure." + daily * (evidence.settings["design"]["horizon"] >= 18),
        marked=(table["model"] == NETWORK).tolist(),
    )


def _in_order(evidence: Evidence) -> Any:
    return lambda column: column.map(evidence.pollutants.index) if column.dtype == "str" else column
