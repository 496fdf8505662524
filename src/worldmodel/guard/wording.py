"""What the agent is told about a verdict."""

from collections.abc import Sequence

from worldmodel.guard.verdict import Reason
from worldmodel.text import one_line

REASON_LIMIT = 8
RULE_LIMIT = 400


def _cite(reason: Reason, subject: str) -> str:
    rule = f'"{one_line(reason.rule, RULE_LIMIT)}" ({one_line(reason.origin, 200)}, code {reason.constraint})'
    instead = f" Instead: {one_line(reason.instead, 200).rstrip('.')}." if reason.instead else ""
    return f"- {rule}. {subject} {one_line(reason.detail, 200)}.{instead}"


def listed(opening: str, reasons: Sequence[Reason], closing: str = "", *, subject: str = "This call") -> str:
    more = [f"- and {len(reasons) - REASON_LIMIT} more"] if len(reasons) > REASON_LIMIT else []
    return "\n".join(filter(None, [opening, *(_cite(r, subject) for r in reasons[:REASON_LIMIT]), *more, closing]))


def stopping(reasons: Sequence[Reason], *, will_ask: bool) -> str:
    """For reasons that deny or ask, firmest first."""
    if will_ask:
        return listed("worldmodel: this call needs the user's approval.", reasons)
    how = f"typing `world-model allow {' '.join(reason.constraint for reason in reasons[:REASON_LIMIT])}`"
    if any(reason.severity == "inviolable" for reason in reasons):
        closing = "No one can lift this rule. Do not look for a way around it."
    elif reasons[0].decision == "ask":
        closing = f"Ask the user, who can approve it by {how}. Then try again."
    else:
        closing = f"Do not work around it. If it must be done, the user can lift the rule by {how}."
    return listed("worldmodel stopped this call.", reasons, closing)


def advising(reasons: Sequence[Reason]) -> str:
    return listed("worldmodel: this call goes against the project's advice. It was not stopped.", reasons)
