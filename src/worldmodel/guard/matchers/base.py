"""The one shape of a matcher."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from msgspec import Struct

from worldmodel.guard.actions import Action
from worldmodel.guard.scene import Scene


class BasePattern(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, tag_field="kind"):
    """Plain data, stored as JSON, that describes the actions which break a rule."""

    def describe(self) -> str:
        """Say what is stopped, for `constraints list`: "running npm"."""
        raise NotImplementedError


class Hit(Struct, frozen=True):
    index: int
    """Which of the matcher's patterns was met."""
    action: Action
    detail: str
    """What met it, in a few words: "runs `npm install`"."""
    subject: str = ""
    """The package or branch that it is about, if the action alone does not say."""


P_co = TypeVar("P_co", bound=BasePattern, covariant=True)


class Matcher(Protocol[P_co]):
    """An immutable index of patterns of one kind. Its cost per call must not grow with their number."""

    sees: frozenset[type]
    """It is asked only about a call with an action of one of these kinds."""

    def __init__(self, patterns: Sequence[P_co]) -> None: ...

    def hits(self, actions: Sequence[Action], scene: Scene) -> Iterable[Hit]:
        """Match all the actions of one tool call, in the order in which they would happen."""
        ...
