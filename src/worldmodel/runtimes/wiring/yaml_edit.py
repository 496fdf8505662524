"""Editing YAML in place. The parser only finds the spans, since writing a document back changes its layout."""

import json
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

Path = Sequence[str]

_STEP = 2


class YamlDocument:
    """A path's steps are keys, or the names of a list's items. Raises ValueError for what it cannot edit safely."""

    def __init__(self, text: str) -> None:
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._parse(text.removeprefix("\ufeff"))

    def _parse(self, text: str) -> None:
        try:
            self._root: Node | None = YAML(typ="safe", pure=True).compose(text)
        except YAMLError as error:
            line = getattr(error, "problem_mark", None)
            raise ValueError("it is not valid YAML" + (f" near line {line.line + 1}" if line else "")) from error
        if self._root is not None and not isinstance(self._root, MappingNode):
            raise ValueError("it does not hold a YAML mapping")
        self._text = text

    @property
    def text(self) -> str:
        return self._mark + self._text

    def get(self, path: Path) -> Any:
        trail = self._trail(path)
        return _value(trail[-1][1]) if len(trail) == len(path) else None

    def set(self, path: Path, value: object) -> None:
        trail = self._trail(path)
        if len(trail) < len(path):
            for step in reversed(path[len(trail) :]):
                value = {step: value}
            self._insert(trail, value)
        elif self.get(path) != value:
            key, old = trail[-1]
            self._splice(key.end_mark.index, _end(old, key), f": {_flow(value)}")

    def append(self, path: Path, item: object) -> None:
        trail = self._trail(path)
        if len(trail) < len(path):
            self.set(path, [item])
        else:
            self._insert(trail, [item])

    def remove(self, path: Path) -> None:
        """Containers that this leaves empty go too."""
        trail = self._trail(path)
        if not path or len(trail) < len(path):
            return
        key, value = trail[-1]
        parent = trail[-2][1] if len(trail) > 1 else self._root
        assert parent
        start, end = key.start_mark.index, _end(value, key)
        if len(parent.value) == 1 and len(path) > 1:
            self.remove(path[:-1])
        elif _is_block(parent):
            self._splice(self._text.rfind("\n", 0, start) + 1, self._line_after(end), "")
        elif (rest := self._text[end:].lstrip()).startswith(","):
            self._splice(start, len(self._text) - len(rest[1:].lstrip(" ")), "")
        else:
            self._splice(len(self._text[:start].rstrip().removesuffix(",")), end, "")

    def _trail(self, path: Path) -> list[tuple[Node, Node]]:
        """The key and value at each step, as far as the path exists."""
        trail: list[tuple[Node, Node]] = []
        node = self._root
        for step in path:
            entries = [] if node is None or isinstance(node, ScalarNode) else node.value
            pairs = [entry if isinstance(entry, tuple) else (entry, entry) for entry in entries]
            if not (found := [pair for pair in pairs if _name(pair[0]) == step]):
                break
            trail.append(found[-1])
            node = found[-1][1]
            if node is not None and node.anchor:
                raise ValueError(f"{step} is shared through an anchor")
        return trail

    def _insert(self, trail: list[tuple[Node, Node]], addition: Any) -> None:
        """Add a mapping of one key, or a list of one item, to the container at the end of the trail."""
        key, node = trail[-1] if trail else (None, self._root)
        if key and node and str(node.tag).endswith(":null"):
            if node.value:
                return self._splice(node.start_mark.index, node.end_mark.index, _flow(addition))
            return self._add_lines(key.end_mark.index, addition, key.start_mark.column + _STEP)
        if node is None:
            return self._add_lines(len(self._text), addition, 0)
        if not isinstance(node, MappingNode if isinstance(addition, dict) else SequenceNode):
            raise ValueError(f"line {node.start_mark.line + 1} holds another kind of value than expected")
        if node.flow_style:
            at = node.start_mark.index + 1
            return self._splice(at, at, _flow(addition)[1:-1] + (", " if node.value else ""))
        return self._add_lines(key.end_mark.index if key else len(self._text), addition, node.start_mark.column)

    def _add_lines(self, after: int, addition: object, indent: int) -> None:
        at = self._line_after(after)
        lead = self._newline if at and self._text[at - 1] != "\n" else ""
        self._splice(at, at, lead + "".join(line + self._newline for line in _block(addition, indent)))

    def _line_after(self, index: int) -> int:
        return self._text.find("\n", max(index - 1, 0)) + 1 or len(self._text)

    def _splice(self, start: int, end: int, text: str) -> None:
        self._parse(self._text[:start] + text + self._text[end:])


def _name(node: Node) -> object:
    return _value(node).get("name") if isinstance(node, MappingNode) else node.value


def _is_block(node: Node) -> bool:
    return isinstance(node, MappingNode | SequenceNode) and not node.flow_style


def _end(node: Node, key: Node) -> int:
    """A block's own end lies past the comments that follow it, and an empty value has no place at all."""
    if not _is_block(node):
        is_empty = node.start_mark.index == node.end_mark.index
        return int(key.end_mark.index + 1 if is_empty else node.end_mark.index)
    last = node.value[-1]
    return _end(last[1], last[0]) if isinstance(last, tuple) else _end(last, last)


def _value(node: Node) -> Any:
    """Scalars stay text."""
    if isinstance(node, MappingNode):
        return {str(key.value): _value(value) for key, value in node.value}
    return [_value(item) for item in node.value] if isinstance(node, SequenceNode) else node.value


def _flow(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _block(value: object, indent: int) -> list[str]:
    margin = " " * indent
    if isinstance(value, list):
        return [f"{margin}- {_flow(item)}" for item in value]
    assert isinstance(value, dict)
    lines = []
    for key, item in value.items():
        is_nested = isinstance(item, dict | list)
        lines += [f"{margin}{key}:", *_block(item, indent + _STEP)] if is_nested else [f"{margin}{key}: {_flow(item)}"]
    return lines
