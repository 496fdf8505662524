"""Reading patches: Codex's `apply_patch` format and unified diffs."""

import os
import re
from collections.abc import Iterator

from worldmodel.guard.actions import Delete, Opaque, Replacement, Write

# Codex trims a header's line, so blanks around one change nothing. Inside an update, one blank marks context.
_CODEX_HEADER = re.compile(r"^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to|End Patch)(?::(.*))?\s*?$", re.M)
_UNIFIED_HEADER = re.compile(
    r"^(?:--- (?P<old>.+)\n\+\+\+ (?P<new>.+)(?=\n@@)|diff --git (?P<both>.+)|rename from (?P<moved>.+))$", re.M
)
_HUNK_START = re.compile(r"^@@.*\n?", re.M)
_NO_FILE = "/dev/null"


def read_patch(text: str, cwd: str) -> list[Write | Delete | Opaque]:
    """The files that a patch changes. One that names none is opaque."""
    text = text.replace("\r\n", "\n").removeprefix("\ufeff")
    is_codex = "*** Begin Patch" in text[:200] or not _UNIFIED_HEADER.search(text)
    actions: list[Write | Delete | Opaque] = [*(_codex if is_codex else _unified)(text, cwd)]
    return actions or [Opaque("the patch could not be read: it names no file")]


def _sections(header: re.Pattern[str], text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each header, with the lines up to the next."""
    current = header.search(text)
    while current:
        following = header.search(text, current.end())
        yield current, text[current.end() + 1 : following.start() if following else len(text)]
        current = following


def _side(lines: list[str], mark: str) -> str:
    return "".join([line[1:] + "\n" for line in lines if line[:1] in (mark, " ", "")])


def _added(body: str) -> str:
    return "".join([line[1:] + "\n" for line in body.split("\n") if line[:1] == "+"])


def _replacements(body: str) -> tuple[Replacement, ...]:
    hunks = (hunk.rstrip("\n").split("\n") for hunk in _HUNK_START.split(body) if hunk.strip())
    return tuple(Replacement(_side(lines, "-"), _side(lines, "+")) for lines in hunks)


def _codex(text: str, cwd: str) -> Iterator[Write | Delete]:
    updated = ""
    for header, body in _sections(_CODEX_HEADER, text):
        path = os.path.join(cwd, (header[2] or "").strip())
        if header[1] == "Add File":
            yield Write(path, _added(body))
        elif header[1] == "Delete File":
            yield Delete(path)
        elif header[1] == "Update File":
            updated = path
            yield Write(path, replacements=_replacements(body))
        elif header[1] == "Move to" and updated:
            yield Delete(updated)
            yield Write(path, replacements=_replacements(body))


def _path(written: str, cwd: str) -> str:
    name = written.partition("\t")[0].strip()
    if name.startswith('"'):  # Git quotes a name as C does, with bytes in octal.
        escaped = name.strip('"').encode(errors="replace")
        name = re.sub(rb"\\([0-3][0-7]{2}|.)", _escaped_byte, escaped).decode(errors="replace")
    return os.path.join(cwd, name[2:] if name.startswith(("a/", "b/")) else name)


def _escaped_byte(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8)]) if len(escape[1]) == 3 else escape[1]


def _unified(text: str, cwd: str) -> Iterator[Write | Delete]:
    # A rename, a binary file or an empty one has only git's own header. That counts unless hunks follow it.
    bare: Write | Delete | None = None
    for header, body in _sections(_UNIFIED_HEADER, text):
        if header["moved"]:
            yield Delete(os.path.join(cwd, header["moved"]))
        elif header["both"]:
            if bare:
                yield bare
            path = _path(re.split(r' (?="?b/)', header["both"])[-1], cwd)
            bare = Delete(path) if body.startswith("deleted file") else Write(path)
        else:
            bare = None
            old, new = _path(header["old"], cwd), _path(header["new"], cwd)
            if new == _NO_FILE:
                yield Delete(old)
            else:
                yield Write(new, _added(body)) if old == _NO_FILE else Write(new, replacements=_replacements(body))
    if bare:
        yield bare
