import signal

import pytest

# A shell's background job ignores SIGINT, and so would the processes that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolated_cache(tmp_path_factory, monkeypatch):
    """Point NAQL_CACHE at a temporary directory, so that no test reads or writes the user's cache."""
    monkeypatch.setenv("NAQL_CACHE", str(tmp_path_factory.mktemp("cache")))
