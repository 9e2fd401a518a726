import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

import aq_tasks  # noqa: F401  (switches usage reporting off before Prefect or MLflow loads)
from aq_flows.config import load_settings
from aqlib import serial
from aqlib.simulate import simulated_city
from aqlib.workspace import Workspace

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
threadpool_limits(1)  # as in a worker


@pytest.fixture(scope="session")
def real_data():
    """The folder of real measurements, which are not part of the repository."""
    folder = os.environ.get("AQ_TEST_DATA")
    if not folder:
        pytest.skip("AQ_TEST_DATA is not set")
    return Path(folder).absolute()


@pytest.fixture(scope="session")
def city():
    return simulated_city(days=120)


@pytest.fixture
def run_here(tmp_path):
    """Run a sweep on a panel in this process, with overrides as they are typed after `aq sweep`."""

    def run(panel, overrides, home="workspace"):
        workspace = Workspace(tmp_path / home, create=True)
        return serial.run_here(load_settings(overrides.split()), panel, workspace)

    return run
