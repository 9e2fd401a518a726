import os
from pathlib import Path

import pytest
from hypothesis import settings

import aq_tasks  # noqa: F401  (switches usage reporting off before Prefect or MLflow loads)
from aqlib.simulate import simulated_city

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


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
