"""The standing rules in review comments."""

import re

from worldmodel.codebase.github import Comment
from worldmodel.guard.constraints import Rule
from worldmodel.guard.matchers import Pattern
from worldmodel.guard.prose import compile_text
from worldmodel.learning.corrections import hear

_ONE_PLACE = re.compile(r"(?i)\b(here|for now|in this (pr|case|test|function|commit)|this line)\b|\?\s*$")


def rules_in(comments: list[Comment]) -> list[tuple[Rule, tuple[str, ...]]]:
    """Each rule with the comments that state it, the most repeated first."""
    stated: dict[tuple[Pattern, ...], tuple[Rule, list[str]]] = {}
    for comment in comments:
        for rule in hear(comment.prose).rules or compile_text(comment.prose):
            stated.setdefault(rule.patterns, (rule, []))[1].append(comment.credit)
    # An order about one place becomes a rule by being repeated.
    general = [(rule, tuple(by)) for rule, by in stated.values() if len(by) > 1 or not _ONE_PLACE.search(rule.text)]
    return sorted(general, key=lambda entry: -len(entry[1]))
