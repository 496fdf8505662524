"""The kinds of addition that installing makes. Their editors load only when one is used: the daemon never does."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from worldmodel.errors import UserError
from worldmodel.runtimes.wiring.setup import MARK, SERVER, Wire

if TYPE_CHECKING:
    from worldmodel.runtimes.wiring.json_edit import JsonDocument
    from worldmodel.runtimes.wiring.yaml_edit import YamlDocument


def is_ours(entry: object) -> bool:
    text = json.dumps(entry)
    return MARK in text or f'"server": "{SERVER}"' in text


def read_text(file: Path) -> str:
    """Exactly what is there, line ends and byte-order mark included."""
    return file.read_bytes().decode() if file.exists() else ""


def _document(text: str) -> "JsonDocument":
    from worldmodel.runtimes.wiring.json_edit import JsonDocument

    return JsonDocument(text)


def _yaml(text: str) -> "YamlDocument":
    from worldmodel.runtimes.wiring.yaml_edit import YamlDocument

    return YamlDocument(text)


def read_json(file: Path, key: str) -> Any:
    try:
        return _document(read_text(file)).get([key]) or {}
    except (OSError, ValueError) as error:
        raise UserError(f"{file} cannot be read: {error}.") from error


def read_yaml(file: Path, *path: str) -> Any:
    return _yaml(read_text(file)).get(path)


def _unless_empty(document: "JsonDocument", before: str) -> str:
    if document.text.strip() != "{}":
        return document.text
    return before if before.strip() in ("", "{}") else ""


class JsonMember(Struct, frozen=True):
    """A key of ours in an object. What the user added beside our values, such as `env`, stays."""

    file: Path
    path: tuple[str, ...]
    value: Mapping[str, object]

    def add(self, text: str) -> str:
        document = _document(text)
        for key, value in self.value.items():
            document.set((*self.path, key), value)
        return document.text

    def remove(self, text: str) -> str:
        document = _document(text)
        document.remove(self.path)
        return _unless_empty(document, text)


class JsonDefault(Struct, frozen=True):
    """A top-level key that the file must have. It goes only when nothing else is left."""

    file: Path
    key: str
    value: object

    def add(self, text: str) -> str:
        document = _document(text)
        if document.get([self.key]) is None:
            document.set([self.key], self.value)
        return document.text

    def remove(self, text: str) -> str:
        return "" if text and _document(text).text.split() == self.add("").split() else text


class JsonItem(Struct, frozen=True):
    """An item of ours in a list. It keeps its place, since Codex ties approvals to positions."""

    file: Path
    path: tuple[str, ...]
    value: Mapping[str, object]

    def add(self, text: str) -> str:
        document = _document(text)
        items = document.get(self.path) or []
        places = self._places(document)
        if places and len(places[0]) > len(self.path) + 1:
            document.set(places[0], self.value["hooks"][0])  # type: ignore[index]
        else:
            document.set(places[0] if places else (*self.path, len(items)), self.value)
        for place in reversed(places[1:]):
            document.remove(place)
        return document.text

    def remove(self, text: str) -> str:
        document = _document(text)
        for place in reversed(self._places(document)):
            document.remove(place)
        return _unless_empty(document, text)

    def _places(self, document: "JsonDocument") -> list[tuple[str | int, ...]]:
        """Where someone has put their own handler in our group, only our handler is ours."""
        places: list[tuple[str | int, ...]] = []
        if not isinstance(items := document.get(self.path) or [], list):
            raise ValueError(f"{'.'.join(self.path)} is not a list")
        for index, item in enumerate(items):
            handlers = item.get("hooks", []) if isinstance(item, dict) else []
            if not all(map(is_ours, handlers)):
                places += [(*self.path, index, "hooks", at) for at, one in enumerate(handlers) if is_ours(one)]
            elif is_ours(item):
                places.append((*self.path, index))
        return places


class TomlTable(Struct, frozen=True):
    file: Path
    path: tuple[str, str]
    value: Mapping[str, object]

    def add(self, text: str) -> str:
        return self._edit(text, self.value)

    def remove(self, text: str) -> str:
        return self._edit(text, None)

    def _edit(self, text: str, value: Mapping[str, object] | None) -> str:
        import tomlkit

        mark, body = ("\ufeff", text[1:]) if text.startswith("\ufeff") else ("", text)
        newline = "\r\n" if "\r\n" in body else "\n"
        outer, name = self.path
        present = tomllib.loads(body).get(outer, {}).get(name)
        if present is None and value is None:
            return text
        block = tomlkit.dumps({outer: {name: value or present}}).replace("\n", newline)
        block = newline + block if body not in ("", block) else block
        # Our own block comes and goes as text, since tomlkit would take the comments that follow it along.
        if value is None and block in body:
            return mark + body.replace(block, "", 1)
        document = tomlkit.parse(body)
        if present is None and not isinstance(document.get(outer), tomlkit.items.InlineTable):
            return mark + body + block
        if value is None:
            table = document[outer][name]
            comments = "".join(line for line in table.as_string().splitlines(True) if line.startswith("#"))
            del document[outer][name]
            return mark + document.as_string() + comments
        changed = {key: item for key, item in value.items() if (present or {}).get(key) != item}
        document[outer].setdefault(name, tomlkit.inline_table()).update(changed)
        return mark + document.as_string()


class YamlEntry(Struct, frozen=True):
    """A key of ours in a mapping or, if `listed`, an item of that name in a list. An item may be a bare name."""

    file: Path
    path: tuple[str, ...]
    value: Mapping[str, object] = {}
    listed: bool = False

    def add(self, text: str) -> str:
        document, name = _yaml(text), self.path[-1]
        if self.listed and document.get(self.path) is None:
            document.append(self.path[:-1], {"name": name, **self.value} if self.value else name)
        for key, value in self.value.items():
            document.set((*self.path, key), value)
        return document.text

    def remove(self, text: str) -> str:
        document = _yaml(text)
        document.remove(self.path)
        return document.text


class OwnFile(Struct, frozen=True):
    """A file that is all ours. It must name us, which tells it from one of the user's in the same place."""

    file: Path
    text: str

    def add(self, text: str) -> str:
        if text and SERVER not in text:
            raise ValueError("it is not ours to replace")
        return self.text

    def remove(self, text: str) -> str:
        return "" if SERVER in text else text


class Absent(Struct, frozen=True):
    """What an earlier install may have written, and this one must not leave behind."""

    wire: Wire

    @property
    def file(self) -> Path:
        return self.wire.file

    def add(self, text: str) -> str:
        return self.wire.remove(text)

    remove = add
