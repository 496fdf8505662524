"""Telling code from comments and strings. A text is read only as far as the last place that was asked about."""

import re
from array import array
from bisect import bisect_right
from functools import cache, cached_property
from itertools import islice

from worldmodel.guard.content.languages import Language
from worldmodel.guard.content.probe import Zone

_BRACKETS = re.compile(rb"[(){}]")
_RUST_LANDMARKS = re.compile(rb"[{};]|#!?\[(?:cfg\((?:all\(|any\()?test\b|(?:\w+::)?test\b|rstest\b)")
# Code in a string in code in a string is about as deep as people go.
_MAX_NESTING = 4
# About a third of a second's work. Five megabytes of real code hold some 150,000.
MAX_TOKENS = 600_000


class TooMuch(Exception):
    """The edit holds more than can be examined in time. It must not pass for that reason."""


class Source:
    def __init__(self, text: bytes, language: Language, nesting: int = 0) -> None:
        self.text = text
        self.language = language
        self._nesting = nesting
        self._unread = _lexer(language).finditer(text)
        self._allowed = islice(self._unread, MAX_TOKENS)
        # Where each comment and string starts and ends, in turn. A large file has very many.
        self._edges = array("q")
        self._is_comment = bytearray()
        self._interpolations: dict[int, list[int]] = {}
        self._inner: dict[int, Source] = {}

    def zone(self, position: int) -> Zone:
        """A comment includes its marker. A string does not include its opening quote, so code can start with one."""
        edges = self._edges
        if not edges or edges[-1] <= position:
            self._read_past(position)
        index = bisect_right(edges, position)
        if index % 2 == 0:
            return "code"
        if self._is_comment[index // 2]:
            return "comment"
        start, end = edges[index - 1], edges[index]
        return "code" if position == start else self._zone_in_string(start, end, position)

    def is_test(self, position: int) -> bool:
        """Say whether this lies in an item that Rust compiles only for tests."""
        return self.language.name == "rust" and bisect_right(self._test_edges, position) % 2 == 1

    def _read_past(self, position: int) -> None:
        add_edges, add_kind = self._edges.extend, self._is_comment.append
        comments = len(self.language.comments)
        for token in self._allowed:
            if branch := token.lastindex:
                add_edges(span := token.span())
                add_kind(branch <= comments)
                if span[1] > position:
                    return
        if next(self._unread, None):
            self._unread = _lexer(self.language).finditer(self.text)  # The next question fails likewise.
            raise TooMuch

    def _zone_in_string(self, start: int, end: int, position: int) -> Zone:
        if start not in self._interpolations:
            self._interpolations[start] = self._code_in_string(start, end)
        edges = self._interpolations[start]
        index = bisect_right(edges, position)
        if index % 2 == 0:
            return "string"
        start, end = edges[index - 1], edges[index]
        if start not in self._inner:
            self._inner[start] = Source(self.text[start:end], self.language, self._nesting + 1)
        return self._inner[start].zone(position - start)

    def _code_in_string(self, start: int, end: int) -> list[int]:
        """Where each piece of code starts and ends, in turn."""
        if self.language.interpolation is None or self._nesting == _MAX_NESTING:
            return []
        prefix, opener = (re.compile(each.encode()) for each in self.language.interpolation)
        edges: list[int] = []
        if prefix.match(self.text, start):
            while opened := opener.search(self.text, start, end):
                start = _closing_bracket(self.text, opened.end(), end)
                edges += (opened.end(), start)
        return edges

    @cached_property
    def _test_edges(self) -> list[int]:
        """Where test items start and end, in turn."""
        edges: list[int] = []
        depth = 0
        for landmark in _RUST_LANDMARKS.finditer(self.text, max(0, _first_attribute(self.text))):
            mark, inside = landmark[0], len(edges) % 2 == 1
            if inside == mark.startswith(b"#") or self.zone(landmark.start()) != "code":
                continue
            if mark.startswith(b"#!"):
                return [*edges, landmark.start()]
            depth += (mark == b"{") - (mark == b"}")
            if not inside or (depth <= 0 and mark != b"{"):
                edges.append(landmark.start())
                depth = 0
        return edges


def _first_attribute(text: bytes) -> int:
    word = text.find(b"test")
    return len(text) if word < 0 else text.rfind(b"\n", 0, word)


def _closing_bracket(text: bytes, start: int, end: int) -> int:
    depth = 1
    for bracket in _BRACKETS.finditer(text, start, end):
        depth += 1 if bracket[0] in b"({" else -1
        if depth == 0:
            return bracket.start()
    return end


@cache
def _lexer(language: Language) -> re.Pattern[bytes]:
    # Each branch starts with a literal and is numbered by an empty group at its end: `re` then skips code quickly.
    branches = [f"{regex}()" for regex in (*language.comments, *language.strings)]
    # Without the last branch, a run of escaped quotes would be searched for a closing quote again and again.
    return re.compile("|".join([*branches, r"\\."]).encode(), re.DOTALL)
