"""Editing JSON, JSONC and JSON5 in place. Whatever an edit does not touch keeps its bytes, comments included.

All three are JavaScript expressions, so that grammar finds the spans.
"""

import ast
import json
import re
from collections.abc import Sequence
from typing import Any

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

Path = Sequence[str | int]

_WORDS = {"true": True, "false": False, "null": None}


class JsonDocument:
    """Raises ValueError for text that is not an object, or where a path meets a value of another type."""

    def __init__(self, text: str) -> None:
        self._newline = b"\r\n" if "\r\n" in text else b"\n"
        indented = re.search(r"^([ \t]+)[\"'\w]", text, re.MULTILINE)
        self._step = indented[1].encode() if indented else b"  "
        self._parse(b"(" + (text if text.strip("\ufeff \t\r\n") else "{}\n").encode() + b"\n)")

    def _parse(self, source: bytes) -> None:
        self._source = source
        program = Parser(Language(tree_sitter_javascript.language())).parse(source).root_node
        if program.has_error:
            raise ValueError(f"it is not valid JSON near line {_first_error(program).start_point.row + 1}")
        top = [node for statement in _items(program) for group in _items(statement) for node in _items(group)]
        if len(top) != 1 or top[0].type != "object":
            raise ValueError("it does not hold a JSON object")
        self._root = top[0]

    @property
    def text(self) -> str:
        return self._source[1:-2].decode()

    def get(self, path: Path) -> Any:
        """The value at a path, or None."""
        node = self._find(path)
        return None if node is None else _value(node)

    def set(self, path: Path, value: object) -> None:
        """Objects on the way are made as needed. The index just past the end of a list appends."""
        if node := self._find(path):
            if _value(node) != value:
                self._splice([(node.start_byte, node.end_byte, self._render(value, self._indent(node)))])
        elif parent := self._find(path[:-1]):
            self._insert(parent, f"{json.dumps(path[-1])}: " if isinstance(path[-1], str) else "", value)
        else:
            self.set(path[:-1], {path[-1]: value} if isinstance(path[-1], str) else [value])

    def remove(self, path: Path) -> None:
        """Containers that this leaves empty go too, unless they hold a comment."""
        node = self._find(path)
        if not path or node is None or node.parent is None:
            return
        item = node.parent if node.parent.type == "pair" else node
        container = item.parent
        assert container
        if container.named_child_count == 1:
            self._splice([(container.start_byte + 1, container.end_byte - 1, b"")])
            self.remove(path[:-1])
            return
        cuts = [(len(self._source[: item.start_byte].rstrip()), item.end_byte, b"")]
        if comma := _comma_beside(item, "next_sibling") or _comma_beside(item, "prev_sibling"):
            cuts.append((comma.start_byte, comma.end_byte, b""))
        if item.prev_sibling and item.prev_sibling.type == "comment" and not self._ends_line(item, comma):
            cuts[0] = (item.start_byte, item.end_byte, b"")  # What follows must not slide into the comment.
        self._splice(cuts)

    def _ends_line(self, item: Node, comma: Node | None) -> bool:
        end = max(item.end_byte, comma.end_byte if comma else 0)
        return self._source[end:].lstrip(b" \t").startswith((b"\r", b"\n"))

    def _find(self, path: Path) -> Node | None:
        node: Node | None = self._root
        for step in path:
            if node is None:
                break
            if node.type != ("object" if isinstance(step, str) else "array"):
                raise ValueError(f"line {node.start_point.row + 1} holds another kind of value than expected")
            items = _items(node)
            node = _members(node).get(step) if isinstance(step, str) else items[step] if step < len(items) else None
        return node

    def _insert(self, container: Node, key: str, value: object) -> None:
        items, last = _items(container), container.children[-2]
        outer = self._indent(container)
        spread = bool(items) and items[-1].start_point.row > container.start_point.row
        indent = self._indent(items[-1]) if spread else outer + self._step
        added = self._newline + indent + key.encode() + self._render(value, indent)
        end = len(self._source[: last.end_byte].rstrip())
        edits = []
        if items and _comma_beside(items[-1], "next_sibling"):
            added += b","
        elif items:
            edits.append((items[-1].end_byte, items[-1].end_byte, b","))
        elif b"\n" not in self._source[end : container.end_byte]:
            added += self._newline + outer
        self._splice([*edits, (end, end, added)])

    def _indent(self, node: Node) -> bytes:
        line = self._source[self._source.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]
        return line[: len(line) - len(line.lstrip())]

    def _render(self, value: object, indent: bytes) -> bytes:
        text = json.dumps(value, indent=self._step.decode(), ensure_ascii=False)
        return text.encode().replace(b"\n", self._newline + indent)

    def _splice(self, edits: list[tuple[int, int, bytes]]) -> None:
        source = self._source
        for start, end, text in sorted(edits, key=lambda edit: edit[0])[::-1]:
            source = source[:start] + text + source[end:]
        self._parse(source)


def _items(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _comma_beside(node: Node, side: str) -> Node | None:
    neighbour: Node | None = getattr(node, side)
    while neighbour and neighbour.type == "comment":
        neighbour = getattr(neighbour, side)
    return neighbour if neighbour and neighbour.type == "," else None


def _first_error(node: Node) -> Node:
    return next((_first_error(child) for child in node.children if child.has_error), node)


def _members(node: Node) -> dict[str, Node]:
    members = {}
    for pair in _items(node):
        key, value = pair.child_by_field_name("key"), pair.child_by_field_name("value")
        if key is None or value is None:
            raise ValueError(f"it is not valid JSON near line {pair.start_point.row + 1}")
        members[_value(key) if key.type == "string" else (key.text or b"").decode()] = value
    return members


def _value(node: Node) -> Any:
    if node.type == "object":
        return {key: _value(value) for key, value in _members(node).items()}
    if node.type == "array":
        return [_value(item) for item in _items(node)]
    text = (node.text or b"").decode()
    if text in _WORDS:
        return _WORDS[text]
    try:
        return json.loads(text, strict=False) if text.startswith('"') else ast.literal_eval(text)
    except (ValueError, SyntaxError) as error:
        raise ValueError(f"it is not valid JSON near line {node.start_point.row + 1}") from error
