"""The heavy parts of learning. Each runs in a worker process and reads the store for itself."""

from collections.abc import Container, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from worldmodel.checkout import Checkout
from worldmodel.guard.constraints import Constraint
from worldmodel.guard.rulebook import read_folder, read_home
from worldmodel.guard.snapshot import Snapshot
from worldmodel.guard.sources import instruction_folders
from worldmodel.ipc.messages.learning import Association, Did, Replayed, Said
from worldmodel.ipc.messages.memory import Selection
from worldmodel.learning import folding, replay
from worldmodel.learning.critics import Candidate, Critics, InForce
from worldmodel.learning.repeats import repeated_corrections
from worldmodel.learning.sandbox import Review
from worldmodel.store import facts, history, links
from worldmodel.store.direct import read_directly

JUDGED_CALLS = 5000
REPLAYED = 250_000


class Site(NamedTuple):
    database: Path
    project: str
    root: str
    home: str


def _past(site: Site, limit: int) -> list[replay.PastCall]:
    rows = read_directly(site.database, lambda db: history.latest(db, site.project, "call", limit))
    decode = msgspec.json.Decoder(Did).decode
    return [replay.PastCall(session, outcome, decode(body)) for session, outcome, body in rows]  # type: ignore[arg-type]


def evaluate(site: Site, in_force: InForce, candidate: Candidate) -> Review[Candidate, InForce]:
    return Critics(site.root, site.home, _past(site, JUDGED_CALLS)).sandbox.evaluate(in_force, candidate)


def replayed(site: Site, checkout: Checkout, stored: Sequence[Constraint], muted: Container[str]) -> Replayed:
    """The built-in constraints are left out: they judge by the state of the disk, which has moved on."""
    folders = {site.root, *instruction_folders(checkout)}
    books = [read_home(site.home), *(read_folder(folder, site.root) for folder in sorted(folders))]
    snapshots = [*(snapshot for book in books for snapshot in book.snapshots), Snapshot(stored)]
    calls = _past(site, REPLAYED)
    rows = read_directly(site.database, lambda db: history.latest(db, site.project, "prompt", REPLAYED))
    prompts = [(session, msgspec.json.decode(body, type=Said).text) for session, _, body in rows]
    found = (
        each for each in replay.violations(snapshots, calls, site.root, site.home) if each[1].constraint.id not in muted
    )
    sessions = {call.session for call in calls} | {session for session, _ in prompts}
    corrections = repeated_corrections(
        prompts, [c for each in snapshots for c in each.constraints if c.id not in muted]
    )
    return Replayed(len(calls), len(prompts), len(sessions), replay.would_stop(found), corrections)


class Folded(NamedTuple):
    candidates: list[folding.Derived]
    summaries: list[folding.Derived]
    associations: list[Association]


def fold(database: Path, project: str, selection: Selection, now: float) -> Folded:
    known = [each.fact for each in read_directly(database, lambda db: facts.select(db, project, selection))]
    linked = read_directly(database, lambda db: links.everything(db, project))
    return Folded(
        list(islice(folding.candidates(known, linked), folding.BATCH)),
        list(islice(folding.summaries(known, linked, now), folding.BATCH)),
        list(islice(folding.associations(known, linked), folding.BATCH)),
    )
