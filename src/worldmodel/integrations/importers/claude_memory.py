"""Claude Code's auto memory: Markdown files, each either one memory under front matter or a page of notes."""

import os
import re
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from worldmodel.checkout import find_checkout
from worldmodel.errors import UserError
from worldmodel.guard.prose.front_matter import split_front_matter
from worldmodel.ids import derived_id
from worldmodel.integrations.importers.harvest import Harvest, text_of, when
from worldmodel.integrations.importers.notes import Passage, passages
from worldmodel.memory.facts import Draft, Evidence
from worldmodel.runtimes.registry import runtime_named

_POINTER = re.compile(r"\[[^\]]*\]\(([^)]+\.md)\)[^\n]*")


class _File(Struct):
    path: str


def _folder(place: Path) -> Path:
    if place.is_dir() and not (place / ".git").exists() and (place.name == "memory" or (place / "MEMORY.md").is_file()):
        return place
    if not place.is_dir():
        raise UserError(f"{place} is not a folder.")
    shared = find_checkout(str(place), os.path.realpath(Path.home())).git_dir  # Worktrees share one memory.
    slug = re.sub(r"[^A-Za-z0-9]", "-", shared.removesuffix("/.git") if shared.endswith("/.git") else str(place))
    usual = runtime_named("claude-code").folder(Path.home()) / "projects" / slug / "memory"
    if usual.is_dir():
        return usual
    raise UserError(f"There is no {usual}. If Claude Code's memory is elsewhere, give its folder.")


def read(harvest: Harvest, place: Path) -> None:
    folder = _folder(place)
    mentions: list[tuple[str, str]] = []
    names: dict[str, str] = {}
    for path in sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".md" and path.is_file()):
        text, name = text_of(path), str(path.relative_to(folder))
        body = split_front_matter(text).body
        draft = Draft(
            text=body.strip(),
            source=harvest.agent(),
            observed_at=path.stat().st_mtime,
            evidence=(Evidence("note", str(path)),),
        )
        if head := text.removesuffix(body):
            names |= dict.fromkeys((path.stem, _field(head, "name")), name)
            mentions += [(name, other) for other in re.findall(r"\[\[([^\]\n]+)\]\]", body)]
            harvest.take("memories", [_File(name)], _File, partial(_memory, harvest, head, draft))
        else:
            harvest.take("notes", passages(body), Passage, partial(_note, harvest, folder, name, draft))
    for name, other in mentions:
        harvest.link(name, "associated_with", names.get(other, ""))


def _field(head: str, name: str) -> str:
    """Claude Code writes values that are not YAML, such as a name with a colon, and nests some of them."""
    found = re.search(rf"(?m)^[ \t]*{name}:[ \t]*(.*)$", head)
    return found[1].strip().strip("\"'").removeprefix(">").removeprefix("|").strip("-") if found else ""


def _memory(harvest: Harvest, head: str, draft: Draft, file: _File) -> str | None:
    kind, session = _field(head, "type"), _field(head, "originSessionId")
    memory = replace(
        draft,
        text=f"{_field(head, 'description')}\n{draft.text}".strip(),
        source=harvest.agent(session=session),
        kind="lesson" if kind == "feedback" else "fact",
        observed_at=when(_field(head, "modified")) or draft.observed_at,
        session=session,
        key=f"claude-memory/{file.path}",  # A later import of a changed file then shows as a contradiction.
        tags=(kind,),
        evidence_type="user_correction" if kind in ("feedback", "user") else None,
    )
    return harvest.fact(file.path, memory)


def _note(harvest: Harvest, folder: Path, name: str, draft: Draft, note: Passage) -> str | None:
    if (pointer := _POINTER.fullmatch(note.text)) and (folder / pointer[1]).is_file():
        return "only points to another file"
    text = f"{note.heading}: {note.text}" if note.heading else note.text
    return harvest.fact(f"{name}/{derived_id(text, length=6)}", replace(draft, text=text))
