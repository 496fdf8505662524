"""Runs in a worker process: one request on one world.

The process keeps the last world that it used, so a run of requests on a large world loads it once.
"""

from collections.abc import Iterator

import msgspec

from worldmodel.errors import UserError
from worldmodel.redaction import redact
from worldmodel.store.worlds import Update
from worldmodel.workers.worlds.answers import Desk, answer
from worldmodel.workers.worlds.orders import Finished, Job, LoadCode
from worldmodel.world.definition import Definition, Snapshot, losses
from worldmodel.world.model import World
from worldmodel.world.project import without_code

MAX_SUMMARY = 100


_held: dict[str, World] = {}


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from [f"{key} = {item}"] if isinstance(item, str) else [key, *_texts(item)]
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, str):
        yield value


def _encode(value: object) -> bytes:
    """Redacting a statement would change what it means, so one that holds a secret is refused."""
    texts = list(_texts(msgspec.to_builtins(value)))
    if redact(whole := "\n;\n".join(texts)) != whole:
        shown = next((clean for text in texts if (clean := redact(text)) != text), "")
        raise UserError(f"That would store a secret: {shown[:200]!r}. Name it with a variable such as $TOKEN instead.")
    return msgspec.json.encode(value)


def _summary(before: Definition, after: Definition) -> list[str]:
    lost, gained = losses(before, after), losses(after, before)
    changed = set(lost).intersection(gained)
    lines = [f"removed {name}" for name in lost if name not in changed]
    lines += [f"{'changed' if name in changed else 'added'} {name}" for name in gained]
    return sorted(lines, key=lambda line: " forbidden." not in line)[:MAX_SUMMARY]


def _require_nothing_lost(job: Job, before: Snapshot, world: World) -> None:
    said = without_code(before.definition) if isinstance(job.request, LoadCode) else before.definition
    if lost := losses(said, world.definition) + ["the history"] * (tuple(world.log) != before.log):
        raise UserError(
            f"The user saved this world, so you may add to it with `merge` but not change {', '.join(lost[:5])}."
            " Ask the user, or save your own under another name."
        )


def _update(job: Job, before: Snapshot, world: World) -> Update | None:
    kept = len(before.log)
    if world.definition is before.definition:
        return Update([_encode(entry) for entry in world.log[kept:]]) if len(world.log) > kept else None
    if job.only_adding:
        _require_nothing_lost(job, before, world)
    entries = [_encode(entry) for entry in world.log]
    return Update(entries, _encode(world.definition), _summary(before.definition, world.definition))


def run(job: Job) -> Finished | None:
    """None asks for the job again, with its snapshot. A world that fails part of the way is not kept."""
    if (world := _held.pop(job.version, None)) is None:
        if job.version and job.snapshot is None:
            return None
        world = World.from_json(job.snapshot) if job.snapshot else World(Definition())
    _held.clear()
    before, desk = world.snapshot(), Desk(world, job.overrides, job.verdicts)
    try:
        result = answer(job.request, desk)
    finally:
        if job.version and len(world.log) == len(before.log):
            _held[job.version] = world
    if update := _update(job, before, desk.world):
        _held.clear()
        _held[job.next_version] = desk.world
    return Finished(result, update, list(desk.unjudged))
