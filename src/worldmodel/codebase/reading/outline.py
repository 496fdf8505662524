"""Read one file's definitions, imports, uses and routes with its language's query.

Captures that a query may use:

    @function @method @class @struct @interface @enum @trait @type @namespace @macro @constant
                        a definition, with its @name, the @body at which its signature ends, and an @owner
    @variable           the same, but dropped inside a function or a @closure
    @attribute          a member of the nearest type
    @extension          a block that adds members to the type in @name
    @base               where the type around it, or the one whose name is @of, may get more members
    @module             an import, with what is @imported and its @alias
    @paths              imports in the form `a::{b, c as d}`
    @package            the package that the file declares
    @call @member @reference
                        a use of a name
    @route              an HTTP path, with its @verb
    @opaque             code that may define any name in it
"""

import re
import time
from collections.abc import Iterator
from functools import cache
from importlib import resources
from itertools import chain, pairwise
from pkgutil import resolve_name
from zlib import crc32

import tree_sitter
from msgspec import Struct
from tree_sitter import Node

from worldmodel.codebase.languages import Language, language_of
from worldmodel.codebase.model import DYNAMIC, TYPE_KINDS, Definition, Import, Outline, Use
from worldmodel.codebase.names import word_hashes

MAX_PARSED_BYTES = 2_000_000
# Ten times what real code takes. Queries are quadratic in the depth of nesting, and so is recovery from errors.
CPU_SECONDS, CPU_SECONDS_A_MEGABYTE = 1.0, 3.0
MAX_SIGNATURE = 240
MAX_NESTING = 32
# People write lines of under 100 characters; minifiers write thousands.
MINIFIED_LINE = 500

# Where two patterns take the same name, the earlier kind wins.
_KINDS = (
    *("class", "struct", "interface", "enum", "trait", "extension", "type", "namespace", "macro"),
    *("method", "function", "constant", "attribute", "variable"),
)
_RANK = {kind: rank for rank, kind in enumerate(_KINDS)}
_USES = {"member": Use.MEMBER, "call": Use.CALL, "reference": Use.REFERENCE}
_LOCAL = frozenset({"function", "method", "closure"})
_TYPE_NAME = re.compile(r"(?:[&*]\s*|'\w+\s+|mut\s+|dyn\s+)*([\w$.:]+)\s*(?:[<\[].*)?", re.DOTALL)
_NO_OWNER = re.compile(r"^(module\.exports|module|exports|this|window|globalThis)$|\.prototype$")
_PARAGRAPH = re.compile(rb"\n\n(?=[A-Za-z@/])")
_VERB = re.compile(r"get|post|put|patch|delete|head|options", re.IGNORECASE)
_PATH_TOKEN = re.compile(r"//[^\n]*|/\*.*?\*/|(as\s+\w+|(?:r#)?\w+|[{},*])", re.DOTALL)

Captures = dict[str, list[Node]]


class _Span(Struct, gc=False):
    start: int
    end: int
    kind: str
    captures: Captures


_Around = list[tuple[_Span, Definition | None]]


def outline(path: str, content: bytes) -> Outline:
    """Parse a file of code, or say why not."""
    language = language_of(path)
    if b"\0" in content[:8000]:
        # Dropping the zeros leaves the words of a UTF-16 file readable.
        return unparsed(content.replace(b"\0", b""), "binary")
    if language is None:
        return unparsed(content, "language not parsed")
    if len(content) > MAX_PARSED_BYTES:
        return unparsed(content, "too large")
    content = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n").encode()
    if language.family == "javascript" and _is_minified(path, content):
        return unparsed(content, "minified")
    try:
        return _Reader(content).read(language)
    except TimeoutError:
        return unparsed(content, "too complex")


def unparsed(content: bytes, reason: str) -> Outline:
    return Outline(mentions=word_hashes(content), skipped=reason)


def _is_minified(path: str, content: bytes) -> bool:
    return ".min." in path or len(content) > MINIFIED_LINE * (content.count(b"\n") + 4)


@cache
def _tools(grammar: str, queries: tuple[str, ...]) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    language = tree_sitter.Language(resolve_name(grammar)())
    folder = resources.files(__package__) / "queries"
    text = "\n".join((folder / f"{name}.scm").read_text() for name in queries)
    return language, tree_sitter.Query(language, text)


