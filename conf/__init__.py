"""Hydra config groups. Data only: no code lives here."""
