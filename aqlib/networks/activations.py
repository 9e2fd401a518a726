"""Activation functions, in place, with derivatives that need only the function's value."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import torch
from torch import Tensor

ActivationName = Literal["identity", "logistic", "tanh", "exponential"]


class Activation(NamedTuple):
    """The function `scale * apply(gain * z) + shift`.

    A layer keeps only `apply(gain * z)`, its state; the three constants go into the weights.
    """

    apply: Callable[[Tensor], Tensor]
    chain: Callable[[Tensor, Tensor], Tensor]
    """Multiplies its first argument, in place, by the slope of `apply` at the given state."""
    gain: float = 1.0
    scale: float = 1.0
    shift: float = 0.0


def _logistic_chain(delta: Tensor, state: Tensor) -> Tensor:
    return torch.ops.aten.sigmoid_backward.grad_input(delta, state, grad_input=delta)


def _tanh_chain(delta: Tensor, state: Tensor) -> Tensor:
    return torch.ops.aten.tanh_backward.grad_input(delta, state, grad_input=delta)


OUTPUT: dict[ActivationName, Activation] = {
    "identity": Activation(lambda z: z, lambda delta, _: delta),
    "logistic": Activation(Tensor.sigmoid_, _logistic_chain),
    "tanh": Activation(Tensor.tanh_, _tanh_chain),
    "exponential": Activation(lambda z: z.clamp_(-30, 30).exp_(), Tensor.mul_),
}
# tanh z = 2 sigmoid(2z) - 1, and torch's sigmoid is three times as fast as its tanh.
HIDDEN = OUTPUT | {"tanh": OUTPUT["logistic"]._replace(gain=2.0, scale=2.0, shift=-1.0)}

INVERSE: dict[ActivationName, Callable[[Tensor], Tensor]] = {
    "identity": lambda value: value,
    "logistic": lambda value: value.logit(1e-3),
    "tanh": lambda value: value.clamp(-0.999, 0.999).atanh(),
    "exponential": lambda value: value.clamp(min=1e-3).log(),
}
