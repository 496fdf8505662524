"""The one optional TOML file. Each area declares its own section."""

import time
import tomllib
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from worldmodel.files import stamp
from worldmodel.hooks_cli import fallback, launch

S = TypeVar("S", bound=Struct)

RECHECK_SECONDS = 0.25
SECTIONS: dict[str, type[Struct]] = {}


def section(name: str, kind: type[S]) -> type[S]:
    """Declare that `[name]` is read as this struct, all of whose fields have defaults."""
    SECTIONS[name] = kind
    return kind


class ClientSettings(Struct, frozen=True):
    """Read by the hook client and the relay themselves, since they matter when there is no daemon."""

    wait_seconds: Annotated[float, Meta(gt=0)] = fallback.WAIT_SECONDS
    """How long a hook waits for a verdict."""
    fail_closed: bool = False
    """Deny a call that could not be checked."""


class PrivacySettings(Struct, frozen=True):
    redact_contacts: bool = False
    """Remove e-mail addresses and phone numbers too, from facts and events."""


section("client", ClientSettings)
section("privacy", PrivacySettings)


class Config:
    """The file as it is now. A faulty setting is reported and keeps its last good value; the others still apply."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / launch.CONFIG
        self._stamp: object = object()
        self._checked = -RECHECK_SECONDS
        self._values: dict[type[Struct], Struct] = {}
        self._problems: list[str] = []

    def get(self, kind: type[S]) -> S:
        self._refresh()
        value = self._values.get(kind)
        return value if isinstance(value, kind) else kind()

    @property
    def problems(self) -> list[str]:
        self._refresh()
        return [f"{self.path}: {problem}" for problem in self._problems]

    def reload(self) -> None:
        """For whoever has just written the file."""
        self._checked = -RECHECK_SECONDS

    def _refresh(self) -> None:
        if (now := time.monotonic()) - self._checked < RECHECK_SECONDS:
            return
        self._checked = now
        if (current := stamp(self.path)) == self._stamp:
            return
        self._stamp = current
        try:
            tables = tomllib.loads(self.path.read_text("utf-8-sig")) if current else {}
        except (OSError, ValueError) as error:
            self._problems = [f"it cannot be read: {error}"]
            return
        self._problems = [f"there is no section [{name}]" for name in tables if name not in SECTIONS]
        self._values = {kind: self._read(name, kind, tables.get(name, {})) for name, kind in SECTIONS.items()}

    def _read(self, name: str, kind: type[Struct], table: Any) -> Struct:
        previous = self._values.get(kind) or kind()
        if not isinstance(table, dict):
            self._problems.append(f"{name} must be a section: write [{name}]")
            return previous
        values = {}
        for key, value in table.items():
            if key not in kind.__struct_fields__:
                self._problems.append(f"[{name}] has no setting {key}; it has {', '.join(kind.__struct_fields__)}")
                continue
            try:
                values[key] = getattr(msgspec.convert({key: value}, kind), key)
            except msgspec.ValidationError as error:
                self._problems.append(f"[{name}] {error}")
                values[key] = getattr(previous, key)
        return kind(**values)
