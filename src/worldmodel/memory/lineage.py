"""What links mean: which may not loop, and how well they ground a fact."""

from collections.abc import Collection, Iterable
from typing import Literal

from worldmodel.memory.facts import Fact, Link, Relation

Grounding = Literal["full", "partial", "none"]

LINEAGE: tuple[Relation, ...] = ("derived_from", "supersedes", "refines", "part_of")
"""A fact cannot be its own ancestor by any one of these."""
_LOOSE: tuple[Relation, ...] = ("follows", "associated_with")
_OPPOSED: tuple[Relation, ...] = ("contradicts", "refutes", "supersedes")


def grounding(fact: Fact, links: Iterable[Link], discredited: Collection[str]) -> Grounding:
    """Full with a causal or evidential link to a fact that stands; partial with looser links or cited evidence."""
    relations = {
        link.relation
        for link in links
        if fact.id in (link.source, link.target) and link.relation not in _OPPOSED
        if (link.target if link.source == fact.id else link.source) not in discredited
    }
    if relations.difference(_LOOSE):
        return "full"
    return "partial" if relations or fact.evidence else "none"
