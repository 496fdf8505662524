"""Importing an agent's transcripts. They are read and redacted here, so the daemon only stores the result."""

import os
import time
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec

from worldmodel.checkout import find_checkout
from worldmodel.cli import progress
from worldmodel.cli.output import say, show
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.learning import AddHistory, Batch, GetImportProgress, Progress
from worldmodel.learning.capture import Recorder, deeds_of, late_row
from worldmodel.runtimes.hooks import PromptSubmitted
from worldmodel.runtimes.registry import runtime_named
from worldmodel.runtimes.transcripts import READERS
from worldmodel.text import counted

# Few enough that the daemon learns from one part while the next is read.
ROWS_A_CALL = 150
PROJECTS_SHOWN = 10


class Imported(msgspec.Struct):
    transcripts: int = 0
    unchanged: int = 0
    bytes: int = 0
    events: dict[str, int] = {}
    """Those that were new, by project."""
    unreadable: list[str] = []


class _Reading:
    def __init__(self, runtime: str, contacts: bool) -> None:
        self._runtime, self._contacts = runtime, contacts
        self._home, self._now = os.path.realpath(Path.home()), time.time()
        self._roots: dict[str, str] = {}
        self.offset = 0

    def batches(self, path: str, size: int, start: Progress) -> Iterator[tuple[Batch, int]]:
        """With the number of rows in each. The last says how far the reading got."""
        recorder, mark, root = Recorder(), Progress(size, start.offset, start.line), os.getcwd()
        recorder.contacts = self._contacts
        rows: defaultdict[str, list[tuple[object, ...]]] = defaultdict(list)
        for line, offset, at, hook in READERS[self._runtime](path, start.offset, start.line):
            self.offset = offset
            if hook.cwd not in self._roots:
                self._roots[hook.cwd] = find_checkout(hook.cwd.replace("\0", ""), self._home).root
            # A folder that has gone shows no repository, so the session's first stands for those below it.
            root = root if rows and hook.cwd.startswith(root + "/") else self._roots[hook.cwd]
            for captured in recorder.see(hook, deeds_of(hook, self._home), root):
                rows[root].append(late_row(captured, self._runtime, hook.session, at or float(line), self._now))
            if isinstance(hook, PromptSubmitted):
                mark = Progress(size, offset, line)
            if len(rows[root]) >= ROWS_A_CALL:
                yield _batch(root, rows[root], {path: Progress(0, mark.offset, mark.line)})
                rows[root] = []
        last = rows.pop(root, [])
        yield from (_batch(other, rows[other], {}) for other in rows)
        yield _batch(root, last, {path: mark})


def _batch(root: str, rows: list[tuple[object, ...]], reached: dict[str, Progress]) -> tuple[Batch, int]:
    return Batch(root, msgspec.Raw(msgspec.json.encode(rows)), reached), len(rows)


def import_transcripts(args: Namespace, runtime: str, subfolder: str) -> None:
    if args.dry_run:
        raise UserError("--dry-run is for another memory tool's store, and not for transcripts.")
    place = Path(args.path).resolve() if args.path else runtime_named(runtime).folder(Path.home()) / subfolder
    files = [file for file in ([place] if place.is_file() else sorted(place.rglob("*.jsonl"))) if file.is_file()]
    if not files:
        raise UserError(f"There are no transcripts in {place}. If they are elsewhere, give their folder.")
    with Client() as client:
        imported = _import(client, runtime, {str(file): file.stat().st_size for file in files})
    show(args, imported, _render)


def _import(client: Client, runtime: str, sizes: dict[str, int]) -> Imported:
    known = client.call(GetImportProgress())
    changed = {path: size for path, size in sizes.items() if known.by_path.get(path, Progress(-1)).size != size}
    imported, total = Imported(len(changed), len(sizes) - len(changed)), max(1, sum(changed.values()))
    reading, events = _Reading(runtime, known.redact_contacts), Counter[str]()
    waiting: list[Batch] = []
    rows = 0
    for path, size in changed.items():
        start = known.by_path.get(path, Progress())
        try:
            for batch, count in reading.batches(path, size, start if start.size < size > start.offset else Progress()):
                waiting.append(batch)
                if (rows := rows + count + 1) >= ROWS_A_CALL:
                    events.update(client.call(AddHistory(waiting)).events)
                    waiting, rows = [], 0
                progress.draw("Reading", (imported.bytes + min(size, reading.offset)) / total)
        except OSError as error:
            imported.unreadable.append(f"{path}: {error.strerror}")
        imported.bytes += size
    events.update(client.call(AddHistory(waiting, last=True)).events)
    progress.clear()
    imported.events = dict(events.most_common())
    return imported


def _render(imported: Imported) -> None:
    unchanged = f"; {imported.unchanged:,} had not changed" if imported.unchanged else ""
    added = counted(sum(imported.events.values()), "event")
    read = f"{counted(imported.transcripts, 'transcript')} ({imported.bytes / 1e6:.1f} MB)"
    say(f"Read {read} and added {added}{unchanged}.")
    for root, count in list(imported.events.items())[:PROJECTS_SHOWN]:
        say(f"{count:>9,}", ("dim", root))
    for problem in imported.unreadable:
        say(("yellow", "Could not read"), problem)
    if imported.events:
        say("Run `worldmodel replay` in a project to see what its constraints would have stopped.")
