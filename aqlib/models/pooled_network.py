"""The pooled forecaster's network: city, then station, then lead."""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import silu, softplus

from aqlib.models.pooled_inputs import FLOOR, Inputs
from aqlib.outlook import STEP
from aqlib.schema import Array
from aqlib.scores import MISS

REVERSION = 0.7
"""The share of last week's departure from the training mean that a long lead starts from."""
OUTLOOK_LOST = 0.1
"""The share of training rows that go without their weather forecast, as some days will."""


class Batch(NamedTuple):
    """Inputs gathered for some issue hours, with some stations each and some leads."""

    city: Tensor
    """[row, input]."""
    station: Tensor
    """[row, station, input]."""
    monitor: Tensor
    """[row, station]."""
    lead: Tensor
    """[lead], in days."""
    valid: Tensor
    """[row, lead, input]: the calendar at the hour being forecast."""
    outlook: Tensor
    """[row, lead, input]."""
    habit: Tensor
    """[row, station, lead, pollutant]."""
    latest: Tensor
    """[row, station, 1, pollutant]."""
    week: Tensor

    @classmethod
    def of(cls, inputs: Inputs, hours: Array, monitors: Array, leads: Array) -> Self:
        """`monitors` is [row, station]."""
        hour = hours[:, None]
        week = inputs.week[hour, monitors][:, :, None]
        same_hour = hour - (-leads % 24)
        habit = inputs.habit[same_hour.clip(0)[:, None], monitors[:, :, None]] - week
        arrays = (
            inputs.city[hours],
            inputs.station[hour, monitors],
            monitors,
            (leads / 24).astype(np.float32),
            inputs.calendar[hour + leads],
            inputs.outlook[hour, (leads - 1) // STEP],
            3 * np.nan_to_num(habit),
            inputs.latest[hour, monitors][:, :, None],
            week,
        )
        return cls(*map(torch.from_numpy, arrays))


class PooledNetwork(nn.Module):
    """The city's state is worked out once an hour; each station and lead then costs little."""

    def __init__(self, inputs: Inputs, width: int, noise: float) -> None:
        super().__init__()
        _, monitors, pollutants = inputs.latest.shape
        head = width // 2
        self.noise = noise
        self.city = nn.Linear(inputs.city.shape[-1], width)
        self.city_to_station = nn.Linear(width, width)
        self.station = nn.Linear(inputs.station.shape[-1], width)
        self.identity = nn.Parameter(torch.zeros(monitors, width))
        self.station_to_lead = nn.Linear(width, 2 * head)
        self.lead = nn.Linear(5 + inputs.calendar.shape[-1] + inputs.outlook.shape[-1], head)
        self.habit = nn.Linear(pollutants, head, bias=False)
        self.out = nn.Linear(head, 5 * pollutants)
        self.out.weight.data *= 0.1
        self.fading = nn.Parameter(torch.zeros(pollutants))

    def forward(self, batch: Batch) -> Tensor:
        """Logarithms of the mean, median, lower and upper end: [4, row, station, lead, pollutant].

        The median starts from a blend of the latest value and the week's level, which lets it
        follow episodes and trends beyond the training range.
        """
        city, outlook, days = batch.city, batch.outlook, batch.lead[:, None]
        if self.training:
            city = city + self.noise * torch.randn_like(city)
            outlook = outlook * (torch.rand(len(outlook), 1, 1) > OUTLOOK_LOST)
        city = self._dropout(silu(self.city(self._dropout(city, self.noise))), 0.2)
        own = self.station(batch.station) + self.identity[batch.monitor]
        own = self._dropout(silu(self.city_to_station(city)[:, None] + own), 0.1)
        level, trend = self.station_to_lead(own)[:, :, None].chunk(2, -1)

        turn = torch.pi * days.clamp(max=1)
        shapes = [2 * days.sqrt() - 1, days.log() + 1, (-8 * days).exp(), turn.cos(), turn.sin()]
        timing = torch.cat(shapes, -1).expand(len(city), -1, -1)
        lead = self.lead(torch.cat([timing, batch.valid, outlook], -1))
        hidden = torch.addcmul(level, trend, 2 * days.sqrt() - 1.2)
        hidden = silu(hidden + lead[:, None] + self.habit(batch.habit))

        outputs = self.out(hidden).unflatten(-1, (5, -1)).movedim(-2, 0).contiguous()
        shift, memory, skew, below, above = outputs
        kept = torch.sigmoid(memory + (self.fading - 1.3) * (days.log() + 1.2))
        median = shift + torch.lerp(REVERSION * batch.week, batch.latest, kept)
        centre, reach = median.detach(), days**0.3
        lower, upper = centre - reach * softplus(below), centre + reach * softplus(above)
        return torch.stack([centre + reach * skew, median, lower, upper])

    def _dropout(self, values: Tensor, share: float) -> Tensor:
        """Several times as fast as torch's own on a CPU."""
        if not self.training:
            return values
        return values * ((torch.rand_like(values) > share) / (1 - share))


def forecast_loss(logs: Tensor, observed: Tensor) -> Tensor:
    """Squared error for the mean and pinball loss for the quantiles, over measured values.

    `observed` is in units of each series' mean. Errors grow with the level, so rows with a high
    forecast count for less; that weight depends on the inputs alone and biases nothing.
    """
    values = logs.exp() - FLOOR
    weight = observed.isfinite() * (values[1].detach() + 0.3).rsqrt()
    errors = observed.nan_to_num() - values
    levels = torch.tensor([0.5, MISS / 2, 1 - MISS / 2]).view(3, 1, 1, 1, 1)
    pinball = torch.maximum(levels * errors[1:], (levels - 1) * errors[1:])
    return (weight * (0.1 * weight * errors[0] ** 2 + pinball[0] + pinball.sum(0))).mean()
