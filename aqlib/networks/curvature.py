"""A network's Gauss-Newton curvature: written out if it is small, and never formed if not."""

from functools import cached_property

import torch
from torch import Tensor

from aqlib.networks.batch import Batch, gram, spectrum
from aqlib.networks.network import Network, Pass
from aqlib.solvers.exact import ExactCurvature

CHUNK = 2048
"""Columns of the Jacobian that exist at one time."""


def exact_curvature(forward: Pass, batch: Batch) -> ExactCurvature:
    network, rows = forward.network, batch.windows.columns
    dense = len(rows) == batch.windows.count
    inputs = [batch.matrix * network.activations[0].gain]
    inputs += [forward.inputs(depth) for depth in range(1, len(network.shapes))]
    inputs[1:] = inputs[1:] if dense else [part[:, rows] for part in inputs[1:]]
    total = forward.output.new_zeros(network.size, network.size)
    for output in range(len(batch.mask)):
        seed = torch.zeros_like(batch.mask)
        seed[output] = batch.mask[output]
        deltas = [delta if dense else delta[:, rows] for _, delta in forward.deltas(seed)][::-1]
        for start in range(0, len(rows), CHUNK):
            at = slice(start, start + CHUNK)
            jacobian = total.new_empty(network.size, len(rows[at]))
            blocks = jacobian.split_with_sizes(network.lengths)
            for block, delta, part in zip(blocks, deltas, inputs, strict=True):
                torch.mul(delta[:, None, at], part[:, at], out=block.unflatten(0, (len(delta), -1)))
            total += gram(jacobian)
    return ExactCurvature(total / batch.count)


class MatrixFreeCurvature:
    """Solves by conjugate gradients on Jacobian products over the windows of `over`.

    The preconditioner takes each layer's block as (curvature at its sums) ⊗ (covariance of its
    inputs), as in Martens and Grosse (2015). In the factors' eigenbases it is diagonal, so
    another damping costs nothing.
    """

    def __init__(
        self,
        network: Network,
        weights: Tensor,
        batch: Batch,
        over: Batch,
        tolerance: float = 0.1,
        iterations: int = 10,
    ) -> None:
        self.network, self.batch, self.over = network, batch, over
        self.tolerance, self.iterations = tolerance, iterations
        self.forward = Pass(network, weights, over.windows)

    def times(self, vector: Tensor) -> Tensor:
        return self.forward.pull(self.forward.push(vector).mul_(self.over.mask)) / self.over.count

    def solve(self, right: Tensor, damping: float) -> Tensor:
        solution, residual = torch.zeros_like(right), right.clone()
        direction = self._precondition(residual, damping)
        first = size = float(residual @ direction)
        for left in reversed(range(self.iterations)):
            image = self.times(direction).add_(direction, alpha=damping)
            if not (bend := float(direction @ image)) > 0:
                break
            solution.add_(direction, alpha=size / bend)
            if not left:
                break
            eased = self._precondition(residual.sub_(image, alpha=size / bend), damping)
            before, size = size, float(residual @ eased)
            if size <= self.tolerance**2 * first:
                break
            direction = eased.add_(direction, alpha=size / before)
        return solution

    def effective_parameters(self, ridge: float) -> float:
        return sum(float((values / (values + ridge)).sum()) for _, values, _ in self._factors)

    def _precondition(self, vector: Tensor, damping: float) -> Tensor:
        parts = [
            left @ ((left.T @ layer @ right) / (values + damping)) @ right.T
            for layer, (left, values, right) in zip(
                self.network.layers(vector), self._factors, strict=True
            )
        ]
        return torch.cat([part.view(-1) for part in parts])

    @cached_property
    def _factors(self) -> list[tuple[Tensor, Tensor, Tensor]]:
        """For each layer: eigenvectors at its sums, eigenvalues [unit, input], those of inputs."""
        mask, factors = self.over.mask, []
        # Random signs, back-propagated once, have the curvature of all outputs as their covariance.
        signs = torch.empty_like(mask).bernoulli_(generator=torch.Generator().manual_seed(0))
        for depth, delta in self.forward.deltas(signs.mul_(2).sub_(1).mul_(mask)):
            sum_values, sum_vectors = spectrum(delta)
            sum_values *= mask.shape[1] / self.over.count
            if depth:
                input_values, input_vectors = spectrum(self.forward.inputs(depth))
            else:
                input_values, input_vectors = self.batch.input_spectrum
                sum_values *= self.network.activations[0].gain ** 2
            factors.append((sum_vectors, torch.outer(sum_values, input_values), input_vectors))
        return factors[::-1]
