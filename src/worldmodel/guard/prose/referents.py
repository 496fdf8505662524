"""What a pronoun, or a missing object, refers to."""

from collections.abc import Sequence

from worldmodel.guard.prose.shapes import shape_of
from worldmodel.guard.prose.terms import at_boundary
from worldmodel.guard.prose.tokens import Cursor, Token, literals, mentions

_OR = Token("word", "or", "or")


def leading_names(tokens: Sequence[Token]) -> list[str]:
    """The literals with which a piece starts: its subject, or the topic of an entry in a list."""
    cursor = Cursor(tokens)
    cursor.skip("filler", "determiner", "generated", "noun")
    if cursor.at and cursor.peek("preposition") == "place":
        cursor.take("preposition")
    names = []
    while cursor.token.kind == "literal":
        names.append(cursor.advance().text)
        if not cursor.take_word(",") | cursor.skip("link"):
            break
    return names


def referents_of(tokens: Sequence[Token]) -> list[str]:
    """What a later "it" would mean after this piece. Empty unless that is beyond doubt."""
    if tokens[0].kind == "literal" and tokens[0].word.isalpha() and not Cursor(tokens[1:]).sees("finite"):
        return []  # "Git hooks are slow" is not about Git.
    if names := leading_names(tokens):
        return names
    aside = next((token for token in tokens[1:4] if token.kind == "aside"), None)
    if (
        aside
        and not Cursor(tokens).sees("verb")
        and literals([aside]) == literals(tokens) == leading_names(aside.inner)
    ):
        return literals(tokens)
    names = literals(tokens)
    if len(set(names)) > 1 and mentions(tokens, "generated"):
        names = literals(tokens, "path")[:1]
    if len(names) != 1:
        return []
    before = tokens[: next((at for at, token in enumerate(tokens) if token.text == names[0]), len(tokens))]
    words = {token.word for token in before}
    if words & {"from", "by", "with", "via", "see", "using"} or (Cursor(tokens).sees("verb") and "stop" not in words):
        return []
    # "The version is in `package.json`. Don't change it" is about the version.
    holds_it = shape_of(names[0]) == "path" and words & {"in", "inside", "to", "of", "at"}
    whole = (
        names[0].endswith("/")
        or "*" in names[0]
        or mentions(tokens, "generated")
        or words & {"files", "file", "secrets"}
    )
    return names if whole or not holds_it else [f"{names[0]}\0"]


def resolve(tokens: Sequence[Token], referents: Sequence[str]) -> Sequence[Token]:
    """Put the referents in place of the first pronoun that is a whole object or a subject."""
    cursor = Cursor(tokens)
    if not referents or not mentions(tokens, "pronoun"):
        return tokens
    matters = mentions(tokens, "cue") in ("ban", "modal_ban", "ask", "hedge") or cursor.peek("verb") == "run"
    matters = matters or bool(mentions(tokens, "predicate") or mentions(tokens, "untouched"))
    while cursor.find("pronoun"):
        start = cursor.at
        cursor.take("pronoun")
        explicit = cursor.at - start > 1
        names = [name.rstrip("\0") for name in referents if explicit or (matters and not name.endswith("\0"))]
        subject = start == 0 and cursor.sees("predicate", "cue")
        ends = at_boundary(cursor) or cursor.sees("untouched")
        is_deed = start > 0 and tokens[start - 1].word in ("do", "doing") and shape_of(referents[0]) != "command"
        if names and not is_deed and (subject or (start and ends and tokens[start - 1].kind == "word")):
            listed = [token for name in names for token in (_OR, Token("literal", name))][1:]
            place = [Token("word", "in", "in")] * (
                tokens[start].word in ("in", "there") and "files" in cursor.words[:start]
            )
            return [*tokens[:start], *place, *listed, *cursor.rest]
    return tokens
