from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.corpus import from_prompt, read_cases, score
from worldmodel.learning.corrections import hear, taken_back

CORPORA = Path(__file__).parents[1] / "corpora"


@pytest.mark.parametrize("corpus", sorted(CORPORA.glob("corrections*")), ids=lambda path: path.name)
def test_corpus(corpus):
    tally = score(read_cases(corpus), from_prompt)
    assert tally.false_stops == 0, tally.mistakes
    assert tally.caught >= 0.9 * tally.violations, tally.mistakes


@pytest.mark.parametrize(
    ("prompt", "preference"),
    [
        ("always answer in British English", "always answer in British English"),
        ("Fix the bug. I prefer short commit messages.", "I prefer short commit messages."),
        ("Remember this: staging is on port 5433", "staging is on port 5433"),
    ],
)
def test_a_wish_that_cannot_be_checked_is_a_preference(prompt, preference):
    heard = hear(prompt)
    assert (heard.rules, heard.preferences) == ((), (preference,))


@pytest.mark.parametrize(
    "prompt",
    [
        "always the same error!! run cargo clean",
        "the login page should never call localStorage.clear() on a 500",
        "we don't need to check that the file exists",
        "remember to update the docs",
        "don't forget that rule",
        "is npm fine again?",
        "here is the log:\nnever use yarn",
        "> never use yarn\n\nthoughts?",
        "Build it as specified.\n" + "- never use yarn\n" * 200,
    ],
)
def test_nothing_is_heard(prompt):
    assert not hear(prompt)


def test_a_rule_announced_after_a_long_paste_is_heard():
    assert hear("```\n" + "a line of the log\n" * 500 + "```\nfrom now on never use yarn").rules


@pytest.mark.parametrize(
    ("prompt", "freed"),
    [
        ("actually npm is fine again", ["never use npm"]),
        ("you can push to main from now on", ["never push to main"]),
        ("drop the rule about console.log", ["we never use console.log"]),
        ("forget the no-npm rule", ["never use npm"]),
        ("forget that rule", ["never edit dist/"]),
        ("yarn is fine again", []),
    ],
)
def test_a_retraction_takes_back_the_rules_on_its_subject(prompt, freed):
    said = ["never use npm", "never push to main", "never force push", "we never use console.log", "never edit dist/"]
    rules = {hear(text).rules[0]: text for text in said}
    (retraction,) = hear(prompt).retractions
    assert [rules[rule] for rule in taken_back(retraction, list(rules))] == freed


WORDS = [
    "never",
    "use",
    "npm",
    "no",
    ",",
    ".",
    ":",
    "?",
    '"',
    "`",
    "\n",
    "```",
    "forget",
    "rule",
    "you",
    "do that",
    "is",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=15).map(" ".join) | st.text(max_size=40))
def test_whatever_is_heard_has_words(prompt):
    heard = hear(prompt)
    assert all(rule.text and rule.patterns for rule in heard.rules)
    assert all(heard.preferences)
