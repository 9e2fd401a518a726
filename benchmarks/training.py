"""The training kernels beside their peers, on one core, in one run.

python benchmarks/training.py PATH_TO_BEIJING_FILES
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from itertools import islice, pairwise

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor, nn
from torch_levenberg_marquardt.loss import MSELoss
from torch_levenberg_marquardt.training import LevenbergMarquardtModule

from aq_flows.config import load_settings
from aqlib.engine import samples
from aqlib.models.scaled import scaled
from aqlib.networks.batch import Batch
from aqlib.networks.network import Network
from aqlib.networks.objective import NetworkPoint
from aqlib.networks.starts import unsaturated
from aqlib.panel import Panel
from aqlib.plan import plan_sweep
from aqlib.reading import read
from aqlib.solvers import LevenbergMarquardt
from aqlib.workspace import Workspace


def milliseconds(*jobs: Callable[[], object], rounds: int = 9) -> list[float]:
    """Median CPU times, taken in turn so that all jobs meet the same machine."""
    times = np.zeros((rounds, len(jobs)))
    for turn in times:
        for place, job in enumerate(jobs):
            job()  # warms the caches
            started = time.process_time()
            job()
            turn[place] = time.process_time() - started
    return (1000 * np.median(times, axis=0)).tolist()


def problems(panel: Panel, *overrides: str):
    """The name, the network and the training batch of each cell of one target."""
    settings = load_settings(["grid.stations=Dongsi", "grid.pollutants=PM2.5", *overrides])
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder, create=True)
        for cell in plan_sweep(settings, panel, workspace).cells:
            if cell.role == "network":
                rows, filled = workspace.rows(cell.rows), workspace.panel(cell.panel)
                data = samples(filled, cell.design, rows, cell.cuts, cell.measured_only)
                batch = scaled(data, "standard", cell.model.training.wind_as_vector).train
                yield cell.axes, cell.model.network(cell.design), batch


def start(network: Network, seed: int = 0) -> Tensor:
    return unsaturated(network, torch.Generator().manual_seed(seed))


def plain(network: Network, weights: Tensor, batch: Batch) -> tuple[nn.Module, Tensor, Tensor]:
    """The same network as torch layers, with the window matrix and the targets."""
    layers = []
    for matrix in network.layers(weights):
        linear = nn.Linear(matrix.shape[1] - 1, len(matrix))
        linear.load_state_dict({"weight": matrix[:, :-1], "bias": matrix[:, -1]})
        layers += [linear, nn.Tanh()]
    inputs, targets = batch.matrix[:-1].T, batch.targets.T.nan_to_num()
    return nn.Sequential(*layers[:-1]), inputs.contiguous(), targets.contiguous()


def gradient_times(network: Network, batch: Batch) -> list[float]:
    weights = start(network)
    model, inputs, targets = plain(network, weights, batch)
    return milliseconds(
        lambda: NetworkPoint(network, weights, batch).gradient,
        lambda: nn.functional.mse_loss(model(inputs), targets).backward(),
        rounds=3,
    )


def gradients(panel: Panel) -> None:
    timed, by_shape = {}, {}
    for axes, network, batch in problems(panel):
        shape = (axes.scenario, *network.shapes)
        if shape not in by_shape:
            by_shape[shape] = gradient_times(network, batch)
        timed[axes.scenario, axes.network] = by_shape[shape]
    second = [times for (scenario, _), times in timed.items() if scenario == "S2"]
    for label, times in [("S2", second), ("all scenarios", list(timed.values()))]:
        ours, theirs = np.mean(times, axis=0)
        print(
            f"Loss plus gradient, {label}, mean of the ten networks: {ours:.1f} ms; "
            f"autograd {theirs:.1f} ms; {theirs / ours:.1f}x"
        )


def product_rate(panel: Panel) -> None:
    _, network, batch = next(problems(panel, "grid.scenarios=S2", "grid.networks=SCG"))
    weights, square = start(network), torch.randn(1024, 1024).numpy()
    ours, peak = milliseconds(
        lambda: NetworkPoint(network, weights, batch).gradient, lambda: square @ square
    )
    windows, units = batch.windows, [shape[0] for shape in network.shapes]
    blocks = units[0] * windows.count / windows.hop
    transforms = 2.5 * windows.block * np.log2(windows.block) * blocks
    mixing = 4 * windows.block * len(batch.series) * blocks
    done = 2 * (transforms + mixing) + 6 * windows.count * sum(a * b for a, b in pairwise(units))
    dense = len(batch.hours) * (6 * network.size - 2 * network.lengths[0])
    print(
        f"Matrix-product rate {2 * 1024**3 / peak / 1e6:.0f} GFLOP/s; the largest network runs at "
        f"{done / ours / 1e6:.0f}, which does the work of {dense / ours / 1e6:.0f} on dense windows"
    )


def peer(model: nn.Module) -> LevenbergMarquardtModule:
    return LevenbergMarquardtModule(model, MSELoss(), solve_method="cholesky")


def exact_step() -> None:
    random = torch.Generator().manual_seed(0)
    inputs = torch.randn(10, 10_339, generator=random)
    batch = Batch(inputs, np.arange(10_339), 1, inputs.sin().sum(0, keepdim=True) / 2)
    network = Network([10, 26, 1])
    point = NetworkPoint(network, start(network), batch)
    model, x, y = plain(network, point.weights, batch)
    initial = {name: value.clone() for name, value in model.state_dict().items()}

    def theirs() -> None:
        model.load_state_dict(initial)
        peer(model).training_step(x, y)

    ours, other = milliseconds(
        lambda: next(LevenbergMarquardt().steps(point.moved(torch.zeros(())))), theirs
    )
    print(
        f"One exact step, 10-26-1, 10,339 rows: {ours:.1f} ms; "
        f"peer {other:.1f} ms; {other / ours:.1f}x"
    )


def to_the_same_loss(panel: Panel, starts: int, steps: int) -> None:
    overrides = ["protocol=paper", "grid.scenarios=S8", "grid.networks=LM"]
    _, network, batch = next(problems(panel, *overrides))
    for seed in range(starts):
        model, x, y = plain(network, start(network, seed), batch)
        trainer, began = peer(model), time.process_time()
        for _ in range(steps):
            trainer.training_step(x, y)
        theirs, goal = time.process_time() - began, (model(x) - y).square().mean().item()

        began = time.process_time()
        fresh = Batch(batch.series, batch.hours, batch.history, batch.targets)
        points = LevenbergMarquardt().steps(NetworkPoint(network, start(network, seed), fresh))
        reached = any(point.loss <= goal for point in islice(points, 1000))
        ours = time.process_time() - began
        print(
            f"To the peer's loss after {steps} steps ({goal:.3f}), start {seed}: "
            f"{ours:.2f} s{'' if reached else ', not reached'}; peer {theirs:.0f} s; "
            f"{theirs / ours:.0f}x"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path")
    parser.add_argument("--starts", type=int, default=3, help="of the slow peer; 0 skips it")
    options = parser.parse_args()
    threadpool_limits(1)
    torch.set_num_threads(1)
    beijing = read(load_settings([f"data.path={options.path}"]).data).panel
    gradients(beijing)
    product_rate(beijing)
    exact_step()
    to_the_same_loss(beijing, options.starts, steps=8)
