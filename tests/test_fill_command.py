import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from aq_flows.cli import app
from aqlib.errors import InputError
from aqlib.gaps import every_filler


@pytest.fixture
def table(tmp_path, city):
    path = tmp_path / "in" / "stations.csv"
    path.parent.mkdir()
    rows = city.select(variables=["PM10", "NO2"]).hours(stop=300).to_frame()
    rows.drop(columns="origin").to_csv(path, index=False)
    return path


def fill(*arguments):
    return CliRunner().invoke(app, ["fill", *map(str, arguments)], catch_exceptions=False).output


@pytest.mark.parametrize(
    ("settings", "origin"),
    [([], "learned"), (["gaps=linear"], "linear"), (["gaps=nearby_hours"], "nearby_hours")],
)
def test_fill_keeps_measured_values_and_marks_the_rest(table, tmp_path, settings, origin):
    fill(table, *settings, "--out", tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv")
    assert list(written) == ["time", "station", "variable", "value", "unit", "origin"]
    assert set(written["origin"]) == {"measured", origin}
    kept = written.query("origin == 'measured'")["value"]
    np.testing.assert_array_equal(np.sort(kept), np.sort(pd.read_csv(table)["value"]))


def test_evaluate_scores_every_method(table, tmp_path):
    printed = fill(table, "gaps.causal=true", "--evaluate", "--out", tmp_path / "scores.csv")
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert set(scores["method"]) == set(every_filler())
    assert set(scores["pattern"]) == {"points", "runs"}
    assert all(method in printed for method in every_filler())
    assert (scores.query("method == 'learned'")["mae"] > 0).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--out"),
        (["gaps=cubic", "--evaluate"], "choose from"),
        (["gaps.stepz=1", "--evaluate"], "stepz"),
        (["gaps=linear", "gaps.reach=0", "--evaluate"], "reach"),
        (["--out", "filled.txt"], ".csv"),
    ],
)
def test_bad_requests_name_their_cause(table, arguments, message):
    with pytest.raises(InputError, match=message):
        fill(table, *arguments)


def test_the_input_is_not_overwritten(table):
    before = table.read_bytes()
    with pytest.raises(InputError):
        fill(table, "--out", table)
    assert table.read_bytes() == before


def test_the_simple_fillers_need_no_torch():
    code = "import sys, aqlib.gaps; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
