import os
import signal

import pytest
from hypothesis import settings

from tests.support.box import Box

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background jobs ignore Ctrl-C, and so would the commands that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _no_real_home(tmp_path_factory):
    """Nothing that a test runs in this process can find the user's own state or agents."""
    os.environ["HOME"] = str(tmp_path_factory.mktemp("no-home"))
    for name in ("WORLDMODEL_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        os.environ.pop(name, None)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def box(tmp_path_factory):
    """One daemon for many tests, each in projects of its own. Do not stop, pause or configure it."""
    with Box(tmp_path_factory.mktemp("box")) as shared:
        yield shared


@pytest.fixture
def own_box(tmp_path):
    """A home that one test may do anything to. An agent that is to call MCP tools needs `handshake=True`."""
    with Box(tmp_path, handshakes=False) as own:
        yield own
