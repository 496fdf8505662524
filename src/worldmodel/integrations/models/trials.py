"""Runs in a worker process: a model's addition to a world, before the world's own critics."""

from msgspec import json
from msgspec.structs import replace

from worldmodel.errors import UserError
from worldmodel.world.definition import Definition, Snapshot, Step, losses, merged
from worldmodel.world.learning.improvement import Examiner, hits
from worldmodel.world.model import World, describe

MAX_SURPRISES = 10
MAX_STATE = 60


def _read(snapshot: bytes | None) -> Snapshot:
    return json.decode(snapshot, type=Snapshot) if snapshot else Snapshot(Definition())


def objection(snapshot: bytes | None, addition: Definition, must_explain: bool) -> str:
    """The critics judge only rules and forbidden states, so the rest is put in first, if it changes nothing there."""
    before = _read(snapshot)
    laws = Definition(rules=addition.rules, forbidden=addition.forbidden)
    if lost := [name for name in losses(before.definition, merged(before.definition, addition)) if name != "goal"]:
        return f"It may only add to the world, but it changes {', '.join(lost[:5])}."
    try:
        whole = World(merged(before.definition, addition), before.log)
        if laws == Definition():
            return ""
        # The goal may speak of what only the new rules create.
        stage = Snapshot(merged(before.definition, replace(addition, rules={}, forbidden={}, goal=())), before.log)
        if reason := Examiner().sandbox.evaluate(stage, laws).reason:
            return reason
        if must_explain and hits(whole.snapshot()) <= hits(before):
            return "It explains none of the steps that were predicted wrongly."
    except UserError as error:
        return str(error)
    return ""


def surprises(snapshot: bytes | None) -> list[str]:
    """The latest reported steps that the world's rules do not predict, each with the state before it."""
    saved, found = _read(snapshot), []
    world = World(saved.definition)
    for entry in saved.log:
        if isinstance(entry, Step) and entry.expected is not None and not world.foresees(entry):
            state = "; ".join(describe(world.state, world.state)[:MAX_STATE])
            found.append(f"Step: {entry.call}. Seen afterwards: {'; '.join(entry.observed)}. Before: {state}")
        world.append(entry)
    return found[-MAX_SURPRISES:]
