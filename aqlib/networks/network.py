"""A perceptron's shape, and one pass through it with its two Jacobian products."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import torch
from torch import Tensor

from aqlib.networks.activations import HIDDEN, OUTPUT, ActivationName
from aqlib.networks.windows import Windows, inner


class Network:
    """All weights lie in one vector: layer after layer, each as [units, inputs and then bias]."""

    def __init__(
        self,
        sizes: Sequence[int],
        hidden: ActivationName = "tanh",
        output: ActivationName = "identity",
        dtype: torch.dtype = torch.float32,
    ) -> None:
        self.shapes = [(units, inputs + 1) for inputs, units in pairwise(sizes)]
        self.lengths = [units * inputs for units, inputs in self.shapes]
        self.size = sum(self.lengths)
        self.activations = [HIDDEN[hidden]] * (len(sizes) - 2) + [OUTPUT[output]]
        # For each layer but the first: from the state below to this layer's true input, times gain.
        self.folds: list[Tensor] = []
        for units, (below, own) in zip(sizes[1:-1], pairwise(self.activations), strict=True):
            fold = torch.eye(units + 1, dtype=dtype) * below.scale
            fold[:, -1], fold[-1, -1] = below.shift, 1.0
            self.folds.append(own.gain * fold)

    def layers(self, weights: Tensor) -> list[Tensor]:
        """Views of the vector, one matrix a layer."""
        parts = weights.split_with_sizes(self.lengths)
        return [part.view(shape) for part, shape in zip(parts, self.shapes, strict=True)]

    def folded(self, weights: Tensor) -> list[Tensor]:
        """The matrices that act on states."""
        first, *rest = self.layers(weights)
        return [first * self.activations[0].gain, *map(torch.mm, rest, self.folds)]

    def unfolded(self, gradients: Sequence[Tensor]) -> Tensor:
        """The transpose of `folded`."""
        first, *rest = gradients
        parts = [gradient @ fold.T for gradient, fold in zip(rest, self.folds, strict=True)]
        return torch.cat([p.view(-1) for p in (first * self.activations[0].gain, *parts)])


class Pass:
    """A forward pass. J is the derivative of `output` [outputs, columns] by the weights."""

    def __init__(self, network: Network, weights: Tensor, windows: Windows) -> None:
        self.network, self.windows, self.matrices = network, windows, network.folded(weights)
        self.states: list[Tensor] = []
        self.feeds: list[Tensor] = []
        """The same states with a row of ones below, so that one product also adds the bias."""
        for depth, matrix in enumerate(self.matrices):
            feed = weights.new_empty(len(matrix) + 1, windows.count)
            feed[-1] = 1.0
            state = self._product(depth, matrix, feed[:-1])
            self.states.append(network.activations[depth].apply(state))
            self.feeds.append(feed)
        self.output = self.states[-1]

    def push(self, direction: Tensor) -> Tensor:
        """J @ direction."""
        change = direction
        for depth, matrix in enumerate(self.network.folded(direction)):
            own = self._product(depth, matrix, torch.empty_like(self.states[depth]))
            if depth:
                own.addmm_(self.matrices[depth][:, :-1], change)
            change = self.network.activations[depth].chain(own, self.states[depth])
        return change

    def pull(self, seed: Tensor) -> Tensor:
        """Jᵀ @ seed, which is overwritten."""
        gradients = [
            inner(delta, self.feeds[depth - 1]) if depth else self.windows.transposed(delta)
            for depth, delta in self.deltas(seed)
        ]
        return self.network.unfolded(gradients[::-1])

    def deltas(self, seed: Tensor) -> Iterator[tuple[int, Tensor]]:
        """Back-propagate `seed`, which is overwritten, to each layer's sums, from the top down."""
        delta = seed
        for depth in reversed(range(len(self.states))):
            yield depth, self.network.activations[depth].chain(delta, self.states[depth])
            if depth:
                delta = self.matrices[depth][:, :-1].T @ delta

    def inputs(self, depth: int) -> Tensor:
        """What a weight of layer `depth` > 0 multiplies; with `deltas`, a factor of J."""
        return self.network.folds[depth - 1] @ self.feeds[depth - 1]

    def _product(self, depth: int, matrix: Tensor, out: Tensor) -> Tensor:
        if depth:
            return torch.mm(matrix, self.feeds[depth - 1], out=out)
        return self.windows.product(matrix, out)
