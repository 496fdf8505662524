"""From pieces to clauses: who is addressed, and whether something is banned, required, permitted or only said."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct, field, structs

from worldmodel.guard.prose.pieces import Piece
from worldmodel.guard.prose.shapes import shape_of
from worldmodel.guard.prose.targets import Target, read_targets
from worldmodel.guard.prose.terms import NO_TERMS, Scope, Terms, read_scope, read_terms
from worldmodel.guard.prose.tokens import Cursor, Token, literals, mentions, spell

Mood = Literal["ban", "do", "permit", "say"]
Evidence = Literal["stated", "example", "remark"]
"""How a ban was come by. Of a bad example or a passing remark, only well-known things are believed."""

_BANS = {
    "ban": Terms(),
    "modal_ban": Terms(),
    "none": Terms(),
    "denial": Terms(),
    "hedge": Terms(hedged=True),
    "ask": Terms(asks=True),
}


class Clause(Struct):
    mood: Mood
    tokens: Sequence[Token]
    targets: list[Target] = []
    terms: Terms = field(default_factory=Terms)
    """What its subject, its opening phrase and its lead-in add to each target's own terms."""
    firm: bool = False
    """It says "always", "must" or "only"."""
    evidence: Evidence = "stated"
    subject: Sequence[Token] = ()
    leads: bool = False
    """It ends in a colon, so what follows spells it out."""

    @property
    def insists(self) -> bool:
        """It leaves no doubt that it is a rule, as a plain "use `a`" or "not `b`" does."""
        return (
            self.firm or bool(mentions(self.tokens, "cue")) or any(token.word == "instead" for token in self.tokens[1:])
        )


def read_clause(piece: Piece, previous: Clause | None) -> Clause:
    """Read a piece by itself. `previous` is the clause before it in the same sentence."""
    cursor = Cursor(piece.tokens)
    while not cursor.sees("cue", "verb", "contrast") and cursor.take("filler"):
        pass
    tokens = cursor.rest
    if previous and cursor.sees("contrast"):
        return _contrast(Cursor(tokens), previous)
    clause = _passive(tokens) or _cued(tokens, piece, previous) or _imperative(tokens)
    return clause or Clause("say", tokens)


def _cued(tokens: Sequence[Token], piece: Piece, previous: Clause | None) -> Clause | None:
    cursor = Cursor(tokens)
    if not cursor.find("cue"):
        return None
    subject = tokens[: cursor.at]
    cue = cursor.take("cue")
    modal = cue == "modal_ban" or tokens[len(subject)].word in ("must", "should", "need", "needs", "may", "can")
    if subject and (Cursor(subject).sees("verb") and not modal):
        return None
    terms = _subject_terms(subject, modal)
    if (cue == "denial" and not subject) or (
        tokens[len(subject)].word in ("stop", "quit") and not _is_gerund(cue, cursor)
    ):
        return None
    if terms is None or (not subject and previous and previous.mood == "say" and piece.opener == "and"):
        return Clause("say", tokens)
    if modal and not subject and previous:
        terms = previous.terms
    if cue == "permit":
        return _confined_to_subject(subject, cursor) or Clause("permit", tokens, terms=terms)
    if cue in _BANS:
        return _ban(cue, cursor.rest, Clause("ban", tokens, terms=_BANS[cue].within(terms)), previous)
    if cursor.take("cue") in _BANS:
        return Clause("ban", tokens, read_targets(cursor.rest), terms)
    hedged = Terms(hedged=cue == "should" and tokens[len(subject)].word != "should")
    verbs = ("use",) * (cue == "should")
    return Clause("do", tokens, read_targets(cursor.rest, verbs), hedged.within(terms), cue == "must", subject=subject)


def _is_gerund(cue: str, cursor: Cursor) -> bool:
    """ "Stop using Docker" is a ban, and "stop Docker" is not."""
    return cue != "ban" or any(word.endswith("ing") for word in cursor.words[cursor.at : cursor.at + 2])


def _confined_to_subject(subject: Sequence[Token], predicate: Cursor) -> Clause | None:
    """Read "only `db/` may import `sqlalchemy`"."""
    cursor = Cursor(subject)
    if not cursor.take_word("only"):
        return None
    scope = (read_scope(cursor) or Scope()) + read_terms(cursor).scope
    if not (cursor.done and scope.paths):
        return None
    return Clause("ban", predicate.tokens, read_targets(predicate.rest), Terms(exceptions=Scope(scope.paths)))


