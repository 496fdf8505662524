import pytest

from tests.support.box import git, write_files
from worldmodel.guard.actions import Delete, Opaque, Replacement, Write
from worldmodel.guard.patch import read_patch

CODEX = """*** Begin Patch
*** Add File: a b.txt
+one
+*** Delete File: no
*** Update File: /abs/b.py
@@ def f():
 keep
-old
+new

 end
@@
+more
*** End of File
*** Update File: c
*** Move to: d
*** Delete File: e
*** End Patch"""


@pytest.mark.parametrize("text", [CODEX, "\ufeff" + CODEX.replace("\n", "\r\n")])
def test_codex(text):
    hunks = Replacement("keep\nold\n\nend\n", "keep\nnew\n\nend\n"), Replacement("", "more\n")
    assert read_patch(text, "/p") == [
        Write("/p/a b.txt", "one\n*** Delete File: no\n"),
        Write("/abs/b.py", replacements=hunks),
        *(Write("/p/c"), Delete("/p/c"), Write("/p/d"), Delete("/p/e")),
    ]


def test_what_git_prints(tmp_path):
    write_files(tmp_path, {"changed": "-- a\nb\n", "gone": "g\n", "moved": "m\n", "picture": b"\0a"})
    git(tmp_path, "init")
    git(tmp_path, "add", "-A")
    git(tmp_path, "commit", "-m", "Begin")
    git(tmp_path, "mv", "moved", "renamed")
    git(tmp_path, "rm", "gone")
    write_files(tmp_path, {"changed": "++ c\nb\n", "né w": "n\n", "picture": b"\0b"})
    git(tmp_path, "add", "-A")
    assert set(read_patch(git(tmp_path, "diff", "--cached"), "/p")) == {
        Write("/p/changed", replacements=(Replacement("-- a\nb\n", "++ c\nb\n"),)),
        *(Delete("/p/gone"), Delete("/p/moved"), Write("/p/renamed"), Write("/p/né w", "n\n"), Write("/p/picture")),
    }


def test_a_patch_that_names_no_file_is_opaque():
    assert [type(action) for action in read_patch("+a\n", "/p")] == [Opaque]
