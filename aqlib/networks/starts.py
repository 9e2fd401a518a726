"""Starting weights."""

import torch
from torch import Generator, Tensor

from aqlib.networks.network import Network


def unsaturated(network: Network, random: Generator, output_bias: float = 0.0) -> Tensor:
    """Normal weights that keep each unit's sum no larger than one of its inputs.

    The first and last layers start smaller still: a fit that is stopped early keeps part of its
    start as noise.
    """
    weights = torch.randn(network.size, generator=random)
    layers = network.layers(weights)
    for layer in layers:
        layer /= layer.shape[1] ** 0.5
        layer[:, -1] = 0.0
    layers[0] *= 0.3
    layers[-1] *= 0.3
    layers[-1][:, -1] = output_bias
    return weights


def nguyen_widrow(network: Network, random: Generator) -> Tensor:
    """Spread the units' active ranges over inputs from -1 to 1 (Nguyen and Widrow 1990)."""
    weights = torch.rand(network.size, generator=random) * 2 - 1
    for layer in network.layers(weights)[:-1]:
        slopes = layer[:, :-1]
        units, inputs = slopes.shape
        length = 1.4 * units ** (1 / inputs)
        slopes *= length / slopes.norm(dim=1, keepdim=True)
        layer[:, -1] = length * torch.linspace(-1, 1, units) * slopes[:, 0].sign() * (units > 1)
    return weights
