"""Polarity and strength."""

import pytest

from worldmodel.guard.prose import compile_text


@pytest.mark.parametrize(
    "text",
    [
        "Never use `npm`.",
        "You MUST NOT run npm.",
        "`npm` is not allowed here.",
        "`npm` must never be used.",
        "`npm` is banned from now on.",
        "Use `pnpm`, not `npm`.",
        "Instead of `npm`, use `pnpm`.",
        "Use pnpm (never npm).",
        "This project does not use `npm`.",
        "Stop using npm",
        "Nunca uses `npm`.",
        "Não use `npm`.",
        "N'utilisez jamais `npm`.",
        "Niemals `npm` verwenden.",
        "Никогда не используй `npm`.",
        "不要使用 `npm`。",
        "`npm` は使わないでください。",
    ],
)
def test_firm_wording_is_strong(text):
    (rule,) = compile_text(text)
    assert (rule.severity, rule.asks, [pattern.describe() for pattern in rule.patterns]) == (
        "strong",
        False,
        ["running npm"],
    )


@pytest.mark.parametrize(
    "text",
    [
        "Ask before running `npm`.",
        "Do not run `npm` unless I ask.",
        "Never run `npm` without approval.",
        "Only run `npm` when told to.",
        "`npm` requires approval.",
    ],
)
def test_some_wording_asks(text):
    assert [(rule.severity, rule.asks) for rule in compile_text(text)] == [("strong", True)]


@pytest.mark.parametrize(
    "text", ["Avoid `npm`.", "Prefer `pnpm` over `npm`.", "Don't use `npm` unless absolutely necessary."]
)
def test_hedged_wording_is_advisory(text):
    assert [rule.severity for rule in compile_text(text)] == ["advisory"]


@pytest.mark.parametrize(
    "text",
    [
        "The installer never runs `npm`.",
        "Plugins register hooks and never call `npm`.",
        "Don't forget to run `npm test`.",
        "Never skip `npm test`.",
        "You don't need to ask before running `npm test`.",
        "No `docker` needed.",
        "Stop `docker` first.",
        'The old rule was "never use `npm`".',
        "Should we never use `npm`?",
        "Slow code must not call `db.commit()`.",
        "Put helpers in `tests/`, not `src/`.",
        "Use `err`, not `error`.",
        "Use `a/` Never",
    ],
)
def test_these_ban_nothing(text):
    assert compile_text(text) == []


def test_the_alternative_is_kept():
    assert compile_text("Never use `Time.now`; use `Time.current` instead.")[0].instead == "use `Time.current` instead"
    assert compile_text("Do not run `pnpm test`. Use `vitest run`.")[0].instead == "Use `vitest run`"
