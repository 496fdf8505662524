"""What headings, lead-ins and earlier sentences add."""

import pytest

from worldmodel.guard.prose import compile_text


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("### Never\n- Use `npm`\n### Always\n- Use `make`", ["running npm"]),
        ("## Files you must not edit\n- `a.lock`", ["editing a.lock"]),
        ("## Forbidden\nUse these instead:\n- `make test`", []),
        ("- ✅ `make test`\n- ❌ `make dev`", ["running make dev"]),
        ("Bad: `data`", []),
        ("## Testing\n- No `time.sleep`", ["writing `time.sleep` in tests"]),
        ("## Tone\n- No emojis", []),
        ("When the cache is cold:\n- never run `make all`", []),
        ("For example:\n- Never run `make all`", []),
        ("`gen/` is written by `buf`. Do not edit it.", ["editing gen/"]),
        ("The version is in `a.json`. Do not change it.", []),
        ("## Git\nHooks are slow. Don't use them.", []),
        ("- `.env`: local settings, never commit", ["running git add on .env", "running git commit on .env"]),
        ("```sh\nmake drop  # never run this\nmake test\n```", ["running make drop"]),
        ("```markdown\n- Never run `make all`\n```", []),
    ],
)
def test_context(text, what, stopped):
    assert stopped(text) == what


def test_a_rule_quotes_the_words_that_it_needs():
    assert compile_text("Never run:\n- `git stash`")[0].text == "Never run: `git stash`"
    assert compile_text("`gen/` is generated. Don't edit it.")[0].text == "`gen/` is generated. Don't edit it."
