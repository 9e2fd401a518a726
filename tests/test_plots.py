import io
import subprocess
import sys

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest

from aqlib import plots

RANDOM = np.random.default_rng(0)
OBSERVED = RANDOM.gamma(2, 20, 5000)
PAIRS = pd.DataFrame({"observed": OBSERVED, "predicted": 0.5 * OBSERVED + RANDOM.gamma(2, 8, 5000)})


def line(figure, label):
    return next(line for line in figure.axes[0].lines if line.get_label() == label).get_xydata()


def test_a_taylor_point_encodes_spread_correlation_and_centred_error():
    ((x, y),) = line(plots.taylor_diagram(PAIRS.assign(model="m")), "m")
    spread = PAIRS["observed"].std()
    assert np.hypot(x, y) == pytest.approx(PAIRS["predicted"].std() / spread)
    assert x / np.hypot(x, y) == pytest.approx(PAIRS.corr().iloc[0, 1])
    assert np.hypot(x - 1, y) == pytest.approx(PAIRS.diff(axis=1)["predicted"].std() / spread)


def test_conditional_quantiles_of_an_unbiased_forecast_follow_the_diagonal():
    pairs = pd.DataFrame({"predicted": OBSERVED, "observed": OBSERVED + RANDOM.normal(size=5000)})
    x, median = line(plots.conditional_quantiles(pairs), "median").T
    np.testing.assert_allclose(median, x, rtol=0.05, atol=0.3)


def test_reliability_is_the_frequency_in_each_class():
    outcomes = pd.DataFrame({"probability": [0.2] * 4 + [0.9, 1], "exceeded": [1, 0, 0, 0, 1, 1]})
    drawn = plots.reliability_diagram(outcomes).axes[0].collections[0].get_offsets()
    np.testing.assert_allclose(drawn, [[20, 25], [95, 100]])


def test_a_histogram_counts_every_hour(city):
    figure = plots.concentration_histogram(city.select(variables=["PM10"]).to_frame())
    assert [bars.datavalues.sum() for bars in figure.axes[0].containers] == pytest.approx([100] * 4)


def test_a_name_with_dollars_survives_the_users_own_savefig_and_settings_stay():
    figure = plots.input_importance(pd.DataFrame({"input": [r"$\frac{$"], "permutation": [1.0]}))
    figure.savefig(svg := io.StringIO(), format="svg")
    assert r">$\frac{$</text>" in svg.getvalue()
    assert figure._repr_svg_().startswith("<svg")
    assert mpl.rcParams["text.parse_math"]


def test_a_figure_is_saved_as_png(tmp_path):
    plots.save_figure(plots.observed_against_predicted(PAIRS), tmp_path / "figure.png")
    assert mpl.image.imread(tmp_path / "figure.png").shape[:2] == (900, 1080)


@pytest.mark.slow
def test_plots_and_data_reports_need_neither_pyplot_nor_torch():
    check = "import sys, aqlib.report; assert not {'matplotlib.pyplot', 'torch'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", check], check=True)