def _subject_terms(subject: Sequence[Token], modal: bool) -> Terms | None:
    """A subject is the agent, or with "must" a place. Otherwise the sentence describes the program."""
    cursor = Cursor(subject)
    cursor.skip("determiner")
    cursor.at = cursor.at if cursor.sees("subject") else 0
    if (cursor.skip("subject", "filler") and cursor.done) or not subject:
        return Terms()
    if not modal:
        return None
    cursor.at = 0
    scope = read_scope(cursor)
    terms = read_terms(cursor)
    if scope is None or scope.names or not cursor.done:
        return Terms(subject=spell(subject))
    terms.scope = scope + terms.scope
    return terms


def _ban(cue: str, predicate: Sequence[Token], clause: Clause, previous: Clause | None) -> Clause:
    cursor = Cursor(predicate)
    cursor.take_word(",")
    if not cursor.sees("verb", "act", "by_hand", "filler") and previous and cue in ("ban", "none"):
        if previous.mood == "do" and cue == "ban":
            return _contrast(cursor, previous)
        if previous.mood != "ban" and not _is_label(previous):
            clause.evidence = "remark"
    if cue in ("none", "modal_ban") and not predicate:
        return Clause("say", clause.tokens)
    opening = clause.tokens[0].word
    verbs = ("edit",) * (opening in ("stay", "keep", "hands")) + ("use",) * (opening == "i" or cue == "hedge")
    clause.targets = read_targets(cursor.rest, verbs, nominal=cue == "none")
    return clause


def _is_label(clause: Clause) -> bool:
    return (
        clause.leads
        and len(clause.tokens) < 5
        and not literals(clause.tokens, "command")
        and not mentions(clause.tokens, "finite")
    )


def _contrast(cursor: Cursor, previous: Clause) -> Clause:
    """Read the "not `y`" of "use `x` for that, not `y`". It shares the verb and the terms."""
    tokens = cursor.tokens
    soft = cursor.take("contrast") == "soft"
    if previous.mood in ("ban", "permit"):
        return Clause("say", tokens)
    chosen = previous.targets[-1] if previous.targets else Target("unknown")
    verbs = tuple(verb for verb in chosen.verbs if verb in ("use", "run", "import", "install", "edit"))
    writes = chosen.kind == "literal" and bool({"write", "add"} & set(chosen.verbs))
    terms = structs.replace(chosen.terms, means=(), source=(), lacking=()).within(previous.terms)
    terms.hedged |= soft and not previous.firm
    if terms.scope.names or chosen.kind == "unknown":
        terms.scope = Scope(kinds=terms.scope.kinds, languages=terms.scope.languages)
    stated = previous.mood == "do" and (verbs or writes)
    targets = read_targets(cursor.rest, verbs or ("use",))
    return Clause("ban", tokens, targets, terms, evidence="stated" if stated else "remark")


def _passive(tokens: Sequence[Token]) -> Clause | None:
    """Read "`x` is forbidden" and "`x` must not be edited"."""
    cursor = Cursor(tokens)
    verbs: list[str] = []
    if cursor.find("predicate"):
        subject = tokens[: cursor.at]
        cue, *verbs = cursor.take("predicate").split()
        if cursor.token.word in ("to", "from") or mentions(subject, "cue") or mentions(subject, "finite"):
            return None
    else:
        cursor.at = 0
        cursor.find("cue")
        subject = tokens[: cursor.at]
        cue = cursor.take("cue")
        if cue != "modal_ban" or not cursor.take("be") or not (verbs := _participles(cursor)):
            return None
    if cue == "permit":
        return Clause("permit", tokens, terms=_permitted(subject, cursor))
    subject = subject[1:] if Cursor(subject).sees("regard") else subject
    if cue == "confined":
        return _confined(tokens, read_targets(subject, ("use",), nominal=True), read_terms(cursor))
    if cue == "broken":
        return Clause("ban", tokens, read_targets(subject), read_terms(cursor), evidence="remark")
    by_hand = Terms(by_hand=bool(mentions(tokens[len(subject) :], "by_hand")))
    terms = read_terms(cursor).within(_BANS[cue]).within(by_hand)
    if not cursor.done and cursor.token.word != ",":
        return Clause("say", tokens)
    targets = read_targets(subject, tuple(verbs), nominal=True)
    if not verbs and len(subject) == 1 and subject[0].word == "requests":
        targets = read_targets(subject, ("use",))
    return Clause("ban", tokens, targets, terms)


