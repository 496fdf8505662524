"""A constraint: a pattern of actions, how firmly it is ruled out, and who said so."""

from typing import Literal

from msgspec import Struct

from worldmodel.guard.matchers import Pattern
from worldmodel.guard.severity import Severity

Source = Literal["file", "user", "correction", "proposal", "team", "builtin"]


class Origin(Struct, frozen=True, omit_defaults=True):
    source: Source
    file: str = ""
    line: int = 0
    author: str = ""

    def __str__(self) -> str:
        if self.file:
            return f"{self.file}:{self.line}"
        return {
            "user": "added by the user",
            "correction": "the user's correction",
            "team": f"shared by {self.author}",
            "builtin": "built in",
        }.get(self.source, "a proposal")


class Rule(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a sentence or a declaration says, wherever it stands."""

    text: str
    """The words that the agent is shown."""
    patterns: tuple[Pattern, ...]
    """An action that fits any of these breaks the rule."""
    severity: Severity = "strong"
    asks: bool = False
    """"Ask first", "unless asked": the user decides, and their own request is an answer."""
    instead: str = ""
    """What to do instead, where the rule says."""


class Constraint(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    """A short code that the user can type. A file's rule keeps it when its line moves."""
    rule: Rule
    origin: Origin
