import pytest


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("Never read or modify `.env`.", ["reading or creating or changing or deleting .env"]),
        ("Do not commit or push.", ["running git commit", "running git push"]),
        ("Never open pull requests or issues.", ["running gh pr create", "running gh issue create"]),
        ("Never run risky commands such as `git stash`.", ["running git stash"]),
        ("Never silence errors with `@ts-ignore`.", ["writing `@ts-ignore`"]),
        ("Never read `a.key` or anything in `vault/`.", ["reading a.key", "reading vault/"]),
        ("Never edit `z.log`.", ["editing z.log"]),
        ("No wildcard imports.", ["writing wildcard import"]),
        ("Never change an existing file in `db/`.", ["changing or deleting db/"]),
        ("Never commit or print invoices.", []),
        ("Never use `class` and `id`-based selectors.", []),
        ("No docstrings on functions or classes.", []),
        ("No top-level `return`.", []),
    ],
)
def test_targets(text, what, stopped):
    assert stopped(text) == what
