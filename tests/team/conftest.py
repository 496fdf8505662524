from contextlib import ExitStack

import pytest

from tests.support.agents import require
from tests.support.box import Box
from tests.support.postgres import Member, Postgres, new_remote, programs


@pytest.fixture(scope="package")
def server():
    require(programs(), "PostgreSQL: install Debian's or conda-forge's `postgresql`")
    with Postgres() as started:
        yield started


@pytest.fixture(scope="package")
def machines(server, tmp_path_factory):
    with ExitStack() as stack:
        yield [stack.enter_context(Box(tmp_path_factory.mktemp("member"))) for _ in range(3)]


@pytest.fixture
def clones(machines):
    """Ada's, Bo's and Cy's clones of a new remote. Afterwards they leave, so that old teams cost nothing."""
    remote = new_remote()
    members = [Member(box, remote, name) for box, name in zip(machines, ("Ada", "Bo", "Cy"), strict=True)]
    yield members
    for member in members:
        member.leave()


@pytest.fixture
def pair(server, clones):
    return [member.join(server.url()) for member in clones[:2]]
