"""Duties that rule out a concept: "always use named exports" is "never use default exports"."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from msgspec import structs

from worldmodel.guard.content.concepts import concepts
from worldmodel.guard.prose.clause import Clause
from worldmodel.guard.prose.concepts import is_usual, take_concept
from worldmodel.guard.prose.scopes import Scope, at_boundary
from worldmodel.guard.prose.target import Target
from worldmodel.guard.prose.terms import Terms, read_terms
from worldmodel.guard.prose.tokens import Cursor, Token, mentioned, mentions, spell

_FIRM = frozenset({"always", "only", "required", "mandatory", "exclusively", "go", "belong", "every", "require"})


def ruled_out(clauses: Sequence[Clause], *, is_heading: bool) -> Iterator[Clause]:
    for previous, clause in zip([None, *clauses], clauses, strict=False):
        words = {token.word for token in clause.tokens}
        if previous and clause.contrasts and (found := _read([*previous.tokens, *clause.tokens], len(previous.tokens))):
            terms = found[1].within(clause.terms)  # "use interfaces over types"
            yield Clause("ban", clause.tokens, [Target("concept", name) for name in found[0]], terms)
        if clause.mood in ("ban", "permit") or "or" in words:
            continue
        for tokens, skipped, outer in _readings(clause, previous):
            if found := _read(tokens, skipped):
                names, terms = found[0], found[1].within(outer)
                terms.hedged |= bool(mentions(clause.tokens, "hedge") or words & {"prefer", "favor"})
                yield Clause("ban", clause.tokens, [Target("concept", name) for name in names], terms)
                break
        else:
            yield from _noted(clause) if not is_heading and _is_note(clause, clauses) else ()


def _is_note(clause: Clause, clauses: Sequence[Clause]) -> bool:
    """Whether it only notes a convention, or is the label of an order that keeps it."""
    if clause.mood != "say" or any(mentions(each.tokens, "hedge") or each.terms.hedged for each in clauses):
        return False
    rest = clauses[clauses.index(clause) + 1 :]
    return not clause.leads or (bool(rest) and rest[0].mood == "do" and not mentions(rest[0].tokens, "occasion"))


def _noted(clause: Clause) -> Iterator[Clause]:
    """Conventions in a list of notes: "kebab-case files, named exports"."""
    words = [token for token in clause.tokens if token.kind != "aside"]
    notes = [list(note) for is_comma, note in groupby(words, lambda token: token.word == ",") if not is_comma]
    for note in notes if len(notes) == 1 or not mentions(words, "finite") else ():
        if len(note) < 2 or all(token.kind != "word" for token in note):
            continue  # an entry in an inventory
        name = take_concept(cursor := Cursor(note), "duties")
        if name and is_usual(concepts()[name], spell(cursor.rest)):
            yield Clause("ban", note, [Target("concept", name)], Terms(_scope_in(note, name)).within(clause.terms))


def _readings(clause: Clause, previous: Clause | None) -> Iterator[tuple[Sequence[Token], int, Terms]]:
    """Words in which a name may stand, how many of them cannot hold all of it, and the terms that hold then."""
    tokens = [token for token in clause.tokens if token.kind != "aside" or mentions(token.inner, "preposition")]
    subject = len(clause.subject)
    if clause.mood == "do" or any(token.word in _FIRM for token in tokens):
        unplaced = structs.replace(clause.terms, subject="", scope=Scope(), exceptions=Scope())
        yield tokens, subject, unplaced if subject else clause.terms
        if subject:
            yield tokens[subject:], 0, clause.terms
        if (place := Cursor(clause.subject)).find("preposition") == "place":  # "file names in `ui/` must be"
            head, terms = tokens[: place.at], read_terms(place)
            yield [*head, *tokens[subject:]], len(head), terms.within(unplaced)
    is_labelled = previous and previous.mood == "say" and previous.leads and len(previous.tokens) < 4
    if previous and is_labelled and clause.tokens[0].word in ("enforced", "required", "mandatory", "always"):
        rest = tokens[1:] if Cursor(tokens[1:]).peek("preposition") == "place" else ()
        yield [*previous.tokens, *rest], 0, Terms()  # "Named exports: required in `src/`"
    if previous and is_labelled and not _read(previous.tokens, 0) and not _read(tokens, 0):
        if clause.leads:  # it ends in the next label
            tokens = list(takewhile(lambda token: token.word != ",", tokens))
        yield [*previous.tokens, *tokens], len(previous.tokens), clause.terms  # "File names: kebab-case"


def _read(tokens: Sequence[Token], skipped: int) -> tuple[list[str], Terms] | None:
    """The concepts in a list of things to use, and the terms that follow it."""
    cursor = Cursor(tokens)
    is_list = not {"use", "uses", "include"}.isdisjoint(cursor.words[:4])
    names, scope = [], Scope()
    while True:
        start = cursor.at
        if (name := take_concept(cursor, "duties")) and cursor.at > skipped:
            names.append(name)
            scope += _scope_in(tokens[start : cursor.at], name)
        while is_list and not (at_boundary(cursor) or cursor.done):
            cursor.advance()
        is_linked = (is_list or name) and cursor.take_word(",") | cursor.skip("link")
        if not is_linked or cursor.sees("verb", "cue"):
            break
    tail, terms = cursor.rest, read_terms(cursor)
    terms.means, terms.scope = (), terms.scope + scope
    if terms.unclear.startswith("with ") and not mentions(tail[1:], "preposition"):
        terms.unclear = ""  # "use functional components with hooks" asks for both
    if terms.purpose.startswith("to ") and mentions(tail, "benefit"):
        terms.purpose = ""
    elif (spell(tail).startswith("to ") and not mentions(tokens, "cue")) or terms.purpose.startswith("to "):
        terms.unclear = terms.unclear or spell(tail)  # "use type hints to catch that slip" is a tip
    if not (cursor.done or cursor.sees("link", "contrast", "verb", "cue", "examples") or cursor.token.kind == "mark"):
        terms.unclear = terms.unclear or spell(cursor.rest)
    return (names, terms) if names else None


def _scope_in(phrase: Sequence[Token], name: str) -> Scope:
    """What "Python" and "test" mean in "every Python test file must use absolute imports"."""
    concept = concepts()[name]
    named = (token for token in phrase if token.text not in ("go", "text") and token.word not in concept.duties)
    others = [token for token in named if not is_usual(concept, token.text)]
    in_tests = any(token.word in ("test", "tests") for token in others)
    return Scope(languages=tuple(mentioned(others, "language")), kinds=("tests",) * in_tests)
