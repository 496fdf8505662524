"""The one boundary at which secrets are removed, before text reaches the store, a spool or a log.

redact-secret knows the providers' key formats. `rules` adds what people type and it leaves alone, and `values` tells
a secret from a word, a name or a path.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NewType

import re2
import redact_secret

from worldmodel.redaction.rules import CONTACTS, SECRETS

Redacted = NewType("Redacted", str)

PLACEHOLDER = "[redacted]"

_RULES = SECRETS + CONTACTS
_LIMITS = redact_secret.WholeInputLimits(max_input_bytes=2**31, max_findings=2**31)
_PRIVATE = re.compile(r"<private>.*?(?:</private\s*>|\Z)", re.IGNORECASE | re.DOTALL)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]+-----|\Z)", re.DOTALL)
_LINE_END = re.compile(r"(?<!:)\n")
"""A label's value may stand on the next line."""

_compiled = cache(re.compile)


@cache
def _cue_finder() -> Callable[[str], list[int] | None]:
    """One pass gives the places of the rules that could match. Most lines have none."""
    cues = re2.Set.SearchSet()
    for rule in _RULES:
        cues.Add(f"(?i){rule.cue}")
    cues.Compile()
    finder: Callable[[str], list[int] | None] = cues.Match
    return finder


def _matches(line: str, contacts: bool) -> Iterator[tuple[int, int]]:
    for place in _cue_finder()(line) or ():
        if contacts or place < len(SECRETS):
            rule = _RULES[place]
            for match in _compiled(rule.pattern).finditer(line):
                if rule.accepts(match[match.lastindex or 0]):
                    yield match.span(match.lastindex or 0)


def _spans(text: str, contacts: bool) -> list[tuple[int, int]]:
    spans = [(finding.start, finding.end) for finding in redact_secret.scan(text, limits=_LIMITS)]
    if "PRIVATE KEY" in text:
        spans += map(re.Match.span, _PRIVATE_KEY.finditer(text))
    if _cue_finder()(text):
        offset = 0
        for line in _LINE_END.split(text):
            spans += ((offset + start, offset + end) for start, end in _matches(line, contacts))
            offset += len(line) + 1
    return spans


def without_private(text: str) -> str:
    return _PRIVATE.sub("", text) if "<" in text else text


def redact(text: str, *, contacts: bool = False) -> Redacted:
    """Drop `<private>` passages and replace secrets; with `contacts`, e-mail addresses and phone numbers too."""
    if not text.isascii():
        # JSON can carry half a surrogate pair, which neither the scanner nor SQLite takes.
        text = text.encode(errors="replace").decode()
    text = without_private(text)
    pieces, position = [], 0
    for start, end in sorted(_spans(text, contacts)):
        if start >= position:
            pieces += [text[position:start], PLACEHOLDER]
        position = max(position, end)
    return Redacted("".join([*pieces, text[position:]]))
