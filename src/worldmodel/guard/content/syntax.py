"""Syntax patterns, through ast-grep. It is imported on first need, since most projects have no such rule."""

import re
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from worldmodel.errors import UserError
from worldmodel.guard.content.languages import Language
from worldmodel.guard.content.probe import Probe
from worldmodel.guard.content.source import Source, TooMuch

# ast-grep holds the interpreter's lock while it parses, at about 15 MB a second.
MAX_PARSED_BYTES = 6 << 20
# A top-level item of up to this size is parsed whole.
_SMALL_ITEM = 4096

# A blank line, the indentation after it, and the start of a statement.
_GAP = re.compile(rb"\n\n([ \t]*+)(?=[\w@])(?!(?:else|elif|except|finally|catch|end|rescue|ensure|case|when)\b)")
# The grammars of these need the file from its start.
_WHOLE_FILE = frozenset({"php", "html", "yaml", "json"})
# ast-grep counts characters. With each other byte read as a letter, characters and bytes are one.
_ASCII_ONLY = bytes(range(128)) + b"x" * 128

_CALL = re.compile(r"[\w$.]+\(.*\)", re.DOTALL)

_Span = tuple[int, int]


def syntax_needle(pattern: str) -> str:
    """Raises `UserError` where ast-grep is not installed."""
    if not find_spec("ast_grep_py"):
        raise UserError("A syntax pattern needs ast-grep-py. Add it with `pipx inject worldmodel ast-grep-py`.")
    return max(re.findall(r"(?<![$\w])\w+", pattern, re.ASCII), key=len, default=".")


def syntax_error(pattern: str, language: Language) -> str:
    """Say why ast-grep refuses the pattern, if it does."""
    from ast_grep_py import SgRoot

    try:
        SgRoot("", language.grammar).root().find(pattern=pattern)
    except RuntimeError as error:
        return str(error).strip().splitlines()[-1].strip()
    return ""


def syntax_matches(probe: Probe, source: Source, start: int, end: int) -> Iterator[_Span]:
    """The matches around a part of the text. Raises `TooMuch`."""
    from ast_grep_py import SgRoot

    spans = _worth_parsing(source, start, end, whole_items="\n" in probe.regex.strip())
    text = b"".join(source.text[first:last] for first, last in spans)
    if probe.needle != "." and probe.needle.encode() not in text:
        return
    if len(text) > MAX_PARSED_BYTES:
        raise TooMuch
    root = SgRoot(text.translate(_ASCII_ONLY).decode(), source.language.grammar).root()
    pattern: Any = probe.regex.encode().translate(_ASCII_ONLY).decode()
    if source.language.name == "go" and _CALL.fullmatch(pattern):  # alone, `a.B($C)` would parse as a conversion
        pattern = {"context": f"func f() {{ {pattern} }}", "selector": "call_expression"}
    try:
        nodes = root.find_all(pattern=pattern)
    except RuntimeError:  # a pattern for another language
        return
    for node in nodes:
        yield _in_source(node.range().start.index, spans), _in_source(node.range().end.index - 1, spans) + 1


def _in_source(position: int, spans: list[_Span]) -> int:
    for first, last in spans:
        if position < last - first:
            break
        position -= last - first
    return first + position


def _worth_parsing(source: Source, start: int, end: int, *, whole_items: bool) -> list[_Span]:
    """Pieces that, joined, parse as they would in their file.

    They are the top-level items that the part touches. Of a large one, such as a class, they are its first and last
    members and those that the part touches, and so on inwards.
    """
    first, last = 0, len(source.text)
    if source.language.name in _WHOLE_FILE:
        return [(first, last)]
    heads: list[_Span] = []
    tails: list[_Span] = []
    levels: dict[int, list[int]] = {}
    for gap in _GAP.finditer(source.text):
        levels.setdefault(len(gap[1]), []).append(gap.start(1))
    for indent in sorted(levels):
        if indent and (whole_items or last - first <= _SMALL_ITEM):
            break
        gaps = [gap for gap in levels[indent] if first < gap < last]
        if before := _outermost_in_code([gap for gap in gaps if gap <= start], source):
            heads += [(first, before[0])] * bool(indent)
            first = before[1]
        if after := _outermost_in_code([gap for gap in gaps if gap >= end], source):
            tails += [(after[1], last)] * bool(indent)
            last = after[0]
    return [*heads, (first, last), *reversed(tails)]


def _outermost_in_code(gaps: list[int], source: Source) -> _Span | None:
    in_code = (gap for gap in gaps if source.zone(gap - 1) == "code")
    if (first := next(in_code, None)) is None:
        return None
    return first, next(gap for gap in reversed(gaps) if source.zone(gap - 1) == "code")
