from contextlib import closing

import pytest

from indexer.scanning.pool import LocalPool
from tests.collection import Collection


@pytest.fixture(scope="session")
def shared_pool():
    """One real worker for all scans, since starting it costs more than any of them."""
    with closing(LocalPool(1, timeout=120)) as pool:
        yield pool


@pytest.fixture
def photos(tmp_path, shared_pool):
    return Collection(tmp_path, shared_pool)
