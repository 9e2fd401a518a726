"""A small network that decides how much of each offer to take.

It puts out weights, not values. So it can copy a neighbour exactly, and it follows its offers
beyond the range that it was trained on, where a plain network would level off.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding, linear, relu

from aqlib.gaps.clues import Clues
from aqlib.schema import Array, Weights

PREFIX = "blend."
LEARNING_RATE = 3e-3


def blend(weights: Weights, clues: Clues) -> Array:
    """[row, quantile]."""
    layers = {
        name.removeprefix(PREFIX): torch.tensor(array)
        for name, array in weights.items()
        if name.startswith(PREFIX)
    }
    return _forward(layers, *map(torch.from_numpy, clues)).numpy()


def train_blend(
    clues: Clues,
    truth: Array,
    importance: Array,
    random: np.random.Generator,
    *,
    kinds: int = 1,
    steps: int,
    hidden: int = 128,
    batch: int = 512,
    quantiles: Sequence[float] = (0.5,),
    decay: float = 0.05,
) -> Weights:
    """Minimise the pinball loss, each row weighted by its `importance`, with AdamW."""

    def drawn(rows: int, columns: int, size: float) -> Tensor:
        return torch.tensor(random.normal(0, size, (rows, columns)), dtype=torch.float32)

    inputs, outputs = clues.context.shape[1], (clues.offers.shape[1] + 1) * len(quantiles)
    layers = {
        "first": drawn(hidden, inputs, (3 * inputs) ** -0.5),
        "first_bias": drawn(kinds, hidden, 0.3),
        "second": drawn(hidden, hidden, (3 * hidden) ** -0.5),
        "second_bias": drawn(kinds, hidden, 0.3),
        "last": torch.zeros(outputs, hidden),  # an untrained network corrects nothing
        "last_bias": torch.zeros(outputs),
    }
    parameters = [layer.requires_grad_() for layer in layers.values()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=decay, fused=True)
    answers = np.stack([truth, importance / importance.mean()], axis=1, dtype=np.float32)
    columns, levels = (
        [torch.from_numpy(part) for part in (*clues, answers)],
        torch.tensor(quantiles),
    )

    for step in range(steps):
        ramp = min(10 * (step + 1) / steps, (1 + np.cos(np.pi * step / steps)) / 2)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * ramp
        rows = torch.from_numpy(random.integers(len(truth), size=batch))
        offers, context, kind, answer = (column.index_select(0, rows) for column in columns)
        miss = answer[:, :1] - _forward(layers, offers, context, kind)
        optimiser.zero_grad()
        (answer[:, 1:] * miss * (levels - (miss < 0).float())).mean().backward()
        optimiser.step()
    return {PREFIX + name: layer.detach().numpy() for name, layer in layers.items()}


def _forward(layers: dict[str, Tensor], offers: Tensor, context: Tensor, kind: Tensor) -> Tensor:
    first = relu(linear(context, layers["first"]) + embedding(kind, layers["first_bias"]))
    second = relu(linear(first, layers["second"]) + embedding(kind, layers["second_bias"]))
    shares = linear(first + second, layers["last"], layers["last_bias"]) / 5
    shares = shares.unflatten(1, (-1, offers.shape[1] + 1))  # [row, quantile, constant and offers]
    return shares[..., 0] + (shares[..., 1:] * offers[:, None]).sum(dim=2)
