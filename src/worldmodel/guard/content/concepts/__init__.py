"""Things that people ban by name, without quoting any code. Each errs towards a miss: a false stop costs more."""

from worldmodel.guard.content.concepts import constructs, leftovers, surface
from worldmodel.guard.content.concepts.concept import COMMENT_START, MEMBER

__all__ = ["COMMENT_START", "CONCEPTS", "MEMBER", "PHRASES", "TOKENS"]

CONCEPTS = constructs.CONCEPTS | leftovers.CONCEPTS | surface.CONCEPTS
PHRASES = {phrase: name for name, concept in CONCEPTS.items() for phrase in concept.phrases}
TOKENS = {token: name for name, concept in CONCEPTS.items() for token in concept.tokens}
