import signal

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
# Hypothesis also draws on the constants of whatever modules are loaded, which differ from run to run.
providers._get_local_constants = lambda: providers._local_constants

# A run in the background ignores Ctrl-C, and so would the commands that tests stop with it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _no_default_index(tmp_path, monkeypatch):
    """A test that forgets to name its index must not touch the developer's own."""
    monkeypatch.setenv("INDEXER_INDEX", str(tmp_path / "default.index"))
