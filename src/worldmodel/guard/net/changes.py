"""What changed in a checkout: since a turn began, in the index, or since a revision. Ignored files are not seen."""

import os
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct
from msgspec.structs import replace

from worldmodel.git import Git, GitError
from worldmodel.guard.actions import Action, Delete, Write
from worldmodel.guard.edits import MAX_FILE_BYTES, read_file

# How much of the user's uncommitted work is remembered for one turn. Past it, only rules on paths are checked.
MAX_BASELINE_BYTES = 8 << 20
MAX_BASELINE_FILES = 2000

_FILE_MODES = ("100644", "100755")
_ABSENT = "000000"

Blob = tuple[str, str]
"""A mode and an object's id."""


class Change(Struct, frozen=True):
    path: str
    before: bytes | None
    """None if there was no such file."""
    after: bytes | None
    known: bool = True
    """False if either text could not be had."""

    def action(self) -> Action:
        if self.after is None:
            return Delete(self.path)
        is_text = self.known and b"\0" not in self.after
        return Write(self.path, self.after.decode(errors="replace") if is_text else None)


class Baseline(Struct, frozen=True):
    """A checkout as a turn found it. It lives in memory only."""

    root: str
    head: str
    dirty: frozenset[str]
    texts: Mapping[str, bytes | None]
    """What the dirty files held, as far as there was room."""
    taken_at: float
    changed: Mapping[str, float]
    """When each dirty file had last changed."""

    def before(self, moment: float, earlier: "Baseline | None") -> "Baseline":
        """For one that was still being taken when a command began to write. It may show that command's work.

        A file that changed from then on is put back to how an earlier baseline or, failing that, HEAD has it. So is
        an empty one: ext4 empties a file that is being rewritten before it stamps it.
        """
        late = {name for name, time in self.changed.items() if time >= moment or self.texts[name] == b""}
        known = late & earlier.dirty if earlier else set()
        texts = {name: text for name, text in self.texts.items() if name not in late}
        texts |= {name: earlier.texts[name] for name in known if earlier and name in earlier.texts}
        return replace(self, dirty=self.dirty - (late - known), texts=texts)


def take_baseline(root: str, since: float) -> Baseline:
    """`since` is when the turn began. Raises `GitError`."""
    head, dirty = _status(Git(root))
    texts: dict[str, bytes | None] = {}
    room = MAX_BASELINE_BYTES
    for name in list(dirty)[:MAX_BASELINE_FILES]:
        text, known = _on_disk(os.path.join(root, name), room)
        if known:
            texts[name] = text
            room -= len(text or b"")
    changed = {name: changed_at(os.path.join(root, name)) for name in texts}
    return Baseline(root, head, frozenset(dirty), texts, since, changed)


def changes_since(baseline: Baseline) -> list[Change]:
    """This includes what has been committed meanwhile. Raises `GitError`."""
    git = Git(baseline.root)
    head, blobs = _status(git)
    if head != baseline.head and head:
        committed = git.names("diff-tree", "-r", "--no-renames", baseline.head or _empty_tree(git), head)
        blobs |= {name: old for name, old, _ in _raw_rows(committed)}
    # A file that git never knew leaves no trace in its status when it is deleted.
    gone = [name for name in baseline.dirty - blobs.keys() if not os.path.lexists(os.path.join(baseline.root, name))]
    touched = [name for name in (*blobs, *gone) if changed_at(os.path.join(baseline.root, name)) >= baseline.taken_at]
    committed_texts = _read_blobs(git, [blobs[name] for name in touched if name not in baseline.dirty])
    changes = []
    for name in touched:
        path = os.path.join(baseline.root, name)
        after, known = _on_disk(path, MAX_FILE_BYTES)
        if name in baseline.dirty:
            before, known = baseline.texts.get(name, b""), known and name in baseline.texts
        else:
            before = committed_texts[blobs[name]]
        if before != after or not known:
            changes.append(Change(path, before, after, known))
    return changes


