import pytest

from tests.support.box import Box
from tests.support.endpoint import Endpoint


@pytest.fixture(scope="session")
def _served(tmp_path_factory):
    with Endpoint() as endpoint, Box(tmp_path_factory.mktemp("models")) as box:
        box.env |= {"MY_KEY": "my-own-key", "OPENAI_API_KEY": "stray-key", "ANTHROPIC_API_KEY": "stray-key"}
        box.env |= {"ANTHROPIC_CUSTOM_HEADERS": "X-Other: stray-header", "OPENAI_ORG_ID": "stray-org"}
        yield box, endpoint


@pytest.fixture
def endpoint(_served):
    _served[1].script()
    return _served[1]


@pytest.fixture
def box(_served, endpoint):
    """One daemon, whose worker has the libraries loaded. A test may change its `[models]`."""
    _served[0].configure(endpoint.settings())
    return _served[0]
