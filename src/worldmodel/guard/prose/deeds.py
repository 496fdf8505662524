"""Deeds with a name of their own, which need no quoted command: "force-push", "open a pull request"."""

from collections.abc import Sequence

from msgspec import structs

from worldmodel.guard.prose.concepts import take_concept
from worldmodel.guard.prose.lexicon import ROLES
from worldmodel.guard.prose.scopes import at_boundary
from worldmodel.guard.prose.target import Target
from worldmodel.guard.prose.tokens import Cursor, Token


def read_deed(cursor: Cursor, *verb: Token) -> Target | None:
    """Read a deed with a name of its own. It may hold determiners, or share its verb: "open any PRs or issues"."""
    start = cursor.at
    window = Cursor([*verb, *cursor.tokens[start : start + 10]])
    window.take_word("any")
    if (verb or window.sees("verb")) and (concept := take_concept(named := Cursor(window.rest))) and named.at > 1:
        cursor.at += window.at + named.at - len(verb)
        return Target("concept", concept)
    if not window.sees("deed_start"):
        return None
    positions: list[int] = []
    while not window.done:
        if not positions or not (window.take_word("any", "new", "your", "my", "our", "own")):
            positions.append(window.at)
            window.advance()
    plain = Cursor([window.tokens[at] for at in positions])
    if value := plain.take("act"):
        cursor.at = start + positions[plain.at - 1] + 1 - len(verb)
        is_longer_verb = not verb and ROLES["verb"].longest(cursor.words, start)[1] > cursor.at
        if cursor.at > start and at_boundary(cursor) and not is_longer_verb:
            return Target("act", value, one_word=plain.at == 1)
    cursor.at = start
    return None


def deed_in_list(cursor: Cursor) -> Target | None:
    """In "create or push tags" the first verb takes its object from the last."""
    ahead = Cursor(cursor.rest[1:10])
    while cursor.token.kind == "word" and ahead.take_word(",") | ahead.skip("link") and ahead.advance().kind == "word":
        if not at_boundary(ahead):
            deed = read_deed(ahead, cursor.token)
            cursor.at += bool(deed)
            return deed
    return None


def crossed_deeds(tokens: Sequence[Token], targets: Sequence[Target]) -> list[Target]:
    """Each verb goes with each object: "open or close PRs or issues" is four deeds."""
    cursor, found = Cursor(tokens), {target.text for target in targets}
    verbs: list[Token] = []
    while cursor.sees("deed_start") or (cursor.token.kind == "word" and Cursor(cursor.rest[1:]).token.word == ","):
        verbs.append(cursor.advance())
        if not cursor.take_word(",") | cursor.skip("link"):
            break
    deeds: list[Target] = []
    while len(verbs) > 1 and not at_boundary(cursor):
        readings = [(read_deed(ahead := Cursor(cursor.rest), verb), ahead.at) for verb in verbs]
        deeds += (deed for deed, _ in readings if deed and deed.text not in found)
        cursor.at += max(end for _, end in readings)
        if not any(end for _, end in readings) or not cursor.take_word(",") | cursor.skip("link"):
            break
    terms = next((target.terms for target in targets if target.kind == "act"), targets[-1].terms)
    return [structs.replace(deed, terms=terms) for deed in deeds]
