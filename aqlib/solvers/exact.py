"""Curvature from an explicit matrix, for problems with few weights."""

import torch
from torch import Tensor


class ExactCurvature:
    def __init__(self, matrix: Tensor) -> None:
        self.matrix = matrix.double()

    def solve(self, right: Tensor, damping: float) -> Tensor | None:
        damped = self.matrix.clone()
        damped.diagonal().add_(damping)
        factor, failed = torch.linalg.cholesky_ex(damped)
        if failed:
            return None
        return torch.cholesky_solve(right.double()[:, None], factor)[:, 0].to(right.dtype)

    def effective_parameters(self, ridge: float) -> float:
        eigenvalues = torch.linalg.eigvalsh(self.matrix).clamp(min=0)
        return float((eigenvalues / (eigenvalues + ridge)).sum())
