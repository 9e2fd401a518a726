from itertools import islice

import numpy as np
import pytest
import torch
from problems import Problem, vector
from pydantic import TypeAdapter
from pytest import approx

from aqlib.networks.batch import Batch
from aqlib.networks.network import Network
from aqlib.networks.objective import NetworkPoint
from aqlib.networks.starts import nguyen_widrow
from aqlib.solvers import AnySolver, BayesianRegularisation, LevenbergMarquardt, directions
from aqlib.solvers.base import Stop
from aqlib.solvers.levenberg_marquardt import evidence_ridge
from aqlib.solvers.line_search import backtracking, strong_wolfe
from aqlib.solvers.training import train

NAMES = ["lm", "br", "cgb", "cgf", "cgp", "oss", "bfgs", "scg"]
X, T = vector(-1, -0.5, 0, 0.5, 1), vector(-0.8, -0.6, 0.1, 0.5, 0.9)


def solver(name):
    return TypeAdapter(AnySolver).validate_python({"name": name})


def rosenbrock(w):
    valley = torch.stack([10 * (w[1] - w[0] ** 2), 1 - w[0]])
    return valley.repeat(20)  # the evidence needs more residuals than weights


def decay(w):
    hours = torch.linspace(0, 4, 30, dtype=torch.float64)
    return w[0] * torch.exp(-w[1] * hours) - 2.5 * torch.exp(-1.3 * hours)


def one_unit():
    """w₃ tanh(w₁x + w₂) + w₄ on five points, through the product's own network."""
    batch = Batch(X[None], np.arange(5), 1, T[None])
    return NetworkPoint(Network([1, 1, 1], dtype=torch.float64), vector(0.5, 0.1, 1, 0), batch)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("residuals", "start", "answer"),
    [(rosenbrock, (-1.2, 1), (1, 1)), (decay, (1, 0.5), (2.5, 1.3))],
)
def test_every_solver_finds_the_known_minimum(name, residuals, start, answer):
    trained = train(solver(name), Problem(residuals, vector(*start)), epochs=500)
    assert trained.weights.tolist() == approx(answer, abs=1e-3)


@pytest.mark.parametrize("name", ["cgb", "cgf", "cgp"])
def test_conjugate_gradients_follow_hagans_worked_example(name):
    root = torch.linalg.cholesky(vector([2, 1], [1, 2])).T  # the mean square of root w is ½wᵀAw
    first, second = islice(solver(name).steps(Problem(root.mv, vector(0.8, -0.25))), 2)
    assert first.weights.tolist() == approx([0.2429612, -0.3737864], abs=1e-6)
    assert second.weights.tolist() == approx([0, 0], abs=1e-6)


def test_powell_beale_ends_a_quadratic_from_any_first_direction():
    random = torch.Generator().manual_seed(3)
    root, w, direction = (torch.randn(*n, generator=random).double() for n in [(9, 5), [5], [5]])
    a, rule = root.T @ root, directions.PowellBeale()
    for _ in range(12):
        step = -(direction @ a @ w) / (direction @ a @ direction) * direction
        if (w + step).norm() < 1e-9:
            return
        direction, w = rule(directions.Move(a @ (w + step), a @ w, direction, step)), w + step
    pytest.fail(f"still at {w}")


def test_one_step_secant_is_one_textbook_bfgs_update_of_the_identity():
    s, old, g = vector(0.3, -0.1, 0.2), vector(-1, 0.5, -0.4), vector(0.2, 0.3, -0.1)
    move, y = directions.Move(g, old, s, s), g - old
    left = torch.eye(3) - torch.outer(s, y) / (s @ y)
    expected = -(left @ left.T + torch.outer(s, s) / (s @ y)) @ g
    torch.testing.assert_close(directions.one_step_secant(move), expected)
    torch.testing.assert_close(directions.Bfgs()(move), expected)


