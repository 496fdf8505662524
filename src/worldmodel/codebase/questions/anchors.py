"""Notice that the code which a fact is about has changed, moved or gone.

A pin records what the code was when the fact was last affirmed. It is never updated by a change, so a fact is fresh
again once the code is back as it was, as after a switch of branches.
"""

import os
import posixpath
from contextlib import suppress
from functools import cache, partial

from msgspec import json
from msgspec.structs import replace

from worldmodel.codebase.index import Index
from worldmodel.codebase.model import Symbol
from worldmodel.codebase.questions.lookup import Lookup, is_called, split_name
from worldmodel.codebase.reading.scope import digest_of, read_file
from worldmodel.codebase.reports import Anchor, Pin
from worldmodel.errors import UserError

MAX_RENAMES = 10
MAX_SIBLINGS = 200


def _file_digest(root: str, path: str) -> str:
    with suppress(OSError, ValueError):
        return digest_of(read_file(f"{root}/{path}") or b"")
    return ""


def _digest(symbols: list[Symbol]) -> str:
    """Of all the overloads of a name."""
    return " ".join(str(symbol.digest) for symbol in symbols)


def _in_file(index: Index, path: str, qualified: str) -> list[Symbol]:
    source = index.source(path)
    found = index.named_in(source.id, qualified.rpartition(".")[2]) if source else []
    return [symbol for symbol in found if symbol.qualified == qualified and symbol.kind != "extension"]


def pin_files(root: str, files: tuple[str, ...]) -> list[Pin]:
    """What is not a file of this worktree gets no pin."""
    inside = (path for path in files if not path.startswith(("/", "../")))
    return [Pin(path, digest=digest) for path in inside if (digest := _file_digest(root, path))]


def pin_symbols(index: Index, files: tuple[str, ...], written: tuple[str, ...]) -> list[Pin]:
    """A symbol is sought in the fact's files first. One that is not found, or not in one place, gets no pin."""
    pins = []
    for name in written:
        with suppress(UserError):
            parts = split_name(name)
            sources = filter(None, map(index.source, files))
            near = [s for source in sources for s in index.named_in(source.id, parts[-1]) if is_called(s, parts)]
            places = {(s.source.path, s.qualified) for s in near or Lookup(index).definitions(parts)}
            if len(places) == 1:
                ((path, qualified),) = places
                pins.append(Pin(path, qualified, name, _digest(_in_file(index, path, qualified))))
    return pins


def _moved_file(index: Index, root: str, pin: Pin) -> str:
    path = pin.file
    for _ in range(MAX_RENAMES):
        if not (path := index.renamed_to(path)):
            break
        if os.path.isfile(f"{root}/{path}"):
            return path
    if pin.symbol or pin.digest == digest_of(b""):
        return ""
    twins = index.paths_with_digest(pin.digest)
    if not twins:
        folder = posixpath.dirname(pin.file)
        with suppress(OSError):
            siblings = (posixpath.join(folder, name) for name in os.listdir(f"{root}/{folder}")[:MAX_SIBLINGS])
            twins = [sibling for sibling in siblings if _file_digest(root, sibling) == pin.digest]
    return twins[0] if len(twins) == 1 else ""


def _moved_symbol(index: Index, pin: Pin) -> Symbol | None:
    """The same code under another name in its file, or under its name in another file."""
    scope, _, name = pin.symbol.rpartition(".")
    source = index.source(pin.file)
    nearby = [s for s in (index.symbols_in(source.id) if source else ()) if s.scope == scope or s.name == name]
    twins = [s for s in {*nearby, *index.named(name, 100)} if s.digest and str(s.digest) == pin.digest]
    return twins[0] if len(twins) == 1 else None


def _fate(index: Index, root: str, pin: Pin) -> tuple[Pin, str]:
    """Where the code is now, with the digest that it had; and why facts about it may be stale."""
    if not os.path.isfile(f"{root}/{pin.file}"):
        pin = replace(pin, file=_moved_file(index, root, pin) or pin.file)
    if not pin.symbol:
        digest = _file_digest(root, pin.file)
        return pin, "" if digest == pin.digest else f"{pin.file} {'has changed' if digest else 'is gone'}"
    if symbols := _in_file(index, pin.file, pin.symbol):
        return pin, "" if _digest(symbols) == pin.digest else f"{pin.symbol} in {pin.file} has changed"
    if moved := _moved_symbol(index, pin):
        written = pin.written if moved.qualified == pin.symbol else moved.qualified
        return Pin(moved.source.path, moved.qualified, written, pin.digest), ""
    return pin, f"{pin.symbol} is gone from {pin.file}"


def compare(index: Index, root: str, packed: str) -> tuple[list[tuple[Anchor, Anchor]], set[str]]:
    """Each anchor that is no longer as it was, before and after; and all the files that are pinned."""
    fate = cache(partial(_fate, index, root))
    moved = []
    files: set[str] = set()
    for anchor in json.decode(packed, type=list[Anchor]):
        if anchor.root == root or not os.path.isdir(anchor.root):
            fates = list(map(fate, anchor.pins))
            stale = "; ".join(reason for _, reason in fates if reason)
            after = Anchor(anchor.fact, root, tuple(pin for pin, _ in fates), stale)
            files |= {pin.file for pin in after.pins}
            if after != anchor:
                moved.append((anchor, after))
    return moved, files
