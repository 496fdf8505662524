"""Gitignore-style globs, indexed so that a look-up costs the same however many there are."""

import re
import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice, takewhile

from worldmodel.errors import UserError
from worldmodel.files import is_within
from worldmodel.guard.regex import Search, compile_regex
from worldmodel.guard.scene import Scene

MAX_ALTERNATIVES = 4096
_LONGEST_RANGE = 100
_WILDCARD = re.compile(r"[*?\\]|\[[^]]*]")
_BRACES = re.compile(r"\{(?:([^{},]*+,[^{}]*+)|([0-9]{1,9})\.\.([0-9]{1,9}))}")
# A rule on the whole home or on a temporary folder is not about a checkout that happens to lie there.
_OUTSIDE = ("", "tmp", "var/tmp", "private/tmp")
# The usual file system of macOS ignores letter case, so `.ENV` is `.env` there.
_fold = str.lower if sys.platform == "darwin" else str


def expand_braces(text: str) -> list[str]:
    """`*.{js,ts}` is `*.js` and `*.ts`. Of a long range only the ends are kept. Raises `UserError` past the limit."""
    done: dict[str, None] = {}
    pending = [text]
    room = MAX_ALTERNATIVES
    while pending:
        current = pending.pop()
        if braces := _BRACES.search(current):
            choices = braces[1].split(",") if braces[1] else _numbers(braces[2], braces[3])
            room -= len(choices) * (1 + len(current) // 1024)
            if room < 0:
                raise UserError("braces expand to too many words")
            pending += [current[: braces.start()] + choice + current[braces.end() :] for choice in reversed(choices)]
        else:
            done[current] = None
    return list(done)


def _numbers(first: str, last: str) -> list[str]:
    low, high = sorted((int(first), int(last)))
    width = len(first) if first.startswith("0") else 0
    return [first, last] if high - low > _LONGEST_RANGE else [str(n).zfill(width) for n in range(low, high + 1)]


def _alternatives(glob: str) -> list[str]:
    try:
        return expand_braces(glob)
    except UserError:  # Reported when it was declared. It must not take other rules down with it.
        return []


def _anchored(glob: str) -> tuple[str, str]:
    """Split a glob into where it starts (`~`, `/`, `.` for the rule's own folder, or `..`) and the rest."""
    glob = glob.strip()
    if glob.startswith("../"):
        return "..", glob[2:]
    return (glob[0], glob[1:]) if glob.startswith(("~/", "//", "./")) else (".", glob)


def _folder_of(anchor: str, scene: Scene) -> str:
    if anchor == "..":
        return _folder_of(".", scene).rpartition("/")[0]
    return (scene.base or scene.root if anchor == "." else scene.home if anchor == "~" else "").rstrip("/")


@lru_cache(maxsize=4096)
def _compiled(glob: str) -> Search:
    # pathspec takes longer to import than the daemon takes to answer its first check.
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    try:
        regex, _ = GitIgnoreBasicPattern.pattern_to_regex("\\" + glob if glob.startswith(("#", "!")) else glob)
    except ValueError as error:
        raise UserError(f"`{glob}` is not a valid glob") from error
    if not isinstance(regex, str):
        raise UserError(f"the glob `{glob}` matches nothing")
    return compile_regex("(?s)" + regex)


def check_glob(glob: str) -> None:
    """Raise `UserError` if it cannot be used."""
    for alternative in expand_braces(glob):
        _compiled(_anchored(alternative)[1])


def _fits(glob: str, relative: str) -> bool:
    try:
        return _compiled(glob)(relative)
    except UserError:
        return False


def _clues(glob: str) -> Iterator[tuple[str, str]]:
    """Text that one name in any matching path must have: as a whole, as its end, or as its start."""
    for name in glob.split("/"):
        first, *others = _WILDCARD.split(name)
        if not others:
            if name:
                yield "whole", name
        elif "\\" not in name:
            yield from ((part, text) for part, text in (("end", others[-1]), ("start", first)) if text)


class GlobIndex:
    """Numbered groups of globs. Each glob is filed under its rarest clue, and compiled when a path first shows it."""

    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        self._globs = globs = [
            (number, *_anchored(_fold(alternative)))
            for number, group in enumerate(groups)
            for glob in group
            for alternative in _alternatives(glob)
        ]
        clues = [list(_clues(glob)) or [("whole", "")] for _, _, glob in globs]
        frequency = Counter(clue for found in clues for clue in found)
        self._filed: dict[str, dict[str, list[tuple[int, str, str]]]] = {"whole": {}, "start": {}, "end": {}}
        for entry, found in zip(globs, clues, strict=True):
            part, text = min(reversed(found), key=frequency.__getitem__)
            self._filed[part].setdefault(text, []).append(entry)
        self._start_lengths = {len(text) for text in self._filed["start"]}
        self._end_lengths = {len(text) for text in self._filed["end"]}

    def matching(self, path: str, scene: Scene) -> set[int]:
        """The groups with a glob that fits this absolute path. A folder's path ends with `/`."""
        if not self._globs:
            return set()
        path = _fold(path)
        return {
            number
            for number, anchor, glob in self._candidates(path)
            if path.startswith(start := _fold(_folder_of(anchor, scene)) + "/")
            and _fits(glob, path[len(start) :])
            and not (anchor != "." and glob.strip("/*") in _OUTSIDE and is_within(path, _fold(scene.root)))
        }

    def _candidates(self, path: str) -> list[tuple[int, str, str]]:
        whole, starts, ends = self._filed.values()
        found: list[tuple[int, str, str]] = []
        for name in set(path.split("/")):
            if name in whole:
                found += whole[name]
            for length in self._start_lengths:
                if name[:length] in starts:
                    found += starts[name[:length]]
            for length in self._end_lengths:
                if name[-length:] in ends:
                    found += ends[name[-length:]]
        return found

    def spelled_under(self, folder: str, scene: Scene) -> Iterator[str]:
        """The paths below a folder that globs spell out before their first wildcard."""
        for anchor, starts in self._fixed_starts.items():
            top = _folder_of(anchor, scene)
            inside = _fold(folder[len(top) + 1 :] + "/").lstrip("/") if is_within(folder, top) else ""
            if inside or is_within(top, folder):
                for start in islice(starts, bisect_left(starts, inside), None):
                    if not start.startswith(inside):
                        break
                    yield f"{top}/{start}"

    @cached_property
    def _fixed_starts(self) -> dict[str, list[str]]:
        starts: dict[str, set[str]] = {}
        for _, anchor, glob in self._globs:
            names = takewhile(lambda name: not _WILDCARD.search(name), glob.strip("/").split("/"))
            starts.setdefault(anchor, set()).add("/".join(names))
        return {anchor: sorted(found - {""}) for anchor, found in starts.items()}
