"""Prefect flows, their deployments and the `aq` command."""
