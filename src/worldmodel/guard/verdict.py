"""A verdict and its reasons. Light to import, since clients receive these."""

from msgspec import Struct

from worldmodel.guard.severity import Decision, Severity


class Reason(Struct, frozen=True, omit_defaults=True):
    constraint: str
    """Its id."""
    decision: Decision
    severity: Severity
    rule: str
    origin: str
    detail: str
    """What in the call met the rule."""
    why: str
    """How the decision follows from that."""
    instead: str = ""
    override: str = ""
    """The id of the override that let it through."""


class Verdict(Struct, frozen=True):
    decision: Decision = "pass"
    reasons: tuple[Reason, ...] = ()
    """Every constraint that the call meets, firmest first. Those that were lifted say `pass`."""
