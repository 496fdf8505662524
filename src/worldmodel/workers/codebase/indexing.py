"""Bring one worktree's index up to date. This runs in a worker process, which may be killed at any point."""

import gc
import os
from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct, msgpack

from worldmodel.codebase.languages import language_of
from worldmodel.codebase.model import BATCH, Manifest, Outline, Plan, Source
from worldmodel.codebase.reading.history import MAX_COMMITS, busy_tests, read_commits
from worldmodel.codebase.reading.manifests import is_manifest, read_manifest
from worldmodel.codebase.reading.modules import Resolver, module_and_package, stands_for_folder, stems_of
from worldmodel.codebase.reading.outline import outline, unparsed
from worldmodel.codebase.reading.scope import digest_of, outermost, read_file, settled
from worldmodel.codebase.reading.survey import Entry, Survey, suspects
from worldmodel.errors import UserError
from worldmodel.git import Git, GitError
from worldmodel.redaction import redact
from worldmodel.store.index_file import IndexFile

# With more new or removed files than this, it is quicker to resolve every import again.
FEW_FILES = 20


class _Job(Struct, array_like=True):
    path: str
    entry: Entry
    old_digest: str


class _Read(Struct):
    source: Source
    stamp: str
    digest: str
    outline: Outline | None = None
    """None if the file is as it was."""
    manifest: Manifest | None = None


def begin(path: Path, root: str, scopes: list[str], doubted: list[str]) -> Plan:
    """Compare `scopes` with the index, and whatever has a new stamp in `doubted`. A small difference is dealt with."""
    with closing(IndexFile(path)) as index:
        # A name that is not UTF-8 cannot be looked up in the index.
        can_be_found = "".join(scopes + doubted).isprintable()
        if "" in scopes or not can_be_found or not index.note("root") or index.note("unfinished"):
            return _begin(index, root, [""])
        scopes = outermost([*scopes, *suspects(root, index.watched(outermost(doubted)))])
        return _begin(index, root, scopes) if scopes else Plan("", [], False)


def _begin(index: IndexFile, root: str, scopes: list[str]) -> Plan:
    survey, known = Survey(root, scopes), index.stamps(scopes)
    if scopes == [""] and not survey.folders:
        raise UserError(f"{root} is gone or cannot be read.")
    folders = "".join(f"{folder}\0" for folder in survey.folders)
    gone = sorted(known.keys() - survey.entries.keys())
    jobs = [
        _Job(path, entry, old[1])
        for path, entry in survey.entries.items()
        if (old := known.get(path, ("", "")))[0] != (entry.stamp or entry.skipped)
    ]
    in_batches = len(jobs) > BATCH or bool(index.note("unfinished"))
    reads = [] if in_batches else [_read(root, job) for job in jobs]
    changed = [read.source.path for read in reads if read.outline]
    with index.transaction():
        for path in gone:
            index.remove(path)
        _write(index, reads)
        index.set_marks(scopes, survey.marks)
        if not index.note("root"):
            index.set_note("root", root)
        if in_batches:
            index.set_note("unfinished", "yes")
        elif gone or changed:
            # A file that declares its package becomes another module by changing that line.
            new = [r.source.path for r in reads if r.outline and (r.outline.package or r.source.path not in known)]
            _resolve(index, gone + changed, gone + new)
    if not in_batches:
        return Plan(folders, [], bool(gone or changed))
    return Plan(folders, [msgpack.encode(jobs[at : at + BATCH]) for at in range(0, len(jobs) + 1, BATCH)], True)


def read_batch(path: Path, root: str, batch: bytes) -> None:
    """Several may run at once: only the writing takes turns."""
    gc.disable()  # Parsing makes millions of objects and no cycles.
    try:
        reads = [_read(root, job) for job in msgpack.decode(batch, type=list[_Job])]
        with closing(IndexFile(path)) as index, index.transaction():
            _write(index, reads)
    finally:
        gc.enable()


def finish(path: Path) -> None:
    with closing(IndexFile(path)) as index, index.transaction():
        _resolve(index, None, [])
        index.set_note("unfinished", "")


def update_code(path: Path, root: str, scopes: list[str]) -> None:
    """All three steps in this process."""
    if batches := begin(path, root, scopes, []).batches:
        for batch in batches:
            read_batch(path, root, batch)
        finish(path)


