import numpy as np
import pandas as pd
import pytest

from aqlib import explore
from aqlib.errors import InputError
from aqlib.panel import Panel
from aqlib.reading import read

NAN = np.nan
PAPER_STATIONS = (
    "Aotizhongxin Changping Dongsi Guanyuan Gucheng Nongzhanguan Tiantan Wanliu Wanshouxigong"
)
# Above the diagonal, by row, in the panel's order of variables.
PAPER_TABLE_3 = """
    .88 .48 .68 .79 -.16 -.14 .01 .11 -.01 -.12 -.27 .39
    .46 .66 .70 -.13 -.11 -.02 .06 -.02 -.07 -.18 .26
    .49 .54 -.17 -.34 .22 -.28 -.03 -.05 -.10 -.08
    .71 -.50 -.29 .14 -.03 -.03 -.15 -.42 .33
    -.32 -.34 .18 -.07 -.01 -.14 -.29 .34
    .60 -.45 .32 .02 .14 .29 -.27
    -.83 .82 .06 .02 .03 .10
    -.77 -.01 .00 .08 -.24
    .10 -.11 -.28 .63
    -.01 .12 .10
    .24 -.22
    -.52
"""


def panel_of(start="2023-11-30 22:00", **columns):
    values = np.array(list(columns.values()), float).T[:, None]
    return Panel.of(pd.date_range(start, periods=len(values), freq="h"), ["A"], columns, values)


@pytest.fixture(scope="module")
def beijing(real_data):
    return read(real_data / "beijing").panel.select(PAPER_STATIONS.split())


def test_the_beijing_papers_table_1(beijing):
    missing = explore.completeness(beijing).query("station == 'Dongsi'")["missing"]
    assert missing.tolist()[:12] == [750, 553, 663, 1601, 3197, 664, 20, 20, 20, 20, 78, 14]


def test_the_beijing_papers_table_3(beijing):
    ours = explore.mean_correlations(beijing).to_numpy()
    rows, columns = np.triu_indices(13, 1)
    error = np.abs(ours[rows, columns] - np.array(PAPER_TABLE_3.split(), float))
    rain = (rows == 9) | (columns == 9)
    assert error[~rain].max() < 0.035
    assert error[rain].max() < 0.105


def test_filled_values_are_counted_by_method_and_never_as_measured():
    panel = panel_of(PM10=[1, NAN, NAN, NAN, 5, NAN], NO2=[NAN] * 6)
    estimates = np.full(panel.values.shape, NAN)
    estimates[1:4] = 99
    filled = panel.filled(estimates, "linear")
    assert explore.completeness(filled).to_numpy().tolist() == [["A", "PM10", 6, 2, 4, 1 / 3, 3]]
    shares = explore.filled_shares(filled).set_index("origin")["share"]
    assert shares.to_dict() == {"linear": 0.75, "unfilled": 0.25}
    assert explore.statistics(filled)[["n", "mean", "max"]].to_numpy().tolist() == [[2, 3, 5]]


def test_december_belongs_to_the_next_winter():
    panel = panel_of(PM10=[1, 3, 10, 20])
    table = explore.statistics(panel, by=["year", "season"])
    assert table[["year", "season", "mean"]].to_numpy().tolist() == [
        [2023, "SON", 2],
        [2024, "DJF", 15],
    ]
    assert explore.statistics(panel, by=["year"])["year"].tolist() == [2023]
    assert explore.statistics(panel, months=[12])["min"].tolist() == [10]


def test_variables_that_move_together_share_a_component_and_a_cluster():
    one, two, *noise = np.random.default_rng(0).normal(size=(6, 2000))
    panel = panel_of(
        PM10=one + 0.1 * noise[0],
        NO2=50 * one + 5 * noise[1],
        CO=one + 0.1 * noise[2],
        temperature=two,
        rain=0 * two,
        humidity=NAN * two,
    )
    components = explore.principal_components(panel, clusters=2)
    assert components.explained[:2].tolist() == pytest.approx([0.75, 0.25], abs=0.01)
    assert components.clusters.to_dict() == {"PM10": 1, "NO2": 1, "CO": 1, "temperature": 2}
    with pytest.raises(InputError, match="two variables"):
        explore.principal_components(panel_of(PM10=one))
