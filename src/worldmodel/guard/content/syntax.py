"""Syntax patterns, through ast-grep. It is imported on first need, since most projects have no such rule."""

import re

from worldmodel.guard.content.languages import Language
from worldmodel.guard.content.source import Source

# ast-grep holds the interpreter's lock while it parses, at about 15 MB a second.
MAX_PARSED_BYTES = 6 << 20

_TOP_LEVEL = re.compile(rb"\n\n(?=[\w@])(?!(?:else|elif|except|finally|catch|end|rescue|ensure)\b)")
# The grammars of these need the file from its start.
_WHOLE_FILE = frozenset({"php", "html", "yaml", "json"})


def syntax_needle(pattern: str) -> str:
    return max(re.findall(r"(?<![$\w])\w+", pattern, re.ASCII), key=len, default=".")


def syntax_error(pattern: str, language: Language) -> str:
    """Say why ast-grep refuses the pattern, if it does."""
    from ast_grep_py import SgRoot

    try:
        SgRoot("", language.grammar).root().find(pattern=pattern)
    except RuntimeError as error:
        return str(error).strip().splitlines()[-1].strip()
    return ""


def syntax_matches(pattern: str, text: bytes, grammar: str) -> list[tuple[int, int]]:
    from ast_grep_py import SgRoot

    # ast-grep counts characters. With each other byte read as a letter, characters and bytes are one.
    ascii_only = bytes(range(128)) + b"x" * 128
    root = SgRoot(text.translate(ascii_only).decode(), grammar).root()
    try:
        nodes = root.find_all(pattern=pattern.encode().translate(ascii_only).decode())
    except RuntimeError:  # a pattern for another language
        return []
    return [(node.range().start.index, node.range().end.index) for node in nodes]


def top_level_span(source: Source, start: int, end: int) -> tuple[int, int]:
    """Widen a span to whole top-level items, which parse as they would in their file."""
    text = source.text
    if source.language.name in _WHOLE_FILE:
        return 0, len(text)
    following = (gap.end() for gap in _TOP_LEVEL.finditer(text, end) if source.zone(gap.start()) == "code")
    preceding = reversed([gap.end() for gap in _TOP_LEVEL.finditer(text, 0, start)])
    return next((gap for gap in preceding if source.zone(gap - 1) == "code"), 0), next(following, len(text))
