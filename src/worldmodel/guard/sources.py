"""Finding and reading the instruction files of one folder, or the user's own."""

import os
import time
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from worldmodel.checkout import Checkout, ancestors
from worldmodel.files import Stamp, is_within, stamp
from worldmodel.git import Git, GitError
from worldmodel.guard.prose import read_instructions
from worldmodel.guard.reading import Line, Reading

SIZE_LIMIT = 2 * 1024 * 1024
FILE_LIMIT = 500
DEPTH_LIMIT = 5
WALK_LIMIT = 5000
# File times come from a clock that ticks every few ms, so a stamp this fresh could hide a second change.
SETTLE_NANOSECONDS = 20_000_000
_UNSETTLED = (0, 0, 0)

# Names are compared in lower case. `**` is any Markdown file at or below that point.
IN_ANY_FOLDER = (
    "agents.md",
    "agents.override.md",
    "claude.md",
    "claude.local.md",
    "gemini.md",
    ".claude/claude.md",
    ".claude/rules/**",
    ".claude/skills/**",
    ".agents/rules/**",
    ".agents/skills/**",
    ".cursor/rules/**",
    ".cursorrules",
    ".github/copilot-instructions.md",
    ".github/instructions/**",
    ".windsurf/rules/**",
    ".windsurfrules",
    ".clinerules",
    ".clinerules/**",
)
IN_HOME = (
    ".claude/claude.md",
    ".claude/rules/**",
    ".codex/agents.md",
    ".codex/agents.override.md",
    ".gemini/gemini.md",
    ".copilot/copilot-instructions.md",
    ".config/opencode/agents.md",
    ".pi/agent/agents.md",
)
_MISNAMED = {"agent.md", "agents.txt", "agents.md.txt", "agents.markdown", "claude.txt", "claude.md.txt", ".agents.md"}
_FIRST_NAMES = {pattern.partition("/")[0] for pattern in IN_ANY_FOLDER} | _MISNAMED
_ALWAYS_LOADED = frozenset({"agents.md", "claude.md", "gemini.md"})
_IN_LOWER_CASE = _ALWAYS_LOADED | _MISNAMED
_DOCS_FOLDERS = frozenset({"doc", "docs", "documentation", "content", "website", "site", "blog", "wiki", "pages"})
_UNOPENED = "it cannot be read"
_KEPT = f"{_UNOPENED} any more, so the rules that it last had stay in force"
_PATHSPECS = [f":(glob,icase)**/{pattern}" for pattern in (*IN_ANY_FOLDER, *sorted(_MISNAMED))]


class Source(Struct, frozen=True):
    path: str
    """Its real path."""
    reading: Reading
    declared_only: bool = False
    """A skill's prose holds only while the skill is in use, so it is no standing rule."""
    fault: str = ""
    """Why the file as a whole was not read."""
    whole: bool = False
    """Agents load it whatever its front matter says. Some templates leave Cursor's `globs` in a `CLAUDE.md`."""

    @property
    def globs(self) -> tuple[str, ...]:
        return () if self.whole else self.reading.globs


class Found(Struct):
    sources: list[Source] = []
    watched: dict[str, Stamp] = {}
    """Every path that was looked at. While these stay as they are, so does all that was found."""
    listings: dict[str, tuple[Collection[str], list[str]]] = {}
    """For each folder among them, the names that were wanted and those that were there."""
    closed: set[str] = set()
    """The folders among them that could not be listed."""

    def watch(self, path: str) -> None:
        seen = stamp(path)
        self.watched[path] = _UNSETTLED if seen and abs(time.time_ns() - seen[0]) < SETTLE_NANOSECONDS else seen

    def listing(self, folder: str, wanted: Collection[str]) -> list[str]:
        self.watch(folder)
        names = []
        try:
            names = sorted(name for name in os.listdir(folder) if "**" in wanted or name.lower() in wanted)
        except (OSError, ValueError) as error:
            self.closed |= {folder} if isinstance(error, PermissionError) else set()
        self.listings[folder] = wanted, names
        return names

    def is_current(self) -> bool:
        """Files come and go in a folder all the time, and seldom are they instructions."""
        for path, seen in self.watched.items():
            if stamp(path) != seen:
                wanted, names = self.listings.get(path, ((), None))
                if names is None or self.listing(path, wanted) != names:
                    self.watched[path], self.listings = _UNSETTLED, {}
                    return False
        return True


@lru_cache(maxsize=64)
def compiled(text: str, declared_only: bool) -> Reading:
    return read_instructions(text, declared_only=declared_only)


