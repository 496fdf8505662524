import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pathspec import PathSpec

from worldmodel.errors import UserError
from worldmodel.guard.globs import GlobIndex, check_glob, expand_braces
from worldmodel.guard.history import History
from worldmodel.guard.scene import Scene

SCENE = Scene("/project", "/home", History())
names = st.sampled_from(["a", "ab", "a.b", "b", ".a"])
steps = names | st.sampled_from(["*", "**", "*.b", "a*", "*a*", "?", "[ab]", "a\\.b"])
globs = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "/"]),
    st.lists(steps, min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "/"]),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(globs, max_size=8), st.lists(names, min_size=1, max_size=4).map("/".join))
def test_the_index_finds_what_trying_every_glob_finds(globs, path):
    expected = {
        number for number, glob in enumerate(globs) if PathSpec.from_lines("gitignore", [glob]).match_file(path)
    }
    assert GlobIndex([[glob] for glob in globs]).matching(f"/project/{path}", SCENE) == expected


def test_where_globs_start():
    index = GlobIndex([["a"], ["./a"], ["~/a"], ["//a"], ["*.{js,ts}"]])
    found = [index.matching(path, SCENE) for path in ("/project/a", "/project/b/a", "/home/a", "/a", "/project/b.ts")]
    assert found == [{0, 1}, {0}, {2}, {3}, {4}]


def test_braces():
    assert expand_braces("a{b,c{1..2}}{}") == ["ab{}", "ac1{}", "ac2{}"]


@pytest.mark.parametrize("glob", ["", "{a,b}" * 20])
def test_an_unusable_glob_is_reported(glob):
    with pytest.raises(UserError):
        check_glob(glob)
