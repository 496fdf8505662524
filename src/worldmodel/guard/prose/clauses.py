"""From a piece to a clause: who is addressed, and whether something is banned, required, permitted or only said."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec import structs

from worldmodel.guard.prose.clause import BANNING, Clause
from worldmodel.guard.prose.imperatives import read_imperative, restriction
from worldmodel.guard.prose.passives import read_passive
from worldmodel.guard.prose.pieces import Piece
from worldmodel.guard.prose.shapes import shape_of
from worldmodel.guard.prose.target import Target
from worldmodel.guard.prose.targets import read_targets
from worldmodel.guard.prose.terms import NO_TERMS, Scope, Terms, read_places, read_terms
from worldmodel.guard.prose.tokens import Cursor, Token, literals, mentions, spell

_MODALS = ("must", "should", "need", "needs", "may", "can", "has", "have", "is", "are")


def read_clause(piece: Piece, previous: Clause | None) -> Clause:
    """Read a piece by itself. `previous` is the clause before it in the same sentence."""
    cursor = Cursor(piece.tokens)
    cursor.at += cursor.token.kind == "aside" and Cursor(cursor.token.inner).sees("filler")
    while not cursor.sees("cue", "verb", "contrast") and cursor.take("filler"):
        pass
    tokens = cursor.rest
    if not tokens:
        return Clause("say", piece.tokens)
    if previous and cursor.sees("contrast") and not cursor.sees("predicate"):
        return _contrast(Cursor(tokens), previous)
    if (
        previous
        and previous.contrasts
        and piece.opener in (",", "and")
        and tokens[0].kind == "literal"
        and piece.closer not in (";", ":")
        and not mentions(tokens, "finite")
        and not mentions(tokens, "cue")
    ):
        return Clause("do", tokens, read_targets(tokens, ("use",)), previous.terms)
    if previous and previous.mood == "do" and piece.opener == "and" and cursor.words[1:2] == ["before"]:
        return Clause("do", tokens, read_targets(tokens, ("run",)), firm=previous.firm)
    if previous and previous.mood == "permit" and cursor.words[-2:] in (["is", "not"], ["are", "not"]):
        return Clause("ban", tokens, read_targets(tokens[:-2], nominal=True))  # "`a` is fine; `b` is not"
    clause = read_passive(tokens, previous) or _cued(tokens, piece, previous) or read_imperative(tokens)
    return clause or Clause("say", tokens)


def _cued(tokens: Sequence[Token], piece: Piece, previous: Clause | None) -> Clause | None:
    """Read a clause with a word such as "never" or "must"."""
    cursor = Cursor(tokens)
    if not cursor.find("cue"):
        return None
    subject, opening = tokens[: cursor.at], cursor.token.word
    cue = cursor.take("cue")
    if cue in ("permit", "should", "must") and subject and subject[0].word == "nothing":
        subject, cue = [Token("word", "anything", "anything"), *subject[1:]], "modal_ban"
    modal = cue == "modal_ban" or opening in _MODALS
    if (
        cue == "none"
        and len(subject) == 1
        and Cursor(subject).peek("verb") in ("use", "add", "write", "create", "import")
    ):
        return Clause("ban", tokens, read_targets([*subject, *cursor.rest]))  # "Add no dependencies"
    if (subject and Cursor(subject).sees("verb") and not modal) or _is_false_cue(cue, subject, cursor):
        return None
    terms = _subject_terms(subject, modal=modal)
    shares_subject = previous is not None and not subject
    if terms is None or (
        shares_subject and previous and previous.mood == "say" and piece.opener == "and" and opening in ("never", "do")
    ):
        return Clause("say", tokens)
    terms = previous.terms if previous and shares_subject and modal else terms
    if cue in ("must", "should") and cursor.peek("cue") in BANNING:
        cue = cursor.take("cue")
    if cue in BANNING:
        clause = Clause("ban", tokens, terms=BANNING[cue].within(terms))
        return _ban(clause, cue, opening, Cursor(cursor.rest), piece, previous)
    if cursor.token.word == "only" and not terms.subject and (ban := restriction(tokens, cursor.rest)):
        return ban
    if cue == "permit":
        return _confined_to_subject(subject, cursor) or Clause(
            "permit", tokens, read_targets(cursor.rest) if cursor.sees("verb") else [], terms
        )
    terms = Terms(hedged=cue == "should" and opening != "should").within(terms)
    targets = read_targets(cursor.rest, ("use",) * (cue == "should" or not cursor.sees("verb")))
    return Clause("do", tokens, targets, terms, firm=cue == "must", subject=subject)


def _is_false_cue(cue: str, subject: Sequence[Token], rest: Cursor) -> bool:
    """ "Stop Docker" is no ban. Nor are "no Docker needed" and a list item that starts "does not use"."""
    if rest.words[rest.at - 1] in ("stop", "quit") and cue == "ban":
        return not any(word.endswith("ing") for word in rest.words[rest.at : rest.at + 2])
    if cue == "none" and rest.tokens[rest.at - 1].text.endswith("-") and rest.words[-1] not in ("policy", "rule"):
        return True
    if cue == "none" and rest.words[-1] in ("needed", "required", "necessary"):
        return True
    return (cue == "denial" and not subject) or (cue in ("none", "modal_ban") and rest.done)


def _subject_terms(subject: Sequence[Token], *, modal: bool) -> Terms | None:
    """A subject is the agent or, with "must", a place. Otherwise the sentence describes the program."""
    cursor = Cursor(subject)
    if not cursor.sees("subject"):
        cursor.skip("determiner")
    if not subject or (cursor.skip("subject", "filler") and cursor.done):
        return Terms()
    if not modal:
        return None
    cursor = Cursor(subject)
    scope = read_places(cursor)
    return Terms(scope=scope) if scope and cursor.done and not scope.names else Terms(subject=spell(subject))


def _confined_to_subject(subject: Sequence[Token], predicate: Cursor) -> Clause | None:
    """Read "only `db/` may import `sqlalchemy`"."""
    cursor = Cursor(subject)
    if not cursor.take_word("only") or not (paths := read_places(cursor).paths) or not cursor.done:
        return None
    return Clause("ban", predicate.tokens, read_targets(predicate.rest), Terms(exceptions=Scope(paths)))


def _ban(clause: Clause, cue: str, opening: str, predicate: Cursor, piece: Piece, previous: Clause | None) -> Clause:
    predicate.at += predicate.token.kind == "aside"
    if predicate.take_word(",") and predicate.skip("emphasis"):
        predicate.take_word(",")
    predicate.take_word("you")
    if previous and cue in ("ban", "none") and not predicate.sees("verb", "act", "by_hand", "filler"):
        if previous.mood == "do" and cue == "ban":
            return _contrast(predicate, previous)
        if _is_passing(clause, piece, previous):
            clause.evidence = "remark"
    verbs = ("edit",) * (opening in ("stay", "keep", "hands")) + ("use",) * (
        opening in ("i", "enough") or cue == "hedge"
    )
    words = predicate.rest
    if (
        len(words) > 1
        and words[-1].word in ("use", "edit", "run")
        and not predicate.sees("verb", "act")
        and cue == "ban"
    ):
        words = [words[-1], *words[:-1]]  # German puts the verb last.
    clause.targets = read_targets(words, verbs, nominal=cue == "none")
    return clause


def _is_passing(clause: Clause, piece: Piece, previous: Clause) -> bool:
    """Whether a "no `x`" with no verb only describes: "`make quick`: fast, no `docker`"."""
    if previous.mood == "ban":
        return False
    if piece.opener == "(" or (
        previous.mood == "do" and not previous.leads and literals(clause.tokens, "path", "command")
    ):
        return True
    return previous.mood != "do" and (
        not previous.leads
        or bool(literals(previous.tokens, "command"))
        or (piece.opener != ":" and bool(mentions(previous.tokens, "finite")))
    )


def _contrast(cursor: Cursor, previous: Clause) -> Clause:
    """Read the "not `b`" of "use `a` for that, not `b`". It shares the verb and the terms."""
    soft = cursor.take("contrast") == "soft"
    if previous.mood == "ban" or (previous.mood == "permit" and (previous.terms.subject or not previous.targets)):
        return Clause("say", cursor.tokens)
    chosen = previous.targets[-1] if previous.targets else Target("unknown")
    verbs = tuple(verb for verb in chosen.verbs if verb in ("use", "run", "import", "install", "edit"))
    if any(shape_of(name) == "command" for name in chosen.terms.means):
        verbs = ("run",)
    writes = chosen.kind == "literal" and bool({"write", "add"} & set(chosen.verbs))
    terms = structs.replace(chosen.terms, means=(), source=(), lacking=(), by_hand=False).within(previous.terms)
    terms.hedged |= soft and not previous.firm
    defined_in = any(re.search(r"\w\.\w+$", path) and "*" not in path for path in chosen.terms.scope.paths)
    if terms.scope.names or chosen.kind == "unknown" or verbs == ("edit",) or defined_in:
        terms.scope = Scope(kinds=terms.scope.kinds, languages=terms.scope.languages)
    if verbs == ("import",):
        cursor.take_word("from")
    has_verb = cursor.sees("verb") and len(cursor.rest) > 1
    clause = Clause("ban", cursor.tokens, read_targets(cursor.rest, verbs or ("use",)), terms, contrasts=True)
    is_way = any(
        word.word in ("through", "via", "with", "using") and literals([name], "command")
        for word, name in pairwise(previous.tokens)
    )
    if (
        previous.mood == "say"
        and is_way
        and previous.tokens[0].word in ("tests", "everything", "all", "builds", "dependencies")
    ):
        return clause  # "Tests go through `make`, not `pytest`"
    clause.evidence = "stated" if previous.mood != "say" and (verbs or writes or has_verb) else "remark"
    return clause


def opening_terms(tokens: Sequence[Token]) -> Terms | None:
    """The terms of a piece that only sets the scene for the next: "in tests", "if it fails"."""
    cursor = Cursor(tokens)
    cursor.skip("filler", "required")
    if cursor.done:
        return NO_TERMS
    if cursor.token.word == "pre" and not mentions(tokens, "checklist"):
        return None  # "Pre-commit" is as often the program.
    if cursor.sees("cue", "verb", "contrast") or cursor.peek("preposition") in ("which", "reason"):
        return None
    start, is_phrase = cursor.at, cursor.sees("preposition", "hedge")
    terms = read_terms(cursor)
    cursor.skip("checklist")
    if cursor.at == start or not (cursor.done or is_phrase):
        return None
    return terms if cursor.done else Terms(unclear=spell(tokens)).within(terms)
