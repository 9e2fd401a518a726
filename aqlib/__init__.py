"""Air-quality forecasts, virtual stations and gap filling, scored on unseen time."""

__version__ = "0.1.0"
