import os
import sys

import pytest

from tests.support.box import git, write_files
from worldmodel.codebase.reading import outline, scope
from worldmodel.codebase.reading.survey import Survey


def test_ignore_files_are_read_as_git_reads_them(tree):
    names = (
        "a.py gen/b.py gen/kept.py sub/c.py sub/d.py sub/deep/d.py x.tmp.py keep.tmp.py local.py out/forced.py out/e.py"
    )
    rules = {".gitignore": "gen/*\r\n!gen/kept.py\r\n*.tmp.py\r\n!\r\nout/\r\n", "sub/.gitignore": "/d.py\n"}
    write_files(tree.root, dict.fromkeys(names.split(), "") | rules)
    git(tree.root, "init", "-q")
    write_files(tree.root, {".git/info/exclude": "local.py\n"})
    git(tree.root, "add", "-f", "out/forced.py")
    listed = set(git(tree.root, "ls-files", "-co", "--exclude-standard", "*.py").split())
    assert set(Survey(str(tree.root), [""]).entries) == listed
    assert set(Survey(str(tree.root), names.split()).entries) == listed


def test_awkward_files_are_reported_and_never_give_a_wrong_no(tree, monkeypatch):
    monkeypatch.setattr(outline, "MAX_PARSED_BYTES", 20_000)
    os.symlink(".", tree.root / "loop")
    os.symlink("self.py", tree.root / "self.py")
    os.mkfifo(tree.root / "pipe.py")
    tree.write(
        {
            ".gitignore": "ignored.py\n",
            "ignored.py": "def hidden(): pass\n",
            "good.py": "def good(): pass\n",
            "latin.py": "# caf\xe9\ndef in_latin(): pass\n".encode("latin-1"),
            "binary.py": bytes(range(256)),
            "wide.py": "def in_wide(): pass\n".encode("utf-16"),
            "huge.py": "x = 1\n" * 5000 + "def in_huge(): pass\n",
            "bundle.js": "function in_bundle(){};" + "a();" * 2000,
            "broken.py": "def before(): pass\nclass in_broken(\n",
            "package.json": "{",
            "node_modules/x/index.js": "function installed() {}",
            "env/pyvenv.cfg": "",
            "env/lib.py": "def installed(): pass\n",
        }
    )
    assert {path: reason for reason, path in tree.index.skipped()} == {
        "loop": "symbolic link",
        "self.py": "symbolic link",
        "pipe.py": "not a file",
        "binary.py": "binary",
        "wide.py": "binary",
        "huge.py": "too large",
        "bundle.js": "minified",
        "broken.py": "not fully parsed",
        "package.json": "not fully parsed",
        "node_modules": "installed packages",
        "env": "installed packages",
    }
    assert set(tree.answers("good", "before", "in_latin")) == {"yes"}
    assert set(tree.answers("in_wide", "in_huge", "in_bundle", "in_broken")) == {"unknown"}
    assert set(tree.answers("invented", "hidden", "installed")) == {"no"}


def test_a_file_too_large_to_read_could_define_anything(tree, monkeypatch):
    monkeypatch.setattr(scope, "MAX_READ_BYTES", 10)
    assert tree.write({"vast.py": "x = 1\n" * 10}).answers("anything") == ["unknown"]


def test_a_submodule_is_unknown_and_a_nested_worktree_is_apart(tree):
    write_files(tree.root, {"lib/x.py": "def in_submodule(): pass\n", "a.py": ""})
    git(tree.root / "lib", "init", "-q")
    git(tree.root / "lib", "add", "-A")
    git(tree.root / "lib", "commit", "-qm", "Begin")
    tree.commit("Begin")
    git(tree.root, "worktree", "add", "-q", "trees/other")
    tree.write({"trees/other/b.py": "def in_other(): pass\n"})
    assert tree.index.skipped() == [("another repository", "trees/other"), ("submodule", "lib/x.py")]
    assert tree.answers("in_submodule", "in_other") == ["unknown", "no"]


def test_secrets_stay_out_of_the_index(tree):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "abcdef"
    write_files(tree.root, {"a.py": f'KEY = "{secret}"\ndef call(token="{secret}"): pass\n', "b.sh": f"echo {secret}"})
    tree.commit(f"Add {secret}")
    assert tree.learn().answers("KEY", "call") == ["yes", "yes"]
    assert not [file for file in tree.path.parent.glob("index.db*") if secret.encode() in file.read_bytes()]


@pytest.mark.skipif(sys.platform != "linux", reason="macOS refuses such names")
def test_a_name_that_is_not_utf8(tree):
    name = os.fsdecode(b"caf\xe9.py")
    write_files(tree.write({"a.py": ""}).root, {name: ""})
    assert tree.update(name).index.skipped() == [("name is not UTF-8", "caf?.py")]