def instruction_folders(checkout: Checkout) -> set[str]:
    """Every folder of a checkout that may hold instruction files. Checks never need this; listings do."""
    try:
        paths = Git(checkout.root).names("ls-files", "--cached", "--others", "--exclude-standard", "--", *_PATHSPECS)
    except GitError:
        walked = islice(
            os.walk(checkout.root), 0 if checkout.root in ancestors(os.path.expanduser("~")) else WALK_LIMIT
        )
        return {folder for folder, below, files in walked if _FIRST_NAMES & {name.lower() for name in (*below, *files)}}
    folders = set()
    for parts in (path.split("/") for path in paths):
        depth = next((index for index, name in enumerate(parts) if name.lower() in _FIRST_NAMES), 0)
        folders.add(os.path.join(checkout.root, *parts[:depth]))
    return folders


def without_instructions(folder: str) -> Found | None:
    """The quick answer for most folders. None if this one needs a closer look."""
    found = Found()
    return None if found.listing(folder, _FIRST_NAMES) else found


def find_sources(folder: str, patterns: tuple[str, ...], boundary: str, earlier: Sequence[Source] = ()) -> Found:
    """Nothing outside `boundary` is read, so a repository cannot have the user's files quoted to an agent.

    A file that cannot be opened keeps its `earlier` reading.
    """
    found = Found()
    misnamed = [[name] for name in _MISNAMED if patterns is IN_ANY_FOLDER]
    for path in _matching(folder, [pattern.split("/") for pattern in patterns] + misnamed, found):
        if _is_page_of_docs(path[len(boundary) :]):
            continue
        if path[len(folder) :].strip("/").lower() in _MISNAMED:
            found.sources.append(_broken(path, "agents do not read this name; call it AGENTS.md"))
        else:
            _add(path, "/skills/" in path[len(folder) :], boundary, found)
            if os.path.basename(path).lower() in _ALWAYS_LOADED:
                real = os.path.realpath(path)
                found.sources = [replace(each, whole=True) if each.path == real else each for each in found.sources]
    found.sources += [_unopened(closed, "Permission denied") for closed in found.closed - {folder}]
    found.sources = [kept for source in found.sources for kept in _or_earlier(source, earlier)]
    return found


def _is_page_of_docs(relative: str) -> bool:
    """`docs/agents.md` describes a product's agents. `docs/AGENTS.md` instructs."""
    *folders, name = relative.split("/")
    return name in _IN_LOWER_CASE and not _DOCS_FOLDERS.isdisjoint(folders) and not folders[-1].startswith(".")


def _or_earlier(source: Source, earlier: Sequence[Source]) -> list[Source]:
    known = [each for each in earlier if is_within(each.path, source.path) and each.fault in ("", _KEPT)]
    if not (known and source.fault.startswith(_UNOPENED)):
        return [source]
    return [replace(each, fault=_KEPT) for each in known]


def _matching(folder: str, patterns: list[list[str]], found: Found, depth: int = 0) -> Iterator[str]:
    for name in found.listing(folder, {pattern[0] for pattern in patterns}) if depth <= DEPTH_LIMIT else ():
        path, lowered = os.path.join(folder, name), name.lower()
        rests = [pattern if pattern == ["**"] else pattern[1:] for pattern in patterns if pattern[0] in (lowered, "**")]
        if rests and os.path.isdir(path):
            if any(rests) and len(found.watched) < 4 * FILE_LIMIT:
                yield from _matching(path, list(filter(None, rests)), found, depth + 1)
        elif [] in rests or (["**"] in patterns and lowered.endswith((".md", ".mdc"))):
            yield path


def _broken(path: str, why: str) -> Source:
    return Source(path, Reading((Line(1, os.path.basename(path), "broken", why=why),)))


def _unread(path: str, why: str) -> Source:
    return replace(_broken(path, why), fault=f"{why}, so its rules are not in force")


def _unopened(path: str, reason: str | None) -> Source:
    return _unread(path, f"{_UNOPENED} ({reason})")


def _add(path: str, declared_only: bool, boundary: str, found: Found, depth: int = 0) -> None:
    found.watch(path)
    real = os.path.realpath(path)
    if not os.path.isfile(real) or any(source.path == real for source in found.sources):
        return
    if not is_within(real, boundary) and not (depth == 0 and real.lower().endswith((".md", ".mdc"))):
        found.sources.append(_broken(path, "it is imported from outside the project"))
        return
    source = (
        _read(real, declared_only) if len(found.sources) < FILE_LIMIT else _broken(real, "there are too many files")
    )
    found.sources.append(source)
    for name in source.reading.imports if depth < DEPTH_LIMIT and not declared_only else ():
        if "\0" not in name:
            _add(os.path.join(os.path.dirname(real), os.path.expanduser(name)), False, boundary, found, depth + 1)


def _read(path: str, declared_only: bool) -> Source:
    try:
        if os.path.getsize(path) > SIZE_LIMIT:
            return _unread(path, f"it is larger than {SIZE_LIMIT >> 20} MB")
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read()
    except OSError as error:
        return _unopened(path, error.strerror)
    if "\0" in text:
        return _unread(path, "it is not saved as UTF-8")
    return Source(path, compiled(text, declared_only), declared_only)
