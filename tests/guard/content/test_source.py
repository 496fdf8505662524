import pytest
from hypothesis import given
from hypothesis import strategies as st

from worldmodel.guard.content.languages import LANGUAGES, is_test_path, language_of
from worldmodel.guard.content.source import Source

# In each text, CODE, NOTE and TEXT stand in code, in a comment and in a string.
SAMPLES = {
    "python": "CODE 'TEXT \\' # TEXT' # NOTE '\n'''\nTEXT \" '''; f'TEXT {CODE + \"TEXT\"} {{TEXT}}' '{TEXT}' CODE",
    "typescript": "a = /['`]TEXT/; CODE / b / CODE // NOTE\n`TEXT ${CODE(`TEXT ${CODE}`)} TEXT` /* NOTE */ CODE",
    "javascript": "<p a={CODE} />{CODE}<p>Don't TEXT</p>{CODE}; 'http://TEXT'; CODE",
    "vue": "<!-- NOTE -->\n<a>https://a CODE<b></b></a><script>CODE // NOTE\n</script>",
    "css": "a { b: url(http://a) CODE; c: 'TEXT' } /* NOTE */",
    "go": "'\"' CODE `\\` CODE `TEXT\n// TEXT` // NOTE",
    "rust": 'fn a<\'a>(CODE: &\'a str) { r#"TEXT " TEXT"#; CODE; \'"\'; CODE "\nTEXT" } /// NOTE',
    "java": '"""\nTEXT " TEXT""" CODE /** NOTE */',
    "kotlin": '"TEXT ${CODE} TEXT" // NOTE',
    "csharp": '@"TEXT\\" CODE $"TEXT {CODE}" "{TEXT}" // NOTE',
    "cpp": 'R"a(TEXT " TEXT)a" CODE 1\'000 CODE // NOTE',
    "swift": '"TEXT \\(CODE) TEXT" // NOTE',
    "dart": "'''\nTEXT''' 'TEXT ${CODE}' // NOTE",
    "ruby": '"TEXT #{CODE}" # NOTE\na = <<~SQL\n TEXT\n SQL\nCODE << CODE\n=begin\nNOTE\n=end\nCODE',
    "php": "#[CODE] # NOTE\n'TEXT\nTEXT' <<<A\nTEXT\nA;\nCODE",
    "shell": "echo ${#a} $# CODE 'TEXT' \"TEXT $(CODE)\" # NOTE\ncat <<'A'\nTEXT\nA\nCODE <<< CODE",
    "sql": "CODE 'TEXT''TEXT' -- NOTE\n/* NOTE */ CODE",
    "lua": "--[[\nNOTE]] CODE [[TEXT]] -- NOTE",
    "yaml": "a: 'CODE#CODE' # NOTE",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_code_is_told_from_comments_and_strings(name):
    text = SAMPLES[name].encode()
    source = Source(text, LANGUAGES[name])
    zones = {b"CODE": "code", b"NOTE": "comment", b"TEXT": "string"}
    marked = {at: zones[text[at : at + 4]] for at in range(len(text)) if text[at : at + 4] in zones}
    assert {at: source.zone(at) for at in marked} == marked


def test_rust_test_items_end_where_their_braces_do():
    text = b'A #[cfg(test)] use b; A #[cfg(test)]\nmod t { fn f() { "}" T } T }\n'
    text += b"A // #[test]\nA #[tokio::test] fn g() { T } A"
    source = Source(text, LANGUAGES["rust"])
    assert all(source.is_test(at) == (byte == ord("T")) for at, byte in enumerate(text) if byte in b"AT")


@given(st.text("a \n\\'\"`/*#${}()<>=-[]r", max_size=40), st.sampled_from(sorted(LANGUAGES)))
def test_the_order_of_questions_does_not_matter(text, name):
    forwards, backwards = (Source(text.encode(), LANGUAGES[name]) for _ in range(2))
    places = range(len(text))
    assert [forwards.zone(at) for at in places] == [backwards.zone(at) for at in reversed(places)][::-1]


def test_a_file_is_known_by_suffix_name_or_shebang():
    names = [language_of(path, b"").name for path in ("/a/B.PY", "/a/Dockerfile.dev", "/a/.env", "/a.py/b")]
    assert names == ["python", "dockerfile", "unknown", "unknown"]
    assert language_of("/bin/tool", b"#!/usr/bin/env python3\n").name == "python"


def test_tests_are_known_by_their_paths():
    tests = "tests/a.rs a/test_b.py a_test.go a.spec.ts src/test/java/A.java A.Tests/B.cs ATest.php a/__tests__/b.js"
    others = "latest.py src/contest/a.go src/attest.rs protests/a.ts src/Request.php inspect.py"
    assert all(map(is_test_path, tests.split()))
    assert not any(map(is_test_path, others.split()))
