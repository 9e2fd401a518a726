"""The kinds of model that a study can name."""

from typing import Annotated

from pydantic import Field

from aqlib.models.baselines import Climatology, Persistence, Ridge, Yesterday
from aqlib.models.perceptron import Perceptron
from aqlib.models.pooled import Pooled
from aqlib.models.virtual import VirtualStation

Kinds = Perceptron | Pooled | VirtualStation | Ridge | Persistence | Yesterday | Climatology
AnyModel = Annotated[Kinds, Field(discriminator="kind")]
