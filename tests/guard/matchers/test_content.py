import os

import msgspec
import pytest
import re2
from hypothesis import given
from hypothesis import strategies as st

from tests.support.content import ROOT, stops
from worldmodel.errors import UserError
from worldmodel.guard.actions import Delete, Patch, Replacement, Shell, Write
from worldmodel.guard.content import comparison
from worldmodel.guard.content.compile import check, needle_finder
from worldmodel.guard.history import History
from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.content import ContentMatcher, ContentPattern
from worldmodel.guard.scene import Scene
from worldmodel.guard.unfold import unfold

FILLER = "let a = 1\n" * 200


def details(files, *calls, value="console.log", **fields):
    scene = Scene(ROOT, "/home", History(), earlier={f"{ROOT}/{name}": text.encode() for name, text in files.items()})
    hits = ContentMatcher([ContentPattern(value=value, **fields)]).hits(unfold(calls, "/home"), scene)
    return [hit.detail for hit in hits]


def edited(text, old, new, name="a.ts", **fields):
    return details({name: text}, Write(f"{ROOT}/{name}", replacements=(Replacement(old, new),)), **fields)


def test_the_new_line_is_the_one_reported():
    assert edited("console.log(1)\nb()\n", "b()", "console.log(2)") == ["adds `console.log(2)` to a.ts"]


def test_a_violation_that_is_kept_changed_or_moved_is_not_new():
    text = f"console.log(1)\n{FILLER}b()\n"
    assert not edited(text, "b()", "c()")
    assert not edited(text, "console.log(1)", "if (a) console.log(2)")
    assert not details({"a.ts": text}, Write(f"{ROOT}/a.ts", f"{FILLER}b()\n  console.log(1)\n"))


def test_moving_a_line_to_another_file_is_not_new_but_copying_it_is():
    files, new = {"a.ts": "console.log(1)\n"}, Write(f"{ROOT}/b.ts", "console.log(1)\n")
    assert not details(files, new, Delete(f"{ROOT}/a.ts"))
    assert not details(files, new, Write(f"{ROOT}/a.ts", ""))
    assert details(files, new)


def test_a_fragment_is_read_where_it_lands():
    assert not edited(f"/*\n{FILLER}HERE\n*/", "HERE", "console.log(1)")
    assert not edited(f"`{FILLER}HERE`", "HERE", "console.log(1)")
    assert edited(f"{FILLER}console.info(1)\n{FILLER}", "info", "log")
    assert not edited(f"{FILLER}`\nHERE\n`\nconsole.log(1)", "HERE", "b()")
    assert edited("// console.log(1)\n", "// ", "")
    assert edited(f"/* off\n{FILLER}console.log(1)\n// */", "/* off", "")


def test_a_fragment_that_cannot_be_placed_is_judged_alone():
    assert edited("b()\n", "absent", "console.log(1)")
    assert not edited("b()\n", "console.log(0)", "console.log(1)")


def test_patches_and_heredocs_are_edits_too(tmp_path):
    patch = "*** Begin Patch\n*** Update File: a.ts\n@@\n b()\n+console.log(1)\n*** End Patch"
    assert details({"a.ts": "b()\n"}, Patch(patch, ROOT))
    assert not details({"a.ts": "/*\nb()\n*/\n"}, Patch(patch, ROOT))
    assert details({}, Shell("cat >> a.ts <<'A'\nconsole.log(1)\nA", ROOT))
    assert details({}, Shell("printf console. > a.ts; echo 'log(1)' >> a.ts", ROOT))


def test_text_that_only_running_would_reveal_is_not_guessed_at():
    call = Shell('printf "%s" "$(./notice)" > a.ts', ROOT)
    assert not details({}, call, value="// Copyright", form="header")
    assert not any(details({}, call, value=name, form="concept") for name in ("non-ascii", "missing-final-newline"))


def test_line_ends_and_a_byte_order_mark_change_nothing():
    assert not edited("\ufeff/*\r\nb()\r\nc()\r\n*/\r\n", "b()\nc()", "console.log(1)")
    assert edited("\ufeffa = 1\r\nb = 2\r\n", "a = 1\r\n", "import os\n", "a.py", value="os", form="import")


