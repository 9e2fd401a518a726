"""The kinds of model that a study can name."""

from typing import Annotated

from pydantic import Field

from aqlib.models.baselines import Climatology, Persistence, Ridge, Yesterday
from aqlib.models.perceptron import Perceptron

Kinds = Perceptron | Ridge | Persistence | Yesterday | Climatology
AnyModel = Annotated[Kinds, Field(discriminator="kind")]
