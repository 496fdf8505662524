"""The user's word that one named rule does not hold, for a while or for good."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from worldmodel.guard.severity import Severity

Scope = Literal["once", "session", "timed", "muted"]
CLOCK_SLACK = 60


class Override(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    rule: str
    """The id of the constraint that it lifts."""
    scope: Scope
    session: str = ""
    """If set, it holds in this session only."""
    since: float = 0
    until: float | None = None
    command: str = ""
    """If set, it spares only this program with these arguments, in which `*` stands for anything."""
    path: str = ""
    """If set, it spares only the files that fit this glob."""

    @property
    def exception(self) -> str:
        return self.command or self.path

    def holds_at(self, now: float) -> bool:
        """A clock that has been set back to before it was given ends it too."""
        return self.until is None or self.since - CLOCK_SLACK <= now < self.until


def lifting(
    overrides: Iterable[Override], rule: str, severity: Severity, *, irreversible: bool, session: str, now: float
) -> Override | None:
    """The override that lets this violation through. What cannot be undone is approved one call at a time."""
    fitting = [
        override
        for override in overrides
        if override.rule == rule
        and not override.exception
        and override.session in ("", session)
        and override.holds_at(now)
        and (override.scope == "muted" or severity != "inviolable")
        and (override.scope in ("once", "muted") or not irreversible)
    ]
    return min(fitting, key=lambda override: override.scope == "once", default=None)
