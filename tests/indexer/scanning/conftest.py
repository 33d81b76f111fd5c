from contextlib import closing

import pytest

from devtools.made_files import Collection
from indexer.scanning.pool import LocalPool


@pytest.fixture(scope="session")
def shared_pool():
    """One real worker for all scans, since starting it costs more than any of them."""
    with closing(LocalPool(1, timeout=120)) as pool:
        yield pool


@pytest.fixture
def photos(tmp_path, shared_pool):
    return Collection(tmp_path, shared_pool)