def _confined(tokens: Sequence[Token], targets: list[Target], terms: Terms) -> Clause | None:
    """What is allowed only in some places is banned in all others."""
    scope = terms.scope
    if terms.unclear or terms.purpose or not (scope.paths or scope.kinds == ("tests",)):
        return None
    for target in targets:
        target.terms = Terms()
    code = [
        target
        for target in targets
        if target.kind in ("literal", "concept") and shape_of(target.text) not in ("path", "command")
    ]
    return Clause("ban", tokens, code, Terms(exceptions=scope, hedged=terms.hedged)) if code else None


def _participles(cursor: Cursor) -> list[str]:
    verbs: list[str] = []
    while True:
        cursor.skip("by_hand", "link")
        if not (verb := cursor.take("participle")):
            return verbs
        verbs.append(verb)
        cursor.take_word(",")


def _permitted(subject: Sequence[Token], rest: Cursor) -> Terms:
    """The places that "files in `scripts/` are exempt" and "it is fine in tests" set free."""
    cursor = Cursor(subject)
    scope = (read_scope(cursor) or Scope()) + read_terms(cursor).scope
    terms = read_terms(rest)
    if terms.scope:
        terms.scope.paths = terms.scope.paths or scope.paths * (not terms.scope.kinds)
    else:
        terms.scope = scope
    return terms


def _imperative(tokens: Sequence[Token]) -> Clause | None:
    cursor = Cursor(tokens)
    cursor.skip("subject")
    cursor.take_word("uses")
    only = cursor.take_word("only")
    predicate = cursor.rest
    uses = cursor.at > 0 and tokens[cursor.at - 1].word == "uses"
    if not (cursor.sees("verb", "act") or uses) or cursor.token.word.endswith("ing") or _is_subject(predicate):
        return None
    if cursor.token.word in ("leave", "keep") and (ban := _left_alone(predicate)):
        return Clause("ban", tokens, ban)
    targets = read_targets(predicate, ("use",) * uses)
    only = only or any(token.word == "only" for token in predicate)
    if only and (restricted := _only_if_asked(predicate)):
        return Clause("ban", tokens, restricted, Terms(asks=True))
    words = [token.word for token in predicate]
    if (
        only
        and words[-1] != "only"
        and "only" in words
        and predicate[words.index("only") - 1].kind == "literal"
        and (confined := _confined(tokens, targets, targets[-1].terms))
    ):
        return confined
    lacking = targets[-1].terms.lacking
    if "write" in targets[0].verbs and lacking and (ban := read_targets(lacking))[0].kind == "concept":
        return Clause("ban", tokens, ban, Terms(scope=Scope(languages=_languages(predicate))))
    return Clause("do", tokens, targets, firm=only)


def _is_subject(tokens: Sequence[Token]) -> bool:
    """ "Test files are..." starts with a noun that could have been a verb."""
    cursor = Cursor(tokens[1:4])
    return bool(cursor.find("finite")) and not mentions(tokens[1 : cursor.at + 1], "preposition")


def _languages(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(filter(None, [mentions(tokens, "language")]))


def _left_alone(predicate: Sequence[Token]) -> list[Target]:
    cursor = Cursor(predicate)
    if not (verb := cursor.find("untouched")):
        return []
    things = predicate[1 : cursor.at]
    cursor.take("untouched")
    return read_targets([*things, *cursor.rest], (verb,))


def _only_if_asked(predicate: Sequence[Token]) -> list[Target]:
    """ "Only commit when asked" bans the rest of the time."""
    cursor = Cursor(predicate)
    while (preposition := cursor.find("preposition")) and preposition not in ("when", "unless", "after", "with"):
        cursor.advance()
    return read_targets(predicate[: cursor.at]) if mentions(cursor.rest, "consent") else []


def opening_terms(tokens: Sequence[Token]) -> Terms | None:
    """The terms of a piece that only sets the scene for the next: "in tests", "if it fails"."""
    cursor = Cursor(tokens)
    cursor.skip("filler", "required")
    if cursor.done:
        return NO_TERMS
    if cursor.sees("cue", "verb") or cursor.peek("preposition") in ("which", "reason"):
        return None
    start = cursor.at
    terms = read_terms(cursor)
    if cursor.at == start or not (cursor.done or Cursor(tokens[start:]).sees("preposition", "hedge")):
        return None
    return terms if cursor.done else Terms(unclear=spell(tokens)).within(terms)
