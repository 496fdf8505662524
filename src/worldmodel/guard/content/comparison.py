"""Comparing a file before and after an edit: does the edit add a match, or only keep or move one?"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from worldmodel.guard.content.compile import allowed_regexes, compiled
from worldmodel.guard.content.languages import Language, language_of
from worldmodel.guard.content.probe import ANYWHERE, Probe
from worldmodel.guard.content.source import Source, TooMuch
from worldmodel.guard.content.syntax import syntax_matches
from worldmodel.guard.edits import Edit

if TYPE_CHECKING:
    from worldmodel.guard.matchers.content import ContentPattern

# A match may start or end this far outside the changed bytes.
_CONTEXT = 256
_LINE_REACH = 200
_STATEMENT_REACH = 400
_BLOCK_REACH = 16_000
_FEW = 16
_OPEN_TAG = re.compile(rb"(?<!\w)<[A-Za-z](?:[^<>=]|=>?)*+\Z")
# Removing one of these can turn distant text into code, or take it out of a test.
_FAR_REACHING = (b"/*", b"*/", b'"""', b"'''", b"`", b"<!--", b"-->", b"cfg(test)")
# About half a second's work.
MAX_MATCHES = 100_000


class Comparison:
    def __init__(self, edit: Edit) -> None:
        self.edit = edit
        self._before = edit.before or b""
        self._start, self._tail = _changed_lines(self._before, edit.after, edit.kept)
        self.changed = edit.after[self._start : len(edit.after) - self._tail]
        """The new text, with a little of what surrounds it."""
        old = self._before[self._start : len(self._before) - self._tail]
        self._far_reaching = False
        for mark in _FAR_REACHING:
            if mark[0] in old and old.count(mark) > self.changed.count(mark):
                self._far_reaching, self._tail, self.changed = True, 0, edit.after[self._start :]
                break
        self._examined = 0

    @cached_property
    def language(self) -> Language:
        return language_of(self.edit.action.path, self.edit.after)

    def introduced(self, pattern: ContentPattern, probe: Probe, *, in_test: bool) -> Iterator[bytes]:
        """Give a line for each match that the file has more of than it had. Raises `TooMuch`."""
        if pattern.form != "syntax" and self._is_untouched(probe):
            return
        old, new = self._sources
        found = self._matches(new, pattern, probe, in_test)
        if (first := next(found, None)) is None:
            return
        kept = [_line_at(old.text, position) for position in self._matches(old, pattern, probe, in_test)]
        lines = [_line_at(new.text, position) for position in (first, *islice(found, len(kept)))]
        if pattern.rewrites:
            yield from (line for line in lines if kept and line not in kept)
        elif len(lines) > len(kept):
            old_lines = set(kept)
            yield from [line for line in lines if line not in old_lines] or lines[-1:]
            yield from (_line_at(new.text, position) for position in found)

    def _is_untouched(self, probe: Probe) -> bool:
        """Whether the lines that match are the same as before, so that nobody need know if they are code."""

        def matching_lines(text: bytes) -> list[bytes]:
            matches = islice(compiled(probe.regex).finditer(text, self._start, len(text) - self._tail), _FEW)
            return [_line_at(text, match.start()) + match[0] for match in matches]

        new = matching_lines(self.edit.after)
        return not new or (len(new) < _FEW and not self._far_reaching and new == matching_lines(self._before))

    @cached_property
    def _sources(self) -> tuple[Source, Source]:
        return Source(self._before, self.language), Source(self.edit.after, self.language)

    def _matches(self, source: Source, pattern: ContentPattern, probe: Probe, in_test: bool) -> Iterator[int]:
        text = source.text
        not_after = probe.not_after and re.compile(probe.not_after.encode())
        for start, position, end in self._candidates(source, pattern, probe):
            self._examined += 1
            if self._examined > MAX_MATCHES:
                raise TooMuch
            if probe.zones != ANYWHERE and source.zone(position) not in probe.zones:
                continue
            if not_after and not_after.search(text[_line_start(text, position) : position]):
                continue
            if probe.unless and compiled(probe.unless).search(text, _line_start(text, start), _line_end(text, end)):
                continue
            if (probe.inside or probe.outside) and not self._fits_block(probe, text, position):
                continue
            if pattern.tests != "any" and (in_test or source.is_test(position)) != (pattern.tests == "only"):
                continue
            if (pattern.only_near or pattern.unless_near) and not self._fits_statement(pattern, text, position):
                continue
            if not (pattern.allow and _is_allowed(pattern, text, position, end)):
                yield position

    def _candidates(self, source: Source, pattern: ContentPattern, probe: Probe) -> Iterator[tuple[int, int, int]]:
        """Where each match starts, lies and ends."""
        start, end = self._start, len(source.text) - self._tail
        if pattern.form == "syntax":
            yield from ((first, first, last) for first, last in syntax_matches(probe, source, start, end))
            return
        regex = compiled(probe.regex)
        group = regex.groupindex.get(b"at", 0)
        for match in regex.finditer(source.text, start, end):
            yield match.start(), max(match.start(), match.start(group)), match.end()

    def _fits_block(self, probe: Probe, text: bytes, position: int) -> bool:
        heads = self._block_heads(text, position)
        if probe.outside and any(map(compiled(probe.outside).search, heads)):
            return False
        return not probe.inside or any(map(compiled(probe.inside).search, heads))

    def _fits_statement(self, pattern: ContentPattern, text: bytes, position: int) -> bool:
        near = _statement_at(text, position)
        if pattern.unless_near and compiled(pattern.unless_near).search(near):
            return False
        clue = compiled(pattern.only_near).search
        return bool(clue(near)) or any(map(clue, self._block_heads(text, position)))

    def _block_heads(self, text: bytes, position: int) -> list[bytes]:
        """The first line of each block around a position, innermost first."""
        start = _line_start(text, position)
        lines = text[max(0, start - _BLOCK_REACH) : start].splitlines()
        self._examined += len(lines) // 20
        heads: list[bytes] = []
        depth = _indentation(text[start : position + 1])
        while depth and lines:
            line = lines.pop()
            # A head may run over several lines, of which the last starts with a bracket.
            if _indentation(line) < depth and line.strip()[:1] not in b")]{#":
                heads.append(line)
                depth = _indentation(line)
        return heads


def _indentation(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def _statement_at(text: bytes, position: int) -> bytes:
    """With the line above it. A statement runs to the end of the line on which its brackets and tag are closed."""
    end = start = _line_start(text, position)
    depth = 0
    for line in text[start : position + _STATEMENT_REACH].splitlines(keepends=True):
        end += len(line)
        depth += sum(map(line.count, b"([{")) - sum(map(line.count, b")]}"))
        if depth <= 0 and end > position and not _OPEN_TAG.search(text, start, end):
            break
    return text[_line_start(text, max(start - 1, 0)) : end]


def _is_allowed(pattern: ContentPattern, text: bytes, start: int, end: int) -> bool:
    near = (max(0, start - _LINE_REACH), end + _LINE_REACH)
    matches = (match for regex in allowed_regexes(pattern) for match in compiled(regex).finditer(text, *near))
    return any(match.start() <= start and end <= match.end() for match in matches)


def _changed_lines(before: bytes, after: bytes, kept: tuple[int, int] | None) -> tuple[int, int]:
    """Give the lengths of a head and a tail, in whole lines, that both texts share and no changed match reaches."""
    shorter = min(len(before), len(after))
    if shorter <= 2 * _CONTEXT:
        return 0, 0
    head = kept[0] if kept else _shared_length(before, after, shorter, from_end=False)
    tail = kept[1] if kept else _shared_length(before, after, shorter - head, from_end=True)
    start = after.rfind(b"\n", 0, max(0, head - _CONTEXT)) + 1
    line_end = after.find(b"\n", len(after) - tail + _CONTEXT)
    return start, 0 if line_end < 0 else len(after) - line_end - 1


def _shared_length(first: bytes, second: bytes, limit: int, *, from_end: bool) -> int:
    """Bisect, so that C does the comparing. The answer may be a few bytes short."""
    view = memoryview(second)
    low, high = 0, limit
    while high - low > 64:
        middle = (low + high) // 2
        if from_end:
            same = first.startswith(view[len(second) - middle : len(second) - low], len(first) - middle)
        else:
            same = first.startswith(view[low:middle], low)
        low, high = (middle, high) if same else (low, middle)
    return low


def _line_start(text: bytes, position: int) -> int:
    floor = max(0, position - _LINE_REACH)
    return text.rfind(b"\n", floor, position) + 1 or floor


def _line_end(text: bytes, position: int) -> int:
    return position + len(text[position : position + _LINE_REACH].partition(b"\n")[0])


def _line_at(text: bytes, position: int) -> bytes:
    return text[_line_start(text, position) : position + _LINE_REACH].partition(b"\n")[0].strip()
