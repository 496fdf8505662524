"""What would have happened: the history is run again with one thing changed, and with the same luck."""

from collections.abc import Iterable

from msgspec import structs

from worldmodel.errors import UserError
from worldmodel.world.definition import Step
from worldmodel.world.engine.statements import read_call
from worldmodel.world.model import Blocked, World, describe
from worldmodel.world.reports import Alternative


def _replay(actual: World, other: World, steps: Iterable[tuple[int, Step]]) -> Alternative:
    impossible = []
    for number, step in steps:
        try:
            other.append(step)
        except UserError as error:
            impossible.append(f"step {number}: {error}")
            if step.call:
                other.append(Step("wait", seed=step.seed))
    return Alternative(describe(other.state, set(actual.state).symmetric_difference(other.state)), impossible)


def _steps(world: World, start: int) -> list[tuple[int, Step]]:
    return [(number, transition.step) for number, transition in enumerate(world.history[start:], start + 1)]


def what_if_step(world: World, number: int, call: str) -> Alternative:
    """Had step `number`, counted from 1, been this call."""
    if not 1 <= number <= len(world.history):
        raise UserError(f"there is no step {number}; the history has {len(world.history)}")
    other = World(world.definition, [transition.step for transition in world.history[: number - 1]])
    real = world.history[number - 1].step
    try:
        other.append(real if read_call(call) == read_call(real.call) else Step(call, seed=real.seed))
    except Blocked as error:
        raise UserError(f"that could not have been step {number}: {error}") from None
    return _replay(world, other, _steps(world, number))


def what_if_start(world: World, *effects: str) -> Alternative:
    """Had the world started with these properties, such as `battery.charged = false`."""
    entities = dict(world.definition.entities)
    for effect in world.laws.vocabulary.effects(effects):
        predicate, subject, value = effect.target
        if effect.verb not in ("=", "unset") or effect.reads or subject not in entities:
            raise UserError(f"{effect.text!r} should set or unset a property of an entity that was there at the start")
        kept = {name: old for name, old in entities[str(subject)].items() if name != predicate[1:]}
        entities[str(subject)] = kept if effect.verb == "unset" else {**kept, predicate[1:]: value}
    return _replay(world, World(structs.replace(world.definition, entities=entities)), _steps(world, 0))
