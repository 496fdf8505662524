"""Exceptions that stand apart from their ban, in the next sentence or a sub-item: "Tests are exempt"."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import structs

from worldmodel.guard.prose.blocks import Block
from worldmodel.guard.prose.clause import Clause
from worldmodel.guard.prose.scopes import Scope
from worldmodel.guard.prose.shapes import globs_of
from worldmodel.guard.prose.statements import Passage
from worldmodel.guard.prose.terms import Terms, read_places
from worldmodel.guard.prose.tokens import Cursor, mentions, spell

_MAX_BANS = 9
"""How many of the bans before it one exception narrows."""


def with_exceptions(passages: Sequence[Passage], blocks: Sequence[Block]) -> list[Passage]:
    """The passages, with a narrowed copy in the place of each to which an exception applies."""
    granted: dict[int, dict[int, Terms]] = defaultdict(dict)
    for index, bans, exception in _exceptions(passages, blocks):
        for ban in bans:
            terms = granted[index].get(id(ban), ban.terms)
            granted[index][id(ban)] = structs.replace(
                exception.within(terms), exceptions=terms.exceptions + exception.exceptions
            )
    return [_narrowed(each, granted[at]) if at in granted else each for at, each in enumerate(passages)]


def _narrowed(passage: Passage, granted: dict[int, Terms]) -> Passage:
    def narrowed(clause: Clause) -> Clause:
        return structs.replace(clause, terms=granted.get(id(clause), clause.terms))

    return Passage([structs.replace(each, clauses=list(map(narrowed, each.clauses))) for each in passage.statements])


def _exceptions(passages: Sequence[Passage], blocks: Sequence[Block]) -> Iterator[tuple[int, list[Clause], Terms]]:
    """Each exception, with the bans just before it and the block in which those stand."""
    bans: list[Clause] = []
    banning = -2
    for index, passage in enumerate(passages):
        here = (index, blocks[index].parent)
        for statement in passage.statements:
            for clause in statement.clauses:
                if clause.mood == "ban" and not statement.is_exception:
                    bans, banning = [*(bans if index == banning else ()), clause][-_MAX_BANS:], index
                elif statement.is_exception and (banning in here or banning + 1 in here):
                    yield banning, bans, _granted(clause, announced=True)
                    break
                elif clause.mood == "permit" and banning in here and not _is_about_banned_place(clause, bans[-1]):
                    yield banning, bans, _granted(clause, announced=bool(mentions(clause.tokens, "exemption")))


def _is_about_banned_place(clause: Clause, ban: Clause) -> bool:
    """ "Never edit `dist/`. `dist/` may be overwritten" gives a reason, and no exception."""
    places = set(clause.terms.scope.paths)
    return bool(places) and places <= {glob for target in ban.targets for glob in globs_of(target.text)}


def _granted(clause: Clause, *, announced: bool) -> Terms:
    """An exception that is announced but not understood is for a person to judge."""
    scope = clause.terms.scope if clause.mood == "permit" else read_places(Cursor(clause.tokens))
    places = Scope(scope.paths, branches=scope.branches, kinds=tuple(kind for kind in scope.kinds if kind == "tests"))
    if places or not announced:
        return Terms(exceptions=places)
    return Terms(asks=True, excuse="" if clause.terms.asks else f"except {spell(clause.tokens)}")