class _Reader:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.result = Outline()
        self.spans: dict[int, _Span] = {}
        self.marks: list[_Span] = []
        self.deadline = time.process_time() + CPU_SECONDS + CPU_SECONDS_A_MEGABYTE * len(content) / 1e6

    def read(self, language: Language) -> Outline:
        grammar, query = _tools(language.grammar, language.queries)
        parser = tree_sitter.Parser(grammar)
        root = self._parse(parser)
        used: dict[tuple[str, bytes], Node] = {}
        content = self.content
        roots = self._in_pieces(parser, root) if root.has_error else [root]
        for _, captures in chain.from_iterable(self._matches(query, node) for node in roots):
            # Most matches are uses, so they are spared a method call.
            if len(captures) == 1 and (label := next(iter(captures))) in _USES:
                node = captures[label][0]
                used.setdefault((label, content[node.start_byte : node.end_byte]), node)
            else:
                self._take(captures)
        for (label, name), node in sorted(used.items(), key=lambda item: _USES[item[0][0]]):
            self.result.uses[name.decode(errors="replace")] = (_USES[label], node.start_point[0] + 1)
        self._nest()
        self._settle_imports()
        is_dynamic = any(("call", name) in used for name in language.definers)
        if root.has_error or is_dynamic:
            self.result.mentions = word_hashes(content)
            self.result.skipped = DYNAMIC if is_dynamic else "not fully parsed"
        return self.result

    def _is_late(self, *_: object) -> bool:
        return time.process_time() > self.deadline

    def _parse(self, parser: tree_sitter.Parser) -> Node:
        content = self.content  # The tree keeps its reader, and a cycle through a tree is never collected.
        try:
            return parser.parse(lambda at, _: content[at : at + 4096], progress_callback=self._is_late).root_node
        except ValueError as halted:
            raise TimeoutError from halted

    def _matches(self, query: tree_sitter.Query, node: Node) -> list[tuple[int, Captures]]:
        matches = tree_sitter.QueryCursor(query).matches(node, progress_callback=self._is_late)
        if self._is_late():
            raise TimeoutError
        return matches

    def _in_pieces(self, parser: tree_sitter.Parser, root: Node) -> Iterator[Node]:
        """One error can swallow the rest of a file, so each unindented paragraph is parsed by itself."""
        starts = [0]
        for match in _PARAGRAPH.finditer(self.content):
            token = root.descendant_for_byte_range(match.end(), match.end() + 1)
            if token and token.start_byte == match.end() and not self._is_late():  # not inside a comment or a string
                starts.append(match.end())
        row = 0
        for start, end in pairwise([*starts, len(self.content)]):
            first, row = row, row + self.content.count(b"\n", start, end)
            parser.included_ranges = [tree_sitter.Range((first, 0), (row + 1, 0), start, end)]
            yield self._parse(parser)

    def _text(self, captures: Captures, label: str) -> str:
        nodes = captures.get(label)
        return self.content[nodes[0].start_byte : nodes[0].end_byte].decode(errors="replace") if nodes else ""

    def _take(self, captures: Captures) -> None:
        if "name" in captures:
            kind = next(label for label in captures if label in _RANK)
            node, at = captures[kind][0], captures["name"][0].start_byte
            if at not in self.spans or _RANK[kind] < _RANK[self.spans[at].kind]:
                self.spans[at] = _Span(node.start_byte, node.end_byte, kind, captures)
        elif "module" in captures:
            module, name, alias = (self._text(captures, label) for label in ("module", "imported", "alias"))
            self.result.imports.append(Import(module, name, alias or name))
        elif label := next((label for label in ("closure", "base", "paths") if label in captures), None):
            node = captures.get("of", captures[label])[0]
            self.marks.append(_Span(node.start_byte, node.end_byte, label, captures))
        elif "route" in captures:
            self.result.definitions.append(self._route(captures))
        elif "package" in captures:
            self.result.package = self._text(captures, "package")
        elif "opaque" in captures:
            self.result.mentions |= word_hashes(self._text(captures, "opaque").encode())

    def _settle_imports(self) -> None:
        """Count imported names as used here, and not as defined here, as `const a = require("a")` would have it."""
        result = self.result
        result.imports = list(dict.fromkeys(result.imports))
        bound = {entry.alias for entry in result.imports if entry.name in ("", entry.alias)}
        result.definitions = [d for d in result.definitions if d.kind != "variable" or d.scope or d.name not in bound]
        for entry in result.imports:
            result.uses.setdefault(entry.name or entry.alias or entry.module, (Use.REFERENCE, 0))

    def _route(self, captures: Captures) -> Definition:
        written, _, path = self._text(captures, "route").rpartition(" ")
        verb = _VERB.match(written or self._text(captures, "verb"))
        path = "/" + path.lstrip("^/").removesuffix("$")[:MAX_SIGNATURE]
        signature = f"{verb[0].upper() if verb else 'ANY'} {path}"
        return Definition(path, "", "route", captures["route"][0].start_point[0] + 1, signature, 0)

    def _nest(self) -> None:
        """Give each definition its scope, from which spans lie inside which."""
        around: _Around = []
        seen: set[tuple[str, str]] = set()
        for span in sorted([*self.spans.values(), *self.marks], key=lambda s: (s.start, -s.end)):
            while around and around[-1][0].end <= span.start:
                around.pop()
            if len(around) > MAX_NESTING:
                self.result.mentions |= word_hashes(self._text(span.captures, "name").encode())
            elif span.kind == "closure":
                around.append((span, None))
            elif span.kind == "base":
                if owner := _nearest_type(around):
                    owner.bases = f"{owner.bases} {_type_name(self._text(span.captures, 'base')) or '?'}".lstrip()
            elif span.kind == "paths":
                text = self._text(span.captures, "paths")
                # From a module written inside this file, `super` is this file.
                inner = any(outer.kind == "namespace" for outer, _ in around)
                self.result.imports.extend(expand_paths(re.sub(r"^super\b", "self", text) if inner else text))
            elif span.kind == "variable" and _in_function(around):
                continue
            else:
                definition = self._define(span, around)
                key = (definition.scope, definition.name)
                if span.kind not in ("variable", "attribute") or key not in seen:
                    self.result.definitions.append(definition)
                seen.add(key)
                around.append((span, definition))

    def _define(self, span: _Span, around: _Around) -> Definition:
        kind, captures = span.kind, span.captures
        if kind == "variable":
            # In `a = b = 1`, b is no member of a.
            around = [entry for entry in around if entry[0].kind != "variable"]
        name_node, name = captures["name"][0], self._text(captures, "name")
        parent = next((definition for _, definition in reversed(around) if definition), None)
        if kind == "attribute":
            parent = _nearest_type(around) or parent
        elif kind == "extension":
            name = _type_name(name).rpartition(".")[2] or "?"
        if parent and parent.kind in TYPE_KINDS:
            kind = {"function": "method", "variable": "attribute"}.get(kind, kind)
        scope = f"{parent.scope}.{parent.name}".lstrip(".") if parent else ""
        if "owner" in captures:
            kind = "attribute" if kind == "variable" else kind
            scope = _type_name(_NO_OWNER.sub("", self._text(captures, "owner"))) or scope
        end = captures["body"][0].start_byte if "body" in captures else span.end
        digest = crc32(b"".join(self.content[name_node.end_byte : span.end].split()))
        signature = _signature(self.content[span.start : min(end, span.start + 8 * MAX_SIGNATURE)])
        return Definition(name.removeprefix("r#"), scope, kind, name_node.start_point[0] + 1, signature, digest)