def test_levenberg_marquardt_follows_the_reference_trace():
    start = one_unit()
    first, second = islice(LevenbergMarquardt(mu=0.001 / 5).steps(start), 2)
    assert [5 * p.loss for p in (start, first, second)] == approx(
        [0.5384537, 0.0782856, 0.0196279], abs=1e-7
    )
    assert first.weights.tolist() == approx([1.0099851, -0.1893579, 1.0011430, 0.2058749], abs=1e-6)
    assert second.weights.tolist() == approx([1.0832412, 0.01762, 1.0625823, 0.0114284], abs=1e-6)


def test_bayesian_regularisation_follows_the_reference_trace():
    start, alpha, beta = one_unit(), 1.5873016, 0.9285850
    ridge = evidence_ridge(start, gamma=4)
    assert ridge == approx(alpha / beta / 5)

    first, *_, last = BayesianRegularisation(mu=0.005 / beta / 5, warm_up=0).steps(start)
    assert first.weights.tolist() == approx([0.6768193, -0.0080098, 0.3926643, 0.0650339], abs=1e-6)
    gamma = start.curvature.effective_parameters(ridge)
    assert gamma == approx(1.4173304)
    assert evidence_ridge(first, gamma) == approx(1.1493799 / 1.5599537 / 5)
    assert last.weights.tolist() == approx([1.0377, -0.0112, 1.0976, 0.0281], abs=2e-4)
    assert last.curvature.effective_parameters(0.761 / 39.42 / 5) == approx(3.473, abs=2e-3)


@pytest.mark.parametrize("units", [4, 10, 20])
def test_extra_units_add_no_effective_parameters_on_the_triangle_wave(units):
    x = np.linspace(0, 1, 100)
    wave = np.interp(x, [0, 0.25, 0.75, 1], [0, 1, -1, 0])
    target = wave + 0.1 * np.random.default_rng(1).normal(size=100)
    batch = Batch(torch.tensor(2 * x - 1)[None], np.arange(100), 1, torch.tensor(target)[None])
    network = Network([1, units, 1], dtype=torch.float64)
    start = nguyen_widrow(network, torch.Generator().manual_seed(0)).double()
    weights = train(solver("br"), NetworkPoint(network, start, batch), epochs=500).weights
    end, gamma = NetworkPoint(network, weights, batch), 10.0
    for _ in range(20):
        gamma = end.curvature.effective_parameters(evidence_ridge(end, gamma))
    assert (gamma, 100 * end.loss) == approx((10.23, 0.649), rel=0.02)


def test_jacobian_of_hagans_problem_12_5():
    p = vector(1, 2)
    problem = Problem(lambda w: p - w[2] * (w[0] * p + w[1]) ** 2 - w[3], vector(1, 0, 2, 1))
    jacobian = vector([-4, -4, -1, -1], [-16, -8, -4, -1])
    step = problem.curvature.solve(-problem.gradient / 2, 0.5)
    expected = torch.linalg.solve(jacobian.T @ jacobian + torch.eye(4), jacobian.T @ vector(2, 7))
    torch.testing.assert_close(step, expected)


@pytest.mark.parametrize("search", [backtracking, strong_wolfe])
def test_line_searches_back_away_from_overflow(search):
    start = Problem(lambda w: torch.exp(400 * w) - 2, vector(0.0))
    assert search(start, vector(50.0), 1e3).loss < start.loss


def test_a_validation_stop_returns_the_best_epoch():
    seen, losses = [], iter([5, 3, 4, 2, 2.5, 2.1, 9, 1])

    def validate(weights):
        seen.append(weights)
        return next(losses)

    trained = train(solver("oss"), Problem(rosenbrock, vector(-1.2, 1)), 50, validate, patience=3)
    assert (trained.stop, trained.epochs) == (Stop.VALIDATION, 6)
    assert trained.weights is seen[3]


def test_a_loss_that_is_not_finite_is_an_error():
    with pytest.raises(FloatingPointError, match="diverged"):
        train(solver("lm"), Problem(torch.log, vector(-1.0)), 5)
