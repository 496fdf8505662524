"""From the constraints that a call breaks to a verdict."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from worldmodel.guard.irreversible import is_irreversible
from worldmodel.guard.overrides import Override, lifting
from worldmodel.guard.requested import was_requested
from worldmodel.guard.severity import Decision, effective_severity
from worldmodel.guard.snapshot import Violation
from worldmodel.guard.verdict import Reason, Verdict

ASK_AT_VIOLATION = 5
_FIRMEST_FIRST = ("deny", "ask", "warn", "pass")


class Standing(Struct, frozen=True, kw_only=True):
    """All that bears on a verdict besides the call and the constraints."""

    now: float
    session: str = ""
    prompt: str = ""
    """What the user last said."""
    attended: bool = False
    overrides: Sequence[Override] = ()
    violations: Mapping[str, int] = {}
    """How often each constraint was broken before."""
    always_ask: frozenset[str] = frozenset()
    """Constraints for which a prompt is no answer: those that guard the guard."""


def decide(violations: Sequence[Violation], standing: Standing) -> Verdict:
    reasons = sorted((_reason(v, standing) for v in violations), key=lambda r: _FIRMEST_FIRST.index(r.decision))
    firmest: dict[str, Reason] = {}
    for reason in reasons:  # A line that stands in two files is one rule.
        firmest.setdefault(reason.constraint, reason)
    return Verdict(reasons[0].decision, tuple(firmest.values())) if reasons else Verdict()


def _reason(violation: Violation, standing: Standing) -> Reason:
    constraint, rule = violation.constraint, violation.constraint.rule
    irreversible = is_irreversible(violation.action)
    severity = effective_severity(rule.severity, irreversible=irreversible)
    override = lifting(
        standing.overrides,
        constraint.id,
        severity,
        irreversible=irreversible,
        session=standing.session,
        now=standing.now,
    )
    decision: Decision
    if override:
        decision, why = "pass", "the user muted it" if override.scope == "muted" else "the user lifted it"
    elif severity == "inviolable":
        decision, why = "deny", "it is inviolable"
    elif rule.asks and constraint.id not in standing.always_ask and was_requested(standing.prompt, violation):
        decision, why = "pass", "the user has just asked for this"
    elif constraint.origin.source == "proposal" and rule.severity == "advisory":
        decision, why = "warn", "it is a proposal that the user has not accepted"
    elif severity == "strong" and rule.asks:
        decision, why = "ask", "it leaves the decision to the user"
    elif severity == "strong":
        decision, why = (
            "deny",
            "the rule is strong" if rule.severity == "strong" else "it is advice, but this cannot be undone",
        )
    elif standing.attended and standing.violations.get(constraint.id, 0) + 1 >= ASK_AT_VIOLATION:
        decision, why = "ask", f"it is advice that has been ignored {standing.violations[constraint.id]} times"
    else:
        decision, why = "warn", "it is advice"
    lifted_by = override.id if override else ""
    origin = str(constraint.origin)
    return Reason(constraint.id, decision, severity, rule.text, origin, violation.detail, why, rule.instead, lifted_by)
