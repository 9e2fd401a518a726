"""A network's Gauss-Newton curvature: written out if it is small, and never formed if not."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import torch
from torch import Tensor

from aqlib.networks.batch import Batch, spectrum
from aqlib.networks.network import Network, Pass
from aqlib.networks.windows import inner
from aqlib.solvers.exact import ExactCurvature

CHUNK = 6000
"""Columns of the Jacobian that exist at one time."""


class Effort(NamedTuple):
    """A solve ends when its residual has shrunk to `tolerance`, or after `iterations`."""

    tolerance: float
    iterations: int


STEP = Effort(0.3, 5)
"""A rough step is enough: it is tried on the whole batch, and the next epoch corrects it."""
TRACE = Effort(0.3, 40)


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
            total += inner(jacobian, jacobian)
    return ExactCurvature(total / batch.count)


class MatrixFreeCurvature:
    """Solves by conjugate gradients on Jacobian products over the windows of `over`.

    The preconditioner takes each layer's block as (curvature at its sums) ⊗ (covariance of its
    inputs), as in Martens and Grosse (2015). In the factors' eigenbases it is diagonal, so
    another damping costs nothing.
    """

    def __init__(
        self, network: Network, weights: Tensor, batch: Batch, over: Batch, effort: Effort = STEP
    ) -> None:
        self.network, self.batch, self.over, self.effort = network, batch, over, effort
        self.forward = Pass(network, weights, over.windows)

    def times(self, vector: Tensor) -> Tensor:
        return self.forward.pull(self.forward.push(vector).mul_(self.over.mask)) / self.over.count

    def solve(self, right: Tensor, damping: float) -> Tensor:
        return self._conjugate_gradients(right, damping, self.effort)

    def effective_parameters(self, ridge: float) -> float:
        """A stochastic trace; the preconditioner's eigenvalues overstate γ by up to a third.

        With A = H + ridge I, random b of covariance H and c of covariance ridge I, and
        x = A⁻¹ (b + c), bᵀx has the mean γ and (b + c)ᵀx the number of weights. An unfinished
        solve lowers both alike, so their ratio settles early.
        """
        b = self.forward.pull(_signs(self.over.mask.shape) * self.over.mask) / self.over.count**0.5
        both = b + ridge**0.5 * _signs(b.shape)
        x = self._conjugate_gradients(both, ridge, TRACE)
        return len(b) * min(max(float(b @ x) / float(both @ x), 0.0), 1.0)

    def _conjugate_gradients(self, right: Tensor, damping: float, effort: Effort) -> Tensor:
        solution, residual = torch.zeros_like(right), right.clone()
        direction = self._precondition(residual, damping)
        first = size = float(residual @ direction)
        for left in reversed(range(effort.iterations)):
            image = self.times(direction).add_(direction, alpha=damping)
            if not (bend := float(direction @ image)) > 0:
                break
            solution.add_(direction, alpha=size / bend)
            if not left:
                break
            eased = self._precondition(residual.sub_(image, alpha=size / bend), damping)
            before, size = size, float(residual @ eased)
            if size <= effort.tolerance**2 * first:
                break
            direction = eased.add_(direction, alpha=size / before)
        return solution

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
        for depth, delta in self.forward.deltas(_signs(mask.shape) * mask):
            sum_values, sum_vectors = spectrum(delta)
            sum_values *= mask.shape[1] / self.over.count
            if depth:
                input_values, input_vectors = spectrum(self.forward.inputs(depth))
            else:
                input_values, input_vectors = self.batch.input_spectrum
                sum_values *= self.network.activations[0].gain ** 2
            factors.append((sum_vectors, torch.outer(sum_values, input_values), input_vectors))
        return factors[::-1]


@lru_cache(maxsize=4)
def _signs(shape: torch.Size) -> Tensor:
    """Random ±1, the same whenever the shape is."""
    return torch.randint(2, shape, generator=torch.Generator().manual_seed(len(shape))) * 2.0 - 1
