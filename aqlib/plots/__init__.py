"""Plots. Each takes a tidy table and returns a matplotlib `Figure`, without touching pyplot."""

from aqlib.plots.measurements import (
    capture_map,
    component_loadings,
    concentration_histogram,
    correlation_matrix,
    monthly_means,
    regression_scatter,
    seasonal_boxes,
    station_map,
)
from aqlib.plots.models import (
    error_against_size,
    error_against_time,
    error_heat_map,
    input_importance,
    learning_curves,
    score_boxes,
    skill_intervals,
)
from aqlib.plots.style import save_figure
from aqlib.plots.verification import (
    conditional_quantiles,
    forecast_series,
    observed_against_predicted,
    quality_indicators,
    reliability_diagram,
    skill_by_lead,
    taylor_diagram,
)

__all__ = [
    "capture_map",
    "component_loadings",
    "concentration_histogram",
    "conditional_quantiles",
    "correlation_matrix",
    "error_against_size",
    "error_against_time",
    "error_heat_map",
    "forecast_series",
    "input_importance",
    "learning_curves",
    "monthly_means",
    "observed_against_predicted",
    "quality_indicators",
    "regression_scatter",
    "reliability_diagram",
    "save_figure",
    "score_boxes",
    "seasonal_boxes",
    "skill_by_lead",
    "skill_intervals",
    "station_map",
    "taylor_diagram",
]
