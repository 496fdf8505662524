"""The files that a sentence calls generated."""

from collections.abc import Iterator, Sequence

from worldmodel.guard.prose.referents import produced_paths
from worldmodel.guard.prose.shapes import shape_of
from worldmodel.guard.prose.statements import Statement
from worldmodel.guard.prose.tokens import Cursor, Token, flattened, literals, mentions


def generated_paths(statement: Statement) -> list[str]:
    """Read "`gen/` is generated", "`gen/`: generated code" and "generated code lives in `gen/`"."""
    tokens = [token for clause in statement.clauses[:2] if clause.mood == "say" for token in clause.tokens]
    if outputs := produced_paths(tokens):
        return outputs
    is_made = "generated" in statement.text.lower() or mentions(tokens, "produced") or mentions(tokens, "generated")
    if not is_made or mentions(flattened(tokens), "partial"):
        return []
    cursor = Cursor(tokens)
    if cursor.sees("generated"):
        sources = {"from", "by", "edit"} & set(cursor.words)
        return [] if sources else literals(tokens, "path")
    paths = [name for name in statement.topic if shape_of(name) == "path"]
    if cursor.skip("determiner", "noun"):
        cursor.take_word("in", "under")
    while cursor.token.kind == "literal" or cursor.token.word == ",":
        cursor.advance()
        cursor.skip("link")
    cursor.skip("noun", "finite", "filler")
    remarked = any(Cursor(token.inner).sees("generated") and not mentions(token.inner, "link") for token in tokens)
    named = [path for token in cursor.rest if token.kind == "aside" for path in literals([token], "path")]
    is_produced = cursor.sees("produced") and cursor.token.word not in ("managed", "maintained", "built", "created")
    return named or paths if cursor.sees("generated") or is_produced or remarked else []


def likely_outputs(statement: Statement) -> list[str]:
    """The paths nearest to a word such as "generated", less its sources. For a ban that already says "by hand"."""
    tokens = flattened([token for clause in statement.clauses for token in clause.tokens])
    cursor = Cursor(tokens)
    if not cursor.find("making") or mentions(tokens, "partial") or mentions(tokens, "hand_written"):
        return []
    lists = [(start, paths) for start, paths in _lists_of_paths(tokens) if not _is_source(tokens[:start])]
    before = [paths for start, paths in lists if start < cursor.at]
    after = [path for start, paths in lists if start > cursor.at for path in paths]
    is_active = cursor.token.word.endswith(("s", "e", "ing"))
    return after if is_active or not before else before[-1]


def _lists_of_paths(tokens: Sequence[Token]) -> Iterator[tuple[int, list[str]]]:
    cursor = Cursor(tokens)
    while not cursor.done:
        start = cursor.at
        while literals([cursor.token], "path") or (cursor.at > start and cursor.token.word in (",", "and", "or", "/")):
            cursor.advance()
        if paths := literals(tokens[start : cursor.at], "path"):
            yield start, paths
        cursor.at = max(cursor.at, start + 1)


def _is_source(before: Sequence[Token]) -> bool:
    """Whether the last word that gives a path its role makes it one that people edit."""
    cursor, role = Cursor(before[-8:]), ""
    while cursor.find("path_role"):
        role = cursor.take("path_role")
    return role == "source"
