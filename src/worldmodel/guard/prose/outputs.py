"""The files that a sentence calls generated, and those that it calls free to edit."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from worldmodel.guard.prose.lexicon import EXTENSIONS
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
        return [] if sources else [path for path in literals(tokens, "path") if not _is_ending(path)]
    paths = [name for name in statement.topic if shape_of(name) == "path"]
    if not paths and (folders := _held_in(tokens)):
        return folders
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


def _held_in(tokens: Sequence[Token]) -> list[str]:
    """Read "the reference pages under `docs/api/` are generated", whatever those things are called."""
    for at, (place, path) in enumerate(pairwise(tokens[:6])):
        rest = Cursor(tokens[at + 2 :])
        if place.word in ("in", "under") and path.text.count("/") > 1 and path.text.endswith("/"):
            return [path.text] * (rest.take_word("are") and rest.sees("generated"))
    return []


def free_paths(statement: Statement) -> list[str]:
    """Read "`gen/base.py` is hand-written", "the only exception is `gen/base.py`" and "`cp a.tmpl notes.md`"."""
    clauses = [clause for clause in statement.clauses if clause.mood != "ban"]
    tokens = flattened([token for clause in clauses for token in clause.tokens])
    copies = [name.split()[-1] for name in literals(tokens, "command") if name.startswith(("cp ", "touch "))]
    is_freed = len(clauses) == len(statement.clauses) and mentions(tokens, "freed")
    paths = (*copies, *(literals(tokens, "path") if is_freed else ()))
    return [path for path in paths if re.fullmatch(r"[\w.*/-]+/(?:[\w.-]*\w\.\w+|\w+/)", path)]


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
        if paths := [path for path in literals(tokens[start : cursor.at], "path") if not _is_ending(path)]:
            yield start, paths
        cursor.at = max(cursor.at, start + 1)


def _is_ending(path: str) -> bool:
    """Not every `.md` file is generated because some are."""
    return path.count(".") == 1 and path.startswith(".") and path[1:] in EXTENSIONS


def _is_source(before: Sequence[Token]) -> bool:
    """Whether the last word that gives a path its role makes it one that people edit."""
    cursor, role = Cursor(before[-8:]), ""
    while cursor.find("path_role"):
        role = cursor.take("path_role")
    return role == "source"
