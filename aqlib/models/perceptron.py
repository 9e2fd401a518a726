"""The papers' networks: a multilayer perceptron and a full-batch solver."""

from typing import Annotated, Literal

import torch
from pydantic import Field, NonNegativeFloat, PositiveInt

from aqlib.design import Design
from aqlib.models.base import Fit, Footprint, Model, Prediction, Samples
from aqlib.models.scaled import Scaling, input_width, network_prediction, scaled
from aqlib.networks.activations import INVERSE, ActivationName
from aqlib.networks.network import Network
from aqlib.networks.objective import NetworkPoint, takes_exact_steps
from aqlib.networks.starts import nguyen_widrow, unsaturated
from aqlib.panel import Panel
from aqlib.schema import Array, Schema, Weights
from aqlib.solvers import AnySolver, BayesianRegularisation
from aqlib.solvers.training import train

Units = Annotated[int, Field(ge=1, le=1000)]


class Training(Schema):
    epochs: PositiveInt = 200
    patience: PositiveInt | None = 6
    """Epochs in a row without a better validation loss that end the fit; None never does."""
    bayesian_patience: PositiveInt | None = 6
    """The same for Bayesian regularisation, which MATLAB does not stop."""
    least_gain: NonNegativeFloat = 0.0
    scaling: Scaling = "standard"
    start: Literal["unsaturated", "nguyen_widrow"] = "unsaturated"
    wind_as_vector: bool = True


class Perceptron(Model):
    kind: Literal["perceptron"] = "perceptron"
    hidden: tuple[Units, ...]
    activation: ActivationName = "tanh"
    output_activation: ActivationName = "identity"
    solver: AnySolver
    training: Training = Training()

    def network(self, design: Design) -> Network:
        return Network(self._sizes(design), self.activation, self.output_activation)

    def fit(self, samples: Samples, seed: int) -> Fit:
        rules, network = self.training, self.network(samples.design)
        data = scaled(samples, rules.scaling, rules.wind_as_vector)
        start = self._start(network, data.scalers["target_scaler"], seed)
        bayesian = isinstance(self.solver, BayesianRegularisation)
        trained = train(
            self.solver,
            NetworkPoint(network, start, data.train),
            rules.epochs,
            lambda weights: NetworkPoint(network, weights, data.validation).loss,
            rules.bayesian_patience if bayesian else rules.patience,
            rules.least_gain,
        )
        return Fit(
            data.scalers | {"network": trained.weights.numpy()},
            trained.epochs,
            trained.stop.value,
            {"train_loss": trained.train_loss, "validation_loss": trained.validation_loss},
        )

    def predict(self, weights: Weights, panel: Panel, design: Design, hours: Array) -> Prediction:
        wind_as_vector = self.training.wind_as_vector
        return network_prediction(
            self.network(design), weights, panel, design, hours, wind_as_vector
        )

    def footprint(self, design: Design, rows: int) -> Footprint:
        """Typical of the papers' studies on one core of 2021."""
        network = self.network(design)
        exact = self.solver.name in ("lm", "br") and takes_exact_steps(network, rows)
        per_row = 7e-10 * network.size**2 if exact else 6e-7 * sum(self._sizes(design)[1:])
        return Footprint(0.05 + rows * per_row, network.size)

    def traits(self, design: Design) -> dict[str, str | int]:
        return {
            "topology": "-".join(map(str, self._sizes(design))),
            "hidden": sum(self.hidden),
            "activation": self.activation,
            "output_activation": self.output_activation,
        }

    def _start(self, network: Network, target_scaler: Array, seed: int) -> torch.Tensor:
        random = torch.Generator().manual_seed(seed)
        if self.training.start == "nguyen_widrow":
            return nguyen_widrow(network, random)
        # From far above the mean, the first step would throw a bounded output into its flat tail.
        centre, spread, mean = torch.tensor(target_scaler)
        level = ((mean - centre) / spread).nan_to_num().mean()
        return unsaturated(network, random, float(INVERSE[self.output_activation](level)))

    def _sizes(self, design: Design) -> list[int]:
        inputs = input_width(design, self.training.wind_as_vector)
        return [inputs, *self.hidden, len(design.targets) * len(design.leads)]
