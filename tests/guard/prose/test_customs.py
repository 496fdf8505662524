import pytest

from worldmodel.guard.prose import compile_text
from worldmodel.guard.prose.patterns.customs import CUSTOMS


@pytest.mark.parametrize("custom", [c for kind in CUSTOMS.values() for c in kind], ids=lambda custom: custom.example)
def test_each_custom_is_enforced_in_its_example(custom):
    assert compile_text(custom.example)


@pytest.mark.parametrize(
    "text",
    [
        "Never mention tools or AI in the user interface.",
        "There is no need for a test plan in PRs.",
        "Do not put issue numbers in file names.",
        "If the branch is yours alone, never do blanket staging.",
        "The server never runs state-changing Git commands.",
    ],
)
def test_the_same_words_about_something_else_are_not(text):
    assert compile_text(text) == []


def test_an_exception_makes_it_ask():
    (rule,) = compile_text("Never land work straight on main, except for typos.")
    assert rule.asks
