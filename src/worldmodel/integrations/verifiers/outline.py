"""Where a Lean file's theorems and `sorry`s stand. This only finds them: what is proved is the kernel's to say."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

_NAME = r"(?:«[^»\n]*»|[\w'!?]+)(?:\.(?:«[^»\n]*»|[\w'!?]+))*"
_OPAQUE = re.compile(
    r'/-|--[^\n]*|«[^»\n]*»|(?<![\w\'])(?:r(#*)"(?s:.*?)"\1|\'(?:\\.|[^\\\n])\')|"(?:\\(?s:.)|[^"\\])*+"'
)
_BRACKET = re.compile(r"/-|-/")
_KEYWORDS = (
    "theorem|example|def|abbrev|instance|axiom|opaque|structure|class|inductive|namespace|section|mutual|end|"
    "variable|universe|attribute|macro_rules|macro|syntax|notation|elab"
)
_MODIFIERS = r"(?:(?:@\[[^\]]{0,500}\]|private|protected|public|noncomputable|unsafe|partial|nonrec)\s*){0,9}"
_COMMAND = re.compile(
    rf"(?<![\w'.`«!?]){_MODIFIERS}(?P<keyword>{_KEYWORDS}|^(?:lemma|open|set_option|#[a-z_]+))(?![\w'!?])", re.MULTILINE
)
_LABEL = re.compile(rf"\s+({_NAME})")
_SCOPE = re.compile(rf"[ \t]+({_NAME})")
_SORRY = re.compile(r"(?<![\w'.«])sorry(?![\w'!?])")
_BODY = re.compile(r":=|^\s*\||\bwhere\b|[(\[{⟨)\]}⟩]", re.MULTILINE)

Span = tuple[int, int]


class Stated(NamedTuple):
    name: str
    """In full. An example is given one."""
    span: Span
    lines: range
    statement: str
    informal: str
    holes: tuple[Span, ...]
    naming: Mapping[Span, str]
    """For an example, the edit that gives it its name."""


def _skipped(text: str) -> Iterator[Span]:
    """Comments, which nest, and literals."""
    position = 0
    while found := _OPAQUE.search(text, position):
        position, depth = found.end(), int(found[0] == "/-")
        while depth:
            bracket = _BRACKET.search(text, position)
            position, depth = (bracket.end(), depth + (1 if bracket[0] == "/-" else -1)) if bracket else (len(text), 0)
        if not found[0].startswith("«"):
            yield found.start(), position


def edited(text: str, edits: Mapping[Span, str]) -> str:
    pieces, position = [], 0
    for (start, end), new in sorted(edits.items()):
        pieces += [text[position:start], new]
        position = end
    return "".join(pieces) + text[position:]


def blank(text: str) -> str:
    """As long, and with as many lines."""
    return re.sub(r"[^\n]", " ", text)


def code_of(text: str) -> str:
    return edited(text, {(start, end): blank(text[start:end]) for start, end in _skipped(text)})


def _statement_end(code: str, start: int, end: int) -> int:
    depth = 0
    for mark in _BODY.finditer(code, start, end):
        if mark[0] in "([{⟨)]}⟩":
            depth += 1 if mark[0] in "([{⟨" else -1
        elif not depth:
            return mark.start()
    return end


def plain(name: str) -> str:
    return name.replace("«", "").replace("»", "")


def _commands(text: str, code: str) -> Iterator[tuple[re.Match[str], Span, str]]:
    """Each with its extent, which begins at its doc comment, and that comment."""
    docs = {end: start for start, end in _skipped(text) if text.startswith("/--", start)}
    found, starts = list(_COMMAND.finditer(code)), []
    for command in found:
        position = command.start()
        while position and position not in docs and code[position - 1].isspace():
            position -= 1
        starts.append((docs[position], position) if position in docs else (command.start(), 0))
    for command, (start, doc_end), (end, _) in zip(found, starts, [*starts[1:], (len(text), 0)], strict=False):
        yield command, (start, end), text[start + 3 : doc_end - 2].strip() if doc_end else ""


def outline(text: str) -> list[Stated]:
    code, scopes, found = code_of(text), list[str](), list[Stated]()
    line, counted = 1, 0
    for command, (start, end), informal in _commands(text, code):
        keyword, at = command["keyword"], command.span("keyword")
        line, counted = line + text.count("\n", counted, start), start
        label = (_LABEL if keyword in ("theorem", "lemma") else _SCOPE).match(code, at[1])
        parts = plain(label[1]).split(".") if label else [""]
        if keyword in ("namespace", "section", "mutual"):
            scopes += parts if keyword == "namespace" else [""] * len(parts)
        elif keyword == "end":
            del scopes[-len(parts) :]
        elif keyword == "example" or (label and keyword in ("theorem", "lemma")):
            parts = [f"example_{len(found) + 1}'"] if keyword == "example" else parts
            name = ".".join(parts[1:] if parts[0] == "_root_" else filter(None, [*scopes, *parts]))
            lines = range(line, line + text[start:end].rstrip().count("\n") + 1)
            statement = " ".join(text[at[0] : _statement_end(code, at[1], end)].split())
            holes = tuple(hole.span() for hole in _SORRY.finditer(code, start, end))
            naming = {at: f"def {parts[0]}"} if keyword == "example" else {}
            found.append(Stated(name, (start, end), lines, statement, informal, holes, naming))
    return found
