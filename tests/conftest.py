import os
from pathlib import Path

import pytest
from hypothesis import settings

import summlens
from summlens.pipeline import DATA
from tests.stores import scored

settings.register_profile("quick", max_examples=120, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def demo():
    return summlens.open(DATA / "demo" / "store")


@pytest.fixture
def score(tmp_path_factory):
    """Scores rows through a real file into a real store."""
    return lambda rows, **options: scored(tmp_path_factory.mktemp("run"), rows, **options)


@pytest.fixture(scope="session")
def public_data():
    if not os.environ.get("SUMMLENS_DATA"):
        pytest.skip("SUMMLENS_DATA does not name a folder of public data")
    return Path(os.environ["SUMMLENS_DATA"])
