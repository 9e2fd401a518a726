"""Families of one-layer perceptrons: every size in a range, or shapes drawn at random."""

import random
from typing import Literal, Self

from pydantic import Field, model_validator

from aqlib.models.perceptron import Perceptron, Training, Units
from aqlib.networks.activations import ActivationName
from aqlib.schema import Schema
from aqlib.solvers import AnySolver


class Search(Schema):
    kind: Literal["search"] = "search"
    smallest: Units
    largest: Units
    draws: int | None = Field(None, ge=1, le=10_000)
    """How many shapes to draw; None takes each size once."""
    activations: tuple[ActivationName, ...] = Field(("tanh",), min_length=1)
    output_activations: tuple[ActivationName, ...] = Field(("identity",), min_length=1)
    solver: AnySolver
    training: Training = Training()

    @model_validator(mode="after")
    def _sizes_ascend(self) -> Self:
        if self.smallest > self.largest:
            raise ValueError("smallest is above largest")
        return self

    def numbers(self) -> range:
        """A member's number is its size, or else the count of its draw."""
        return range(1, self.draws + 1) if self.draws else range(self.smallest, self.largest + 1)

    def member(self, number: int, seed: int) -> Perceptron:
        draw = random.Random(seed)
        return Perceptron(
            hidden=(draw.randint(self.smallest, self.largest) if self.draws else number,),
            activation=draw.choice(self.activations),
            output_activation=draw.choice(self.output_activations),
            solver=self.solver,
            training=self.training,
        )