def test_what_is_no_regular_file_does_not_block(tmp_path):
    os.mkfifo(tmp_path / "a.ts")
    matcher = ContentMatcher([ContentPattern(value="console.log")])
    assert matcher.hits([Write(f"{tmp_path}/a.ts", "console.log(1)")], Scene(str(tmp_path), "/home", History()))


@pytest.mark.parametrize(
    ("where", "expected"),
    [("auto", "code"), ("comments", "comment"), ("strings", "string"), ("anywhere", "code comment string")],
)
def test_where(where, expected):
    texts = {"code": "legacy", "comment": "# legacy", "string": "'legacy'"}
    assert [zone for zone, text in texts.items() if stops("legacy", "py", text, where=where)] == expected.split()


def test_prose_and_data_are_left_alone_unless_named():
    assert not any(stops("console.log", name, "console.log(1)") for name in ("md", "json", "snap"))
    assert not stops("console.log", "src/a.md", "console.log(1)", paths=("src/",))
    assert stops("console.log", "md", "console.log(1)", paths=("*.md",))
    assert stops("Simply", "md", "simply do it", form="text")


def test_scopes():
    def stopped(**fields):
        names = ("src/a.ts", "src/a.test.ts", "scripts/a.js")
        return [stops("console.log", name, "console.log(1)", **fields) for name in names]

    assert stopped(paths=("src/",)) == [True, True, False]
    assert stopped(except_paths=("scripts/",), tests="except") == [True, False, False]
    assert stopped(tests="only") == [False, True, False]
    assert stopped(languages=("js",)) == [False, False, True]
    assert not edited("b()", "b()", "console.log(1)", new_files=True)
    assert not details({}, Write("/elsewhere/a.ts", "console.log(1)"))


def test_rust_keeps_tests_beside_the_code():
    text = f"fn a() {{ CODE }}\n#[cfg(test)]\nmod tests {{\n{FILLER} TEST }}\n"
    for tests, place in [("except", "CODE"), ("only", "TEST")]:
        found = [at for at in ("CODE", "TEST") if edited(text, at, "b.unwrap()", "a.rs", value="unwrap", tests=tests)]
        assert found == [place]


def test_a_header_is_due_in_new_files_and_may_not_be_removed():
    header = {"value": "// Copyright 2024 Oakum Authors", "form": "header"}
    assert stops(name="go", text="package a\n", **header)
    assert not stops(name="py", text="#!/bin/python\n# Copyright 2025-2027 Oakum\n# Authors\n", **header)
    assert not stops(name="md", text="# A\n", **header)
    assert not stops(name="__init__.py", text="", **header)
    assert not edited("b()\n", "b()", "c()", **header)
    assert edited("// Copyright 2024 Oakum Authors\nb()\n", "Copyright", "", **header)
    assert stops("from __future__ import annotations", "py", "import os\n", form="required")


def test_a_regex_ignores_comments_unless_it_is_about_them():
    assert stops(r"^print\(\d+", "py", "a\nprint(12)", form="regex")
    assert not stops(r"print\(", "py", "# print(1)", form="regex")
    assert stops(r"TODO\b", "py", "# TODO", form="regex")


def test_a_syntax_pattern_sees_structure():
    pytest.importorskip("ast_grep_py")
    pattern = {"value": "get($URL, verify=False)", "form": "syntax", "name": "a.py"}
    text = "é = 1\n\n" + "def f():\n    pass\n\n" * 100 + "def g():\n    HERE\n"
    assert edited(text, "HERE", "get(\n  a + 'é',\n  verify=False)", **pattern) == ["adds `get(` to a.py"]
    assert not edited(text, "HERE", "get(a, verify=True)  # get(a, verify=False)", **pattern)


@pytest.mark.parametrize(
    ("name", "opening", "member", "closing"),
    [
        ("a.py", "class A:\n", "    def f(self):\n        BODY\n\n", ""),
        ("a.ts", "export class A {\n", "  f() {\n    BODY;\n  }\n\n", "}\n"),
        ("A.cs", "namespace N {\n  class A {\n", "    void F() {\n      BODY;\n    }\n\n", "  }\n}\n"),
    ],
)
def test_a_syntax_pattern_is_found_in_any_member_of_a_large_class(name, opening, member, closing):
    pytest.importorskip("ast_grep_py")
    for place in (0, 1, 150, 298, 299):
        members = [member.replace("BODY", "HERE" if number == place else "get(b, 1)") for number in range(300)]
        text, pattern = opening + "".join(members) + closing, {"value": "get($A, 1)", "form": "syntax", "name": name}
        assert edited(text, "HERE", "get(a, 1)", **pattern)[0].startswith("adds `get(a, 1)"), place
        assert not edited(text, "HERE", "get(a, 2)", **pattern)