def _in_function(around: _Around) -> bool:
    return bool(around) and around[-1][0].kind in _LOCAL


def _nearest_type(around: _Around) -> Definition | None:
    return next((found for _, found in reversed(around) if found and found.kind in TYPE_KINDS), None)


def _type_name(text: str) -> str:
    """`a.B` from `&a::B<T>`. Empty for an expression."""
    match = _TYPE_NAME.fullmatch(text)
    return match[1].replace("::", ".") if match else ""


def _signature(head: bytes) -> str:
    text = head.decode(errors="replace")
    if "\n" in text:
        text = re.sub(r"(?m)(^|\s)(#|//) .*$", "", text)
        text = " ".join(text.split()).replace("( ", "(").replace(", )", ")").replace(" )", ")")
    text = text.rstrip(" :=;").removesuffix(" =>")
    return text if len(text) <= MAX_SIGNATURE else text[: MAX_SIGNATURE - 1] + "…"


def expand_paths(text: str) -> Iterator[Import]:
    """One import for each leaf of `a::{b, c::{d as e, *}}`."""
    prefixes: list[list[str]] = [[]]
    parts: list[str] = []
    alias = ""
    for token in [*filter(None, _PATH_TOKEN.findall(text)), ","]:
        if token == "{":
            prefixes.append(prefixes[-1] + parts)
            parts = []
        elif token in ",}":
            if parts:
                *module, name = prefixes[-1] + (parts if parts != ["self"] or not prefixes[-1] else [])
                yield Import("::".join(module), name, alias or name) if module else Import(name, "", alias or name)
            parts, alias = [], ""
            if token == "}" and len(prefixes) > 1:
                prefixes.pop()
        elif len(words := token.split()) == 2:
            alias = words[1]
        else:
            parts.append(token.removeprefix("r#"))