def staged_changes(root: str, index_file: str | None) -> list[Change]:
    """What `git commit` would record. `git commit -a` hands its hooks an index of its own."""
    git = Git(root, index_file=index_file)
    rows = list(_raw_rows(git.names("diff", "--cached", "--raw", "--no-abbrev", "--no-renames", "--no-relative")))
    texts = _read_blobs(git, [blob for _, *pair in rows for blob in pair])
    return [Change(os.path.join(root, name), texts[old], texts[new]) for name, old, new in rows]


def changes_against(root: str, revision: str) -> list[Change]:
    """What the work tree has gained since it parted from `revision`, which may have moved on since."""
    git = Git(root)
    base = _fork_point(git, revision)
    blobs = {name: old for name, old, _ in _raw_rows(git.names("diff-index", "--no-renames", base))}
    blobs = dict.fromkeys(git.names("ls-files", "--others", "--exclude-standard"), (_ABSENT, "")) | blobs
    texts = _read_blobs(git, blobs.values())
    paths = {os.path.join(root, name): blob for name, blob in blobs.items()}
    changes = (Change(path, texts[blob], *_on_disk(path, MAX_FILE_BYTES)) for path, blob in paths.items())
    return [change for change in changes if change.before != change.after]


def changed_at(path: str) -> float:
    """When the file last changed, which unlike its modification time no program can set. For a missing file, when
    its folder did."""
    while path != "/":
        try:
            return os.lstat(path).st_ctime
        except (OSError, ValueError):
            path = os.path.dirname(path) or "/"
    return 0.0


def _status(git: Git) -> tuple[str, dict[str, Blob]]:
    """Give HEAD, and what it holds for each file that differs from it."""
    options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no", "--no-renames")
    # Each of the two walks the whole tree, and one git would do them in turn.
    with ThreadPoolExecutor(1) as other:
        untracked = other.submit(git.names, "ls-files", "--others", "--exclude-standard")
        rows = git.names("status", *options)
    head, blobs = "", {name: (_ABSENT, "") for name in untracked.result() if not name.endswith("/")}
    for row in rows:
        if row.startswith("1 "):
            _, _, _, mode, _, _, object_id, _, name = row.split(" ", 8)
            blobs[name] = (mode, object_id)
        elif row.startswith("u "):  # in conflict: "ours" is what HEAD holds
            fields = row.split(" ", 10)
            blobs[fields[10]] = (fields[4], fields[8])
        elif row.startswith("# branch.oid ") and not row.endswith("(initial)"):
            head = row.rpartition(" ")[2]
    return head, blobs


def _fork_point(git: Git, revision: str) -> str:
    try:
        commit = git.run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
    except GitError as error:
        raise GitError(f"{revision!r} names no commit. Fetch it first or, before any commit, use --staged.") from error
    try:
        return git.run("merge-base", commit, "HEAD").decode().strip()
    except GitError as error:
        raise GitError(f"HEAD shares no history with {revision!r}. In a shallow clone, fetch more of it.") from error


def _empty_tree(git: Git) -> str:
    return git.run("hash-object", "-t", "tree", "--stdin").decode().strip()


def _raw_rows(fields: Sequence[str]) -> Iterator[tuple[str, Blob, Blob]]:
    for summary, name in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = summary[1:].split()
        yield name, (old_mode, old_id), (new_mode, new_id)


def _read_blobs(git: Git, blobs: Collection[Blob]) -> dict[Blob, bytes | None]:
    """A link or a submodule has no text."""
    texts: dict[Blob, bytes | None] = {blob: None if blob[0] == _ABSENT else b"" for blob in blobs}
    files = [blob for blob in texts if blob[0] in _FILE_MODES]
    output = git.run("cat-file", "--batch", stdin="".join(f"{blob[1]}\n" for blob in files).encode()) if files else b""
    position = 0
    for blob in files:
        start = output.index(b"\n", position) + 1
        size = output[position:start].split()[-1]
        position = start
        if size != b"missing":
            texts[blob] = output[start : start + int(size)]
            position += int(size) + 1
    return texts


def _on_disk(path: str, limit: int) -> tuple[bytes | None, bool]:
    """Give the file's bytes, and whether they could be had."""
    try:
        status = os.lstat(path)
    except OSError:
        return None, True
    if not stat.S_ISREG(status.st_mode):
        return b"", True
    return (read_file(path), True) if status.st_size <= limit else (b"", False)
