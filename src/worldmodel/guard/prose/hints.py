"""What else in a file bears on its rules: the commands that it shows, and the files that it calls generated."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from worldmodel.errors import UserError
from worldmodel.guard.matchers.command import CommandPattern, command_pattern
from worldmodel.guard.prose.referents import leading_names
from worldmodel.guard.prose.shapes import globs_of, shape_of
from worldmodel.guard.prose.statements import Statement
from worldmodel.guard.prose.terms import until_reason
from worldmodel.guard.prose.tokens import Cursor, Token, literals, mentions

_MAX_SHOWN = 40
"""How many of the commands that hold one word are compared with a ban, so that time stays linear."""


@lru_cache(maxsize=1024)
def read_command(text: str, *, exact: bool = False) -> CommandPattern | None:
    try:
        return command_pattern(text, exact=exact)
    except UserError:
        return None


class Hints:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self._by_word: dict[str, list[str]] = defaultdict(list)
        self._by_block: dict[int, list[Statement]] = defaultdict(list)
        self.generated: list[str] = []
        for statement in statements:
            self._by_block[statement.block].append(statement)
            self.generated += (glob for path in generated_paths(statement) for glob in globs_of(path))
        for command in dict.fromkeys(command for block in self._by_block.values() for command in _shown(block)):
            for word in {part for arg in command.split()[:5] for part in (arg.rpartition("/")[2], *arg.split(":"))}:
                self._by_word[word].append(command)

    def shown(self, word: str) -> list[str]:
        """The commands that the file recommends or lists, with this word among their first."""
        return self._by_word.get(word, [])[:_MAX_SHOWN]

    def around(self, statement: Statement) -> list[Statement]:
        """The statement and its neighbours in the same block, nearest first."""
        block = self._by_block[statement.block]
        at = statement.position
        return [block[near] for near in (at, at + 1, at + 2, at - 1) if 0 <= near < len(block)]

    def before(self, statement: Statement) -> Statement | None:
        """The statement before this one, in its block or at the end of the block before."""
        earlier = self._by_block[statement.block][: statement.position] or self._by_block.get(statement.block - 1)
        return earlier[-1] if earlier else None

    def wanted(self, statement: Statement) -> list[str]:
        """The literals that are recommended beside a ban."""
        clauses = (clause for near in self.around(statement) for clause in near.clauses)
        wanted = [
            name
            for clause in clauses
            if clause.mood in ("do", "permit")
            for name in literals(until_reason(clause.tokens))
        ]
        for clause, following in pairwise(statement.clauses):
            if clause.mood == "say" and following.tokens and following.tokens[0].word == "not":
                wanted += literals(clause.tokens)
        return wanted


def _shown(block: Sequence[Statement]) -> Iterator[str]:
    clauses = [clause for statement in block for clause in statement.clauses]
    banned = {target.text for clause in clauses if clause.mood == "ban" for target in clause.targets}
    for clause in clauses:
        if clause.mood != "ban":
            listed = literals(clause.tokens) if clause.mood != "say" else _offered(clause.tokens)
            yield from (name for name in listed if name not in banned and " " in name and shape_of(name) == "command")


def _offered(tokens: Sequence[Token]) -> list[str]:
    """The commands that a description lists or tells of running. "`a` breaks the build" offers nothing."""
    after_verb = [
        name.text
        for verb, name in pairwise(tokens)
        if name.kind == "literal" and verb.word in ("run", "use", "with", "via")
    ]
    return (
        leading_names(tokens) * all(token.kind != "word" or token.word in ("or", "and") for token in tokens)
        + after_verb
    )


def generated_paths(statement: Statement) -> list[str]:
    """Read "`gen/` is generated", "`gen/`: generated code" and "generated code lives in `gen/`"."""
    tokens = [token for clause in statement.clauses[:2] if clause.mood == "say" for token in clause.tokens]
    if "generated" not in statement.text.lower() or not tokens:
        return []
    cursor = Cursor(tokens)
    if cursor.sees("generated"):
        sources = {"from", "by", "edit"} & set(cursor.words)
        return [] if sources else literals(tokens, "path")
    paths = [name for name in statement.topic if shape_of(name) == "path"]
    while cursor.token.kind == "literal" or cursor.token.word == ",":
        cursor.advance()
        cursor.skip("link")
    cursor.skip("noun", "finite", "filler")
    remarked = any(Cursor(token.inner).sees("generated") and not mentions(token.inner, "link") for token in tokens)
    named = [path for token in cursor.rest if token.kind == "aside" for path in literals([token], "path")]
    return named or paths if cursor.sees("generated") or remarked else []