def test_without_ast_grep_a_syntax_pattern_says_what_to_install(monkeypatch):
    monkeypatch.setattr("worldmodel.guard.content.syntax.find_spec", lambda name: None)
    with pytest.raises(UserError, match="pipx inject"):
        check(ContentPattern(value="unseen($A)", form="syntax"))


def test_padding_hides_nothing(monkeypatch):
    assert stops("console.log", "ts", "// padding\n" * 100_000 + "console" + " " * 100_000 + ".log(1)")
    monkeypatch.setattr(comparison, "MAX_MATCHES", 50)
    assert "too large" in details({}, Write(f"{ROOT}/a.ts", "// console.log\n" * 51))[0]
    monkeypatch.setattr("worldmodel.guard.content.source.MAX_TOKENS", 50)
    assert "too large" in details({}, Write(f"{ROOT}/a.ts", '""' * 60 + "console.log(1)"))[0]


@pytest.mark.parametrize(
    "fields",
    [
        {"value": "(?<=a)b", "form": "regex"},
        {"value": "a*", "form": "regex"},
        {"value": "no-such", "form": "concept"},
        {"value": "a", "languages": ("klingon",)},
        {"value": "a; b", "form": "syntax", "languages": ("python",)},
        {"value": " "},
    ],
)
def test_a_bad_pattern_is_reported_and_harms_no_other(fields):
    bad = ContentPattern(**fields)
    with pytest.raises(UserError):
        check(bad)
    matcher = ContentMatcher([bad, ContentPattern(value="console.log")])
    hits = matcher.hits([Write(f"{ROOT}/a.ts", "console.log(1)")], Scene(ROOT, "/home", History()))
    assert 1 in [hit.index for hit in hits]


def test_more_needles_than_one_automaton_can_hold(monkeypatch):
    options = re2.Options()
    options.log_errors, options.max_mem = False, 100_000
    monkeypatch.setattr("worldmodel.guard.content.compile._OPTIONS", options)
    find = needle_finder([f"<{number}>[ab]{{100}}" for number in range(64)])
    assert find(b"<5>" + b"a" * 100 + b"<63>" + b"b" * 100) == [5, 63]


def test_a_pattern_survives_json():
    pattern = ContentPattern(value="any", paths=("src/",), tests="except")
    assert msgspec.json.decode(msgspec.json.encode(pattern), type=Pattern) == pattern
    assert pattern.describe() == "writing `any` in src/ outside tests"


LINES = st.lists(
    st.sampled_from(["console.log(1)", "// console.log(2)", "'console.log'", "b()", "c()\n" * 80]), max_size=8
)


@given(LINES, LINES, LINES, LINES)
def test_an_edit_is_stopped_exactly_when_it_adds_a_call(head, old, new, tail):
    before, after = ("\n".join([*head, *middle, *tail]) for middle in (old, new))
    adds = new.count("console.log(1)") > old.count("console.log(1)")
    assert bool(details({"a.ts": before}, Write(f"{ROOT}/a.ts", after))) == adds


@pytest.mark.parametrize(
    "script",
    [
        "p = 'a.ts'\ns = open(p).read()\ns = s.replace('a()', 'CODE')\nopen(p, 'w').write(s)",
        "p = Path('a.ts')\nold = '''a()'''\np.write_text(p.read_text().replace(old, 'CODE', 1))",
        "with open('b.ts', 'w') as f:\n    f.write('b()\\n')\n    f.write('CODE')",
    ],
)
def test_text_that_an_inline_script_spells_out_is_judged(script):
    def found(code):
        return details({"a.ts": "a()\n"}, Shell(f"python - <<'E'\n{script.replace('CODE', code)}\nE", ROOT))

    assert found("console.log(1)")
    assert not found("// console.log(1)")
