import pytest

from tests.support.box import git
from worldmodel.codebase.questions.past import highlights, past_of
from worldmodel.codebase.reading.history import is_fix


def past(tree, path):
    return past_of(tree.learn().index, str(tree.root), path, 5)


@pytest.fixture
def grown(tree):
    tree.commit("Begin", "api.py", "schema.sql", "notes.md", "other.py")
    for subject in ("Add paging", "Fix crash on an empty page", "Add sorting"):
        tree.commit(subject, "api.py", "schema.sql")
    tree.commit("Fix typo", "api.py", "notes.md")
    tree.commit("Reformat", "api.py", "other.py", *(f"bulk/{number}.py" for number in range(40)))
    return tree


def test_partners_and_bugs_on_the_first_day(grown):
    found = past(grown, "api.py")
    assert [(p.file, p.reason) for p in found.partners] == [
        ("schema.sql", "changed with it in 3 of 4 commits"),
        ("notes.md", "changed with it in 1 of 4 commits"),
    ]
    assert [bug.text for bug in found.bugs] == ["Fix crash on an empty page"]
    assert [p.file for p in highlights(grown.index, str(grown.root), "api.py").partners] == ["schema.sql"]


def test_history_follows_a_rename_and_a_switch_of_branches(grown):
    before = past(grown, "api.py")
    git(grown.root, "checkout", "-qb", "side")
    git(grown.root, "mv", "api.py", "wéb api.py")
    git(grown.root, "rm", "-q", "notes.md")
    grown.commit("Move")
    grown.commit("Fix a leak", "wéb api.py")
    moved = past(grown, "wéb api.py")
    assert [bug.text for bug in moved.bugs] == ["Fix a leak", "Fix crash on an empty page"]
    assert [partner.file for partner in moved.partners] == ["schema.sql"]
    git(grown.root, "checkout", "-q", "main")
    assert past(grown, "api.py") == before


def test_a_shallow_clone_says_so_until_it_is_deepened(grown, tmp_path):
    origin = grown.root.rename(tmp_path / "origin")
    git(tmp_path, "clone", "-q", "--depth=1", origin.as_uri(), grown.root)
    found = past(grown, "api.py")
    assert not found.partners
    assert "shallow" in found.note
    git(grown.root, "fetch", "-q", "--unshallow")
    found = past(grown, "api.py")
    assert (found.partners[0].file, found.note) == ("schema.sql", "")


def test_no_git_and_no_commits(tree):
    assert "no git history" in past(tree.write({"a.py": ""}), "a.py").note
    git(tree.root, "init", "-q")
    assert "no git history" in past(tree, "a.py").note


@pytest.mark.parametrize(
    "subject", ["fix(auth): expire tokens", "Fixed #12 -- Prevented a loop.", "Avoid a deadlock", 'Revert "Add cache"']
)
def test_fixes(subject):
    assert is_fix(subject)


@pytest.mark.parametrize(
    "subject", ["Add a prefix option", "Add fixtures", "Fix typos", "docs: fix link", "Add debug log"]
)
def test_not_fixes(subject):
    assert not is_fix(subject)
