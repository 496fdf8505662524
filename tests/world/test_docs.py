import re

from tests.world.worlds import MIGRATION, world
from worldmodel.world.planning.policy import policy
from worldmodel.world.slips import warnings

DOCS = MIGRATION.parents[1]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


def test_the_example_of_the_format():
    pool = world(example("world-files.md", "toml"))
    assert warnings(pool) == []
    assert policy(pool).choices[0].call == "upgrade a"


def test_the_example_in_python(monkeypatch):
    monkeypatch.chdir(DOCS.parent)
    names = {}
    exec(example("worlds.md", "python"), names)
    assert len(names["world"].history) == 11