def _write(index: IndexFile, reads: list[_Read]) -> None:
    for read in reads:
        if read.outline is None:
            index.restamp(read.source.path, read.stamp)
        else:
            index.remove(read.source.path)
            index.add(read.source, read.stamp, read.digest, read.outline, read.manifest)


def _load(root: str, path: str, stamp: str) -> tuple[bytes, str, str]:
    """A file's content, the stamp to keep for it, and why it was skipped."""
    try:
        content = read_file(f"{root}/{path}")
    except OSError:
        return b"", "", "unreadable"
    if content is None:
        return b"", stamp, "too large to read"
    return content, settled(stamp), ""


def _read(root: str, job: _Job) -> _Read:
    path, entry = job.path, job.entry
    content, stamp, skipped = (b"", entry.skipped, entry.skipped) if entry.skipped else _load(root, path, entry.stamp)
    digest = skipped or digest_of(content) + " in a submodule" * entry.in_submodule
    read = _Read(Source(0, path, "", "", ""), stamp, digest)
    if digest == job.old_digest:
        return read
    if skipped:
        read.outline = Outline(skipped=skipped)
    elif entry.in_submodule:
        read.outline = unparsed(content, "submodule")
    elif is_manifest(path):
        read.manifest = read_manifest(path, content)
        read.outline = Outline(skipped="" if read.manifest else "not fully parsed")
    else:
        read.outline = _redacted(outline(path, content))
        if language := language_of(path):
            read.source = Source(0, path, language.family, *module_and_package(path, language, read.outline.package))
    return read


def _redacted(found: Outline) -> Outline:
    for definition in found.definitions:
        if definition.kind == "route" or any(quote in definition.signature for quote in "\"'`"):
            definition.name, definition.signature = redact(definition.name), redact(definition.signature)
    return found


def _resolve(index: IndexFile, changed: list[str] | None, come_or_gone: list[str]) -> None:
    """A changed file's imports are resolved, and those elsewhere that a new or removed file could answer."""
    reshaped = any(map(stands_for_folder, come_or_gone)) or any(map(is_manifest, changed or ()))
    if reshaped or len(come_or_gone) > FEW_FILES:
        changed = None
    resolver = Resolver(index, index.manifests())
    if changed is None or come_or_gone:
        index.set_aliases(resolver.alias_keys())
        index.note_families()
    imports = index.imports(changed, list({stem for path in come_or_gone for stem in stems_of(path)}))
    index.bind((*resolver.resolve(source, entry), row) for row, source, entry in imports)


def update_history(path: Path, root: str) -> str:
    """Make the history that of the checked-out commit. Give the folder in which git records that, if any."""
    git, git_folder = Git(root), ""
    with closing(IndexFile(path)) as index, index.transaction():
        try:
            places = git.run("rev-parse", "--absolute-git-dir", "--git-path", "shallow")
            git_folder, _, shallow_file = os.fsdecode(places).rstrip("\n").rpartition("\n")
            shallow = Path(root, shallow_file).read_text() if Path(root, shallow_file).exists() else ""
            _move_history(index, git, git.run("rev-parse", "--verify", "HEAD").decode().strip(), shallow)
            note = "This is a shallow clone, so older history is unknown." if shallow else ""
        except GitError as error:
            index.clear_history()
            index.set_note("head", "")
            has_none = not os.path.exists(f"{root}/.git") or "Needed a single revision" in str(error)
            note = "This folder has no git history." if has_none else f"No history: {error}"
        index.set_note("history", redact(note))
    return git_folder


def _move_history(index: IndexFile, git: Git, head: str, shallow: str) -> None:
    old = index.note("head") if shallow == index.note("shallow") else ""
    if old == head:
        return
    left: list[str] | None = None
    with suppress(GitError):  # the old commit may have been pruned
        left = git.run("rev-list", f"{head}..{old}").decode().split() if old else None
    if left is None or len(left) > MAX_COMMITS // 10:
        index.clear_history()
        index.add_commits(read_commits(git, head))
    else:
        index.remove_commits(left)
        index.add_commits(read_commits(git, f"{old}..{head}"))
    index.set_busy_tests(busy_tests(index.changes()))
    index.set_note("head", head)
    index.set_note("shallow", shallow)
