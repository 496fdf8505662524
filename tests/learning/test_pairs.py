import pytest

from worldmodel.learning.pairs import rule_from_pair


@pytest.mark.parametrize(
    ("before", "after", "path", "what"),
    [
        ("npm install zod", "pnpm add zod", "", "running npm (except running pnpm)"),
        ("go test ./...", "make test", "", "running go test"),
        ("pytest tests/a.py", "uv run pytest tests/a.py", "", "running pytest other than through uv run"),
        ("cargo build --release", "cargo build", "", "running cargo build --release"),
        ('git commit -m "x"', 'git commit -s -m "x"', "", "running git commit without -s"),
        ("git add .", "git add a.py", "", "running git add ."),
        ("console.log(user)", "logger.debug(user)", "a.ts", "writing `console.log()` in javascript or typescript"),
        ("x = datetime.utcnow()", "x = datetime.now(UTC)", "a.py", "writing `datetime.utcnow()` in python"),
        ("let a = f(b).unwrap();", "let a = f(b)?;", "a.rs", "writing `.unwrap()` in rust"),
        ("import requests", "import httpx", "a.py", "importing `requests` in python"),
    ],
)
def test_one_difference_is_generalised(before, after, path, what):
    rule = rule_from_pair(before, after, path, "our convention")
    assert [pattern.describe() for pattern in rule.patterns] == [what]
    assert rule.instead == f"`{after}`"
    assert rule.text.endswith("our convention")


@pytest.mark.parametrize(
    ("before", "after", "path"),
    [
        ("pytest tests/a.py", "pytest tests/b.py", ""),
        ("total = a - b", "total = a + b", "a.py"),
        ("count = 1", "amount = 1", "a.py"),
        ("def load(): ...", "def read(): ...", "a.py"),
        ("a(); b(); c()", "d()", "a.js"),
        ("same", "same", ""),
    ],
)
def test_a_particular_fix_is_no_rule(before, after, path):
    assert rule_from_pair(before, after, path) is None
