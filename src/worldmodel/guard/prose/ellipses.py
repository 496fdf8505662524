"""Clauses that borrow their verb from the one before: "use `a`, not `b`"."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec import structs

from worldmodel.guard.prose.clause import Clause
from worldmodel.guard.prose.pieces import Piece
from worldmodel.guard.prose.scopes import Scope
from worldmodel.guard.prose.shapes import is_well_known, shape_of
from worldmodel.guard.prose.target import Target
from worldmodel.guard.prose.targets import read_targets
from worldmodel.guard.prose.terms import Terms
from worldmodel.guard.prose.tokens import Cursor, Token, literals, mentions


def read_ellipsis(piece: Piece, previous: Clause) -> Clause | None:
    tokens, cursor = piece.tokens, Cursor(piece.tokens)
    if cursor.sees("contrast") and not cursor.sees("predicate"):
        return contrast(tokens, previous)
    is_name = tokens[0].kind == "literal" and not (mentions(tokens, "finite") or mentions(tokens, "cue"))
    if is_name and previous.contrasts and piece.opener in (",", "and") and piece.closer not in (";", ":"):
        return Clause("do", tokens, read_targets(tokens, ("use",)), previous.terms)
    if is_name and previous.mood == "do" and piece.opener == "and" and cursor.words[1:2] == ["before"]:
        return Clause("do", tokens, read_targets(tokens, ("run",)), firm=previous.firm)
    if previous.mood == "permit" and cursor.words[-2:] in (["is", "not"], ["are", "not"]):
        return Clause("ban", tokens, read_targets(tokens[:-2], nominal=True))  # "`a` is fine; `b` is not"
    return None


def contrast(tokens: Sequence[Token], previous: Clause) -> Clause:
    """Read the "not `b`" of "use `a` for that, not `b`". It shares the verb and the terms."""
    if previous.mood == "ban" or (previous.mood == "permit" and (previous.terms.subject or not previous.targets)):
        return Clause("say", tokens)
    cursor = Cursor(tokens)
    link = cursor.take("contrast")
    soft, is_absolute = link == "soft", not link  # "never" is left out by the caller
    chosen = previous.targets[-1] if previous.targets else Target("unknown")
    verbs = _shared_verbs(chosen)
    if verbs == ("import",):
        cursor.take_word("from")
    elif verbs == ("run",) and literals(cursor.rest[1:2], "command"):
        cursor.take_word("with", "via", "through")
    terms = _shared_terms(chosen, verbs).within(previous.terms)
    terms.hedged |= soft and not previous.firm
    writes = chosen.kind == "literal" and bool({"write", "add"} & set(chosen.verbs))
    has_verb = bool(verbs) or writes or (cursor.sees("verb") and len(cursor.rest) > 1)
    is_stated = _states_routine(previous) if previous.mood == "say" else has_verb
    targets = read_targets(cursor.rest, verbs or ("use",))
    if is_absolute and all(target.terms.by_hand or is_well_known(target.text) for target in targets):
        terms.purpose = ""
    return Clause("ban", tokens, targets, terms, evidence="stated" if is_stated else "remark", contrasts=True)


def _shared_verbs(chosen: Target) -> tuple[str, ...]:
    """ "Put tests in `tests/`, not `src/`" is no ban on putting things in `src/`, so not every verb carries over."""
    if any(shape_of(name) == "command" for name in chosen.terms.means):
        return ("run",)
    if chosen.kind == "missing" and chosen.terms.means:
        return ("use",)  # "log with `a`, not `b`"
    return tuple(verb for verb in chosen.verbs if verb in ("use", "run", "import", "install", "edit"))


def _shared_terms(chosen: Target, verbs: tuple[str, ...]) -> Terms:
    """In "use the helper in `a.py`, not `b`", the path says where the helper is, not where the rule holds."""
    terms = structs.replace(chosen.terms, means=(), source=(), lacking=(), by_hand=False)
    if terms.unclear.startswith(("via", "with", "using", "through", "from")):
        terms.unclear = ""  # how to use the chosen thing
    is_file = any(re.search(r"\w\.\w+$", path) and "*" not in path for path in terms.scope.paths)
    if terms.scope.names or chosen.kind == "unknown" or verbs == ("edit",) or is_file:
        terms.scope = Scope(kinds=terms.scope.kinds, languages=terms.scope.languages)
    return terms


def _states_routine(clause: Clause) -> bool:
    """ "Tests go through `make`" is as good as an order."""
    ways = (name for word, name in pairwise(clause.tokens) if word.word in ("through", "via", "with", "using"))
    return Cursor(clause.tokens).sees("routine") and bool(literals(list(ways), "command"))
