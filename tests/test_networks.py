from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from aq_flows.config import load_settings
from aqlib.engine import samples
from aqlib.models.scaled import scaled
from aqlib.networks.batch import Batch
from aqlib.networks.curvature import Effort, MatrixFreeCurvature, exact_curvature
from aqlib.networks.network import Network, Pass
from aqlib.networks.objective import NetworkPoint
from aqlib.networks.starts import nguyen_widrow, unsaturated
from aqlib.networks.windows import Convolution, Dense
from aqlib.plan import plan_sweep
from aqlib.solvers import BayesianRegularisation, LevenbergMarquardt
from aqlib.solvers.levenberg_marquardt import evidence_ridge
from aqlib.solvers.training import train
from aqlib.workspace import Workspace

PLAIN = {
    "identity": lambda z: z,
    "logistic": torch.sigmoid,
    "tanh": torch.tanh,
    "exponential": torch.exp,
}


def normal(*shape, seed=0):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed), dtype=torch.float64)


def problem(history, hidden="tanh", output="identity"):
    """A network on rows with gaps and missing targets, and its residuals written plainly."""
    series, hours = normal(2, 420), np.delete(np.arange(20, 400), np.s_[50:70])
    targets = normal(3, len(hours), seed=1)
    targets[targets > 1.5] = torch.nan
    network = Network([2 * history, 4, 3, 3], hidden, output, torch.float64)
    windows = torch.stack([series[:, h + 1 - history : h + 1].flatten() for h in hours], dim=1)

    def residuals(weights):
        values = windows
        for layer, name in zip(network.layers(weights), [hidden, hidden, output], strict=True):
            values = PLAIN[name](layer[:, :-1] @ values + layer[:, -1:])
        return (values - targets)[~targets.isnan()]

    batch = Batch(series, hours, history, targets)
    return NetworkPoint(network, 0.1 * normal(network.size, seed=2), batch), residuals


@pytest.mark.parametrize(("hidden", "output"), list(product(PLAIN, PLAIN)))
@pytest.mark.parametrize(("history", "form"), [(2, Dense), (12, Convolution)])
def test_every_derivative_equals_autograds(history, form, hidden, output):
    point, residuals = problem(history, hidden, output)
    batch, errors, v = point.batch, residuals(point.weights), normal(len(point.weights), seed=3)
    jacobian = torch.func.jacfwd(residuals)(point.weights)
    curvature = jacobian.T @ jacobian / len(errors)
    assert isinstance(batch.windows, form)
    assert point.loss == pytest.approx(float(errors.square().mean()))
    assert_close(point.gradient, 2 * jacobian.T @ errors / len(errors))
    assert_close(point.forward.push(v)[batch.mask > 0], jacobian @ v)
    assert_close(exact_curvature(point.forward, batch).matrix, curvature)
    free = MatrixFreeCurvature(point.network, point.weights, batch, batch)
    assert_close(free.times(v), curvature @ v)


@given(
    history=st.integers(1, 80),
    stride=st.integers(1, 7),
    steps=st.sets(st.integers(0, 1200), min_size=1),
)
def test_the_fft_products_equal_the_dense_ones(history, stride, steps):
    hours = history - 1 + stride * np.array(sorted(steps))
    series, weights = normal(3, hours[-1] + 1), normal(4, 3 * history + 1, seed=1)
    dense, fast = Dense(series, hours, history), Convolution(series, hours, history, stride)
    sums = fast.product(weights, normal(4, fast.count))
    assert_close(sums[:, fast.columns], weights @ dense.matrix)
    deltas = torch.zeros_like(sums)
    deltas[:, fast.columns] = normal(4, len(hours), seed=2)
    assert_close(fast.transposed(deltas), dense.transposed(deltas[:, fast.columns]))


@pytest.mark.parametrize("damping", [1.0, 1e-2, 1e-4])
def test_the_matrix_free_step_at_tight_tolerance_equals_the_exact_one(damping):
    point, _ = problem(history=12)
    tight = Effort(1e-12, 500)
    free = MatrixFreeCurvature(point.network, point.weights, point.batch, point.batch, tight)
    exact = exact_curvature(point.forward, point.batch)
    assert_close(free.solve(point.gradient, damping), exact.solve(point.gradient, damping))


@pytest.mark.parametrize("epochs", [3, 10])
def test_a_large_networks_gamma_is_within_a_tenth_of_the_exact_trace(city, tmp_path, epochs):
    overrides = "grid.stations=Sim-East grid.pollutants=NO2 grid.scenarios=S8 grid.networks=BR1"
    workspace = Workspace(tmp_path, create=True)
    settings = load_settings([*overrides.split(), "design.horizon=6"])
    cell = plan_sweep(settings, city, workspace).cells[-1]
    data = samples(workspace.panel(cell.panel), cell.design, workspace.rows(cell.rows), cell.cuts)
    network, batch = cell.model.network(cell.design), scaled(data, "standard", True).train
    start = NetworkPoint(network, unsaturated(network, torch.Generator().manual_seed(0)), batch)
    point = NetworkPoint(network, train(BayesianRegularisation(), start, epochs).weights, batch)
    ridge = evidence_ridge(point, network.size / 4)
    assert isinstance(point.curvature, MatrixFreeCurvature)
    exact = exact_curvature(point.forward, batch).effective_parameters(ridge)
    assert point.curvature.effective_parameters(ridge) == pytest.approx(exact, rel=0.1)


def test_curvature_from_a_sample_of_windows_still_finds_the_teacher():
    series, hours = normal(2, 12_000).float(), np.arange(47, 12_000)
    network = Network([96, 12, 4])
    teacher, student = (unsaturated(network, torch.Generator().manual_seed(n)) for n in (1, 2))
    targets = Pass(network, 2 * teacher, Dense(series, hours, 48)).output
    start = NetworkPoint(network, student, Batch(series, hours, 48, targets))
    assert len(start.batch.sample.hours) < len(hours) / 4
    assert train(LevenbergMarquardt(), start, 25).train_loss[-1] < 0.02 * start.loss


def test_nguyen_widrow_spreads_the_hidden_units():
    network = Network([3, 8, 1])
    hidden, output = network.layers(nguyen_widrow(network, torch.Generator().manual_seed(0)))
    length = 2 * 0.7 * 8 ** (1 / 3)
    assert_close(hidden[:, :-1].norm(dim=1), torch.full((8,), length))
    assert_close(hidden[:, -1] * hidden[:, 0].sign(), torch.linspace(-length, length, 8))
    assert output.abs().max() < 1
