"""Prefect flows, their deployments and the `aq` command."""

import aq_tasks  # noqa: F401  (switches usage reporting off before Prefect loads)
