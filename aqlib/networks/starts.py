"""Starting weights."""

import torch
from torch import Generator, Tensor

from aqlib.networks.network import Network

FIRST = 1.0
LAST = 1.0


def unsaturated(network: Network, random: Generator) -> Tensor:
    """Normal weights that keep each unit's sum at about the size of one of its inputs."""
    weights = torch.randn(network.size, generator=random)
    for layer in network.layers(weights):
        layer /= layer.shape[1] ** 0.5
        layer[:, -1] = 0.0
    network.layers(weights)[0].mul_(FIRST)
    network.layers(weights)[-1].mul_(LAST)
    return weights


def nguyen_widrow(network: Network, random: Generator) -> Tensor:
    """Spread the hidden units' active ranges over inputs between -1 and 1 (Nguyen and Widrow 1990)."""
    weights = torch.rand(network.size, generator=random) * 2 - 1
    for layer in network.layers(weights)[:-1]:
        slopes = layer[:, :-1]
        units, inputs = slopes.shape
        length = 1.4 * units ** (1 / inputs)
        slopes *= length / slopes.norm(dim=1, keepdim=True)
        layer[:, -1] = length * torch.linspace(-1, 1, units) * slopes[:, 0].sign() * (units > 1)
    return weights


STARTS = {"unsaturated": unsaturated, "nguyen_widrow": nguyen_widrow}
