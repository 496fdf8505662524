"""Telling code from comments and strings. A text is read only as far as the last place that was asked about."""

import re
from bisect import bisect_right
from functools import cache, cached_property

from worldmodel.guard.content.languages import Language
from worldmodel.guard.content.probe import Zone

_BRACKETS = re.compile(rb"[(){}]")
_RUST_LANDMARKS = re.compile(rb"[{};]|#!?\[(?:cfg\((?:all\(|any\()?test\b|(?:\w+::)?test\b|rstest\b)")
# Code in a string in code in a string is about as deep as people go.
_MAX_NESTING = 4


class Source:
    def __init__(self, text: bytes, language: Language, nesting: int = 0) -> None:
        self.text = text
        self.language = language
        self._nesting = nesting
        self._unread = _lexer(language).finditer(text)
        self._starts: list[int] = []
        self._tokens: list[re.Match[bytes]] = []
        self._interpolations: dict[int, list[tuple[int, Source]]] = {}

    def zone(self, position: int) -> Zone:
        """A comment includes its marker. A string does not include its opening quote, so code can start with one."""
        if not self._starts or self._starts[-1] <= position:
            self._read_past(position)
        index = bisect_right(self._starts, position) - 1
        if index < 0 or position >= (token := self._tokens[index]).end() or token.lastgroup is None:
            return "code"
        if token.lastgroup.startswith("comment"):
            return "comment"
        return "code" if position == token.start() else self._zone_in_string(token, position)

    def is_test(self, position: int) -> bool:
        """Say whether this lies in an item that Rust compiles only for tests."""
        return self.language.name == "rust" and bisect_right(self._test_edges, position) % 2 == 1

    def _read_past(self, position: int) -> None:
        starts, tokens = self._starts, self._tokens
        for token in self._unread:
            tokens.append(token)
            starts.append(start := token.start())
            if start > position:
                return

    def _zone_in_string(self, token: re.Match[bytes], position: int) -> Zone:
        if token.start() not in self._interpolations:
            self._interpolations[token.start()] = self._code_in_string(token.start(), token.end())
        pieces = self._interpolations[token.start()]
        if index := bisect_right(pieces, position, key=lambda piece: piece[0]):
            start, code = pieces[index - 1]
            if position < start + len(code.text):
                return code.zone(position - start)
        return "string"

    def _code_in_string(self, start: int, end: int) -> "list[tuple[int, Source]]":
        if self.language.interpolation is None or self._nesting == _MAX_NESTING:
            return []
        prefix, opener = (re.compile(each.encode()) for each in self.language.interpolation)
        if not prefix.match(self.text, start):
            return []
        pieces = []
        while opened := opener.search(self.text, start, end):
            start = _closing_bracket(self.text, opened.end(), end)
            pieces.append((opened.end(), Source(self.text[opened.end() : start], self.language, self._nesting + 1)))
        return pieces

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
    # Each branch starts with a literal and is named by an empty group at its end: `re` then skips quickly over code.
    comments = [f"{regex}(?P<comment{number}>)" for number, regex in enumerate(language.comments)]
    strings = [f"{regex}(?P<string{number}>)" for number, regex in enumerate(language.strings)]
    # Without the last branch, a run of escaped quotes would be searched for a closing quote again and again.
    return re.compile("|".join([*comments, *strings, r"\\."]).encode(), re.DOTALL)
