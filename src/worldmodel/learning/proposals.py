"""A constraint that an agent or a worker proposes, before and after it is filed."""

from msgspec import Struct

from worldmodel.guard.actions import Call
from worldmodel.guard.constraints import Constraint, Rule
from worldmodel.ipc.messages.learning import Proposal, ProposalStatus
from worldmodel.text import code_line


class Draft(Struct, frozen=True):
    rule: Rule
    examples: tuple[Call, ...] = ()
    """It must stop each of these."""
    counter_examples: tuple[Call, ...] = ()
    evidence: tuple[str, ...] = ()


class Filed(Struct, frozen=True, omit_defaults=True):
    """Its examples are not kept: they may be what a file holds, and what they show cannot change."""

    constraint: Constraint
    """As it is committed, which is advisory."""
    status: ProposalStatus
    root: str
    reason: str = ""
    evidence: tuple[str, ...] = ()
    reviewed: bool = False
    """The user has had the last word on it."""

    @property
    def is_refused(self) -> bool:
        """A critic rejected it, so its author may try again."""
        return self.status == "rejected" and not self.reviewed

    def view(self) -> Proposal:
        rule = self.constraint.rule
        how = "; ".join(code_line(pattern.describe(), 2000) for pattern in rule.patterns)
        how += " (asks first)" * rule.asks
        author = self.constraint.origin.author
        return Proposal(self.constraint.id, self.status, rule.text, how, author, self.reason, self.evidence)
