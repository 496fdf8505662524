from contextlib import ExitStack, closing

import pytest

from tests.support.box import git, write_files
from worldmodel.codebase.questions.impact import impact
from worldmodel.codebase.questions.lookup import find_symbol
from worldmodel.store.index_reader import IndexReader
from worldmodel.workers.codebase.indexing import update_code, update_history
from worldmodel.workers.codebase.questions import import_graph


class Tree:
    """A folder and its index, with no daemon."""

    def __init__(self, folder, stack):
        self.root, self.path, self._stack = folder / "project", folder / "index.db", stack
        self.root.mkdir()

    def write(self, files):
        write_files(self.root, files)
        return self.update()

    def update(self, *scopes):
        update_code(self.path, str(self.root), list(scopes or [""]))
        self.index = self._stack.enter_context(closing(IndexReader(self.path)))
        return self

    def commit(self, subject, *touched):
        if not (self.root / ".git").exists():
            git(self.root, "init", "-qb", "main")
        for path in touched:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            with (self.root / path).open("a") as file:
                file.write(f"# {path}\n")
        git(self.root, "add", "-A")
        git(self.root, "commit", "-qm", subject)

    def learn(self):
        self.update()
        update_history(self.path, str(self.root))
        return self

    def find(self, name):
        return find_symbol(self.index, name)

    def answers(self, *names):
        return [self.find(name).answer for name in names]

    def impact(self, path, symbol="", limit=10):
        return impact(self.index, str(self.root), path, symbol, limit)

    @property
    def edges(self):
        return set(import_graph(self.index).imports)


@pytest.fixture
def tree(tmp_path):
    with ExitStack() as stack:
        yield Tree(tmp_path, stack)
