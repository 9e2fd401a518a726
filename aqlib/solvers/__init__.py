"""Full-batch least-squares solvers, and the loop that runs them."""

from typing import Annotated

from pydantic import Field

from aqlib.solvers.descent import Descent
from aqlib.solvers.levenberg_marquardt import BayesianRegularisation, LevenbergMarquardt
from aqlib.solvers.scaled_cg import ScaledConjugateGradient

__all__ = [
    "AnySolver",
    "BayesianRegularisation",
    "Descent",
    "LevenbergMarquardt",
    "ScaledConjugateGradient",
]

AnySolver = Annotated[
    LevenbergMarquardt | BayesianRegularisation | Descent | ScaledConjugateGradient,
    Field(discriminator="name"),
]
