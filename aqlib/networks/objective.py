"""A network on a batch, as a least-squares problem for the solvers."""

from functools import cached_property

from torch import Tensor

from aqlib.networks.batch import Batch
from aqlib.networks.curvature import MatrixFreeCurvature, exact_curvature
from aqlib.networks.network import Network, Pass
from aqlib.solvers.base import Curvature, Point

MOST_EXACT_WEIGHTS, MOST_EXACT_WORK = 1000, 1e10


class NetworkPoint(Point):
    def __init__(self, network: Network, weights: Tensor, batch: Batch) -> None:
        self.network, self.weights, self.batch, self.count = network, weights, batch, batch.count
        self.forward = Pass(network, weights, batch.windows)
        self._residuals = batch.residuals(self.forward.output)
        flat = self._residuals.view(-1)
        self.loss = float(flat @ flat) / self.count

    @cached_property
    def gradient(self) -> Tensor:
        return self.forward.pull(self._residuals).mul_(2 / self.count)

    @cached_property
    def curvature(self) -> Curvature:
        if takes_exact_steps(self.network, self.count):
            return exact_curvature(self.forward, self.batch)
        return MatrixFreeCurvature(self.network, self.weights, self.batch, over=self.batch.sample)

    def moved(self, step: Tensor) -> "NetworkPoint":
        return NetworkPoint(self.network, self.weights + step, self.batch)


def takes_exact_steps(network: Network, residuals: int) -> bool:
    return network.size <= MOST_EXACT_WEIGHTS and residuals * network.size**2 <= MOST_EXACT_WORK
