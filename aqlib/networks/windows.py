"""The first layer: products with a matrix whose columns are windows of hourly series.

A window holds `history` hours of each series, oldest first, and then a 1 for the bias.
Activations are laid out as units x columns, the fast way round for the transposed product.
"""

from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from aqlib.schema import Array


class Windows(Protocol):
    count: int
    """Columns in all. Some may be windows that nobody asked for."""
    columns: Tensor
    """The column of each issue hour that was asked for."""

    def product(self, weights: Tensor, out: Tensor) -> Tensor:
        """weights @ X, written to `out`."""

    def transposed(self, deltas: Tensor) -> Tensor:
        """deltas @ Xᵀ."""


def windows_of(series: Tensor, hours: Array, history: int) -> Windows:
    """The quicker form for these issue `hours` of the NaN-free `series` [series, hour]."""
    stride = int(np.gcd.reduce(np.diff(hours), initial=0)) or 1
    spanned = (hours[-1] - hours[0]) // stride + 1
    if history // stride >= 8 and len(hours) >= max(256, 0.3 * spanned):
        return Convolution(series, hours, history, stride)
    return Dense(series, hours, history)


def inner(left: Tensor, right: Tensor) -> Tensor:
    """left @ rightᵀ for long rows, where NumPy beats torch, and halves the work if they are one."""
    with np.errstate(all="ignore"):
        return torch.from_numpy(left.numpy() @ right.numpy().T)


class Dense:
    def __init__(self, series: Tensor, hours: Array, history: int) -> None:
        self.count, self.columns = len(hours), torch.arange(len(hours))
        places = torch.tensor(np.add.outer(np.arange(1 - history, 1), hours))
        self.matrix = pad(series[:, places].flatten(0, 1), (0, 0, 0, 1), value=1.0)

    def product(self, weights: Tensor, out: Tensor) -> Tensor:
        return torch.mm(weights, self.matrix, out=out)

    def transposed(self, deltas: Tensor) -> Tensor:
        return inner(deltas, self.matrix)


class Convolution:
    """Overlapping windows, never built: overlap-save on spectra that are computed once.

    Windows that are `stride` hours apart are neighbours in the series folded `stride` times,
    where each series becomes `stride` channels and a window spans fewer taps.
    """

    def __init__(self, series: Tensor, hours: Array, history: int, stride: int = 1) -> None:
        self.history, self.stride, self.taps = history, stride, -(-history // stride)
        self.block = 1 << (6 * self.taps).bit_length()
        self.hop = self.block - self.taps + 1
        self.columns = torch.tensor((hours - hours[0]) // stride)
        blocks = int(self.columns[-1]) // self.hop + 1
        self.count = blocks * self.hop

        # Later hours are cut off, or their rounding error would spread through the last block.
        used = series[:, hours[0] + 1 - history : hours[-1] + 1]
        folded = self._folded(used, self.count + self.taps - 1)
        spectra = torch.fft.rfft(folded.unfold(-1, self.block, self.hop), norm="forward")
        self.spectra = spectra.permute(2, 0, 1).contiguous()  # [frequency, channel, block]
        self.adjoint = self.spectra.mH.resolve_conj().contiguous()

    def product(self, weights: Tensor, out: Tensor) -> Tensor:
        kernels = self._folded(weights[:, :-1].unflatten(1, (-1, self.history)), self.taps)
        response = torch.fft.rfft(kernels, self.block).conj_physical_()
        spectrum = response.permute(2, 0, 1).contiguous() @ self.spectra
        spectrum[0].add_(weights[:, -1:])
        blocks = torch.fft.irfft(spectrum.permute(1, 2, 0), norm="forward")
        out.view(len(out), -1, self.hop).copy_(blocks[..., : self.hop])
        return out

    def transposed(self, deltas: Tensor) -> Tensor:
        spectrum = torch.fft.rfft(deltas.view(len(deltas), -1, self.hop), self.block)
        response = spectrum.permute(2, 0, 1).contiguous() @ self.adjoint
        kernels = torch.fft.irfft(response.conj_physical_().permute(1, 2, 0), norm="forward")
        unfolded = kernels[..., : self.taps].unflatten(1, (-1, self.stride)).mT.flatten(2)
        bias = spectrum[..., 0].real.sum(1, keepdim=True)
        return torch.cat([unfolded[..., : self.history].flatten(1), bias], dim=1)

    def _folded(self, hourly: Tensor, length: int) -> Tensor:
        """[..., series, hour] as [..., channel, length], padded with zeros."""
        padded = pad(hourly, (0, length * self.stride - hourly.shape[-1]))
        return padded.unflatten(-1, (length, self.stride)).mT.flatten(-3, -2)
