"""Gap fillers: `filler.fill(filler.fit(training_period), panel)`."""

from typing import Annotated

from pydantic import Field

from aqlib.gaps.base import BaseFiller, NoFiller
from aqlib.gaps.evaluation import evaluate, every_filler
from aqlib.gaps.in_time import LinearFiller
from aqlib.gaps.learned import LearnedFiller
from aqlib.gaps.neighbours import neighbour_regressions
from aqlib.gaps.stepwise import StepwiseFiller

Filler = Annotated[
    NoFiller | LinearFiller | StepwiseFiller | LearnedFiller, Field(discriminator="method")
]

__all__ = [
    "BaseFiller",
    "Filler",
    "LearnedFiller",
    "LinearFiller",
    "NoFiller",
    "StepwiseFiller",
    "evaluate",
    "every_filler",
    "neighbour_regressions",
]
