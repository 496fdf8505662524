"""Episodes, which are attempts at goals, and skills, which are the plans among them that are worth keeping."""

from collections.abc import Hashable, Iterable, Sequence

from worldmodel.belief.credibility import TrackRecord
from worldmodel.errors import UserError
from worldmodel.learning.novelty import refusal, similarity
from worldmodel.world.definition import Episode, Skill
from worldmodel.world.engine.statements import links, read_call, read_condition
from worldmodel.world.model import World
from worldmodel.world.planning.vetoes import Warden, review
from worldmodel.world.reports import Experience, KnownSkill
from worldmodel.world.strips.grounding import Variable

MAX_SKILLS = 200
MAX_RECALLED = 10


def _operators(calls: Iterable[str]) -> list[str]:
    return [read_call(call).operator for call in calls]


def _shape(goal: Iterable[str]) -> set[Hashable]:
    """What a goal speaks of, so that the same aim for other entities is partly alike."""
    found = links(part for text in goal for part in read_condition(text).parts)
    return {term for link in found for term in link if not isinstance(term, Variable)}


def record_episode(world: World, episode: Episode, name: str = "") -> str:
    """Log an attempt. One that succeeded becomes a skill too, if it is new in kind. Says what came of it."""
    world.laws.goal(episode.goal)
    for call in episode.calls:
        world.laws.operator(read_call(call))
    world.append(episode)
    if not (episode.succeeded and episode.calls):
        return "Recorded."
    known = {entry.name: set[Hashable](_operators(entry.calls)) for entry in world.log if isinstance(entry, Skill)}
    name = name or f"skill-{len(known) + 1}"
    if reason := refusal(set(_operators(episode.calls)), known, capacity=MAX_SKILLS) or "the name is taken" * (
        name in known
    ):
        return f"Recorded. It is not a new skill: {reason}."
    world.append(Skill(name, episode.goal, episode.calls))
    return f"Recorded, and kept as the skill {name}."


def _assess(world: World, skill: Skill, goal: Sequence[str], warden: Warden | None) -> KnownSkill:
    operators = _operators(skill.calls)
    results = [
        each.succeeded for each in world.log if isinstance(each, Episode) and _operators(each.calls) == operators
    ]
    try:
        works = review(world, skill.calls, goal or skill.goal, warden).verdict == "allowed"
    except UserError:  # The world has since lost an operator or an entity that the skill names.
        works = False
    confidence = (sum(results) + 1) / (len(results) + 2)
    return KnownSkill(skill, TrackRecord(sum(results), results.count(False)), round(confidence, 3), works)


def recall(world: World, goal: Sequence[str] = (), warden: Warden | None = None) -> Experience:
    """Skills and episodes whose goals are like this one; with none, the latest."""
    world.laws.goal(goal)
    wanted = _shape(goal)
    entries = [entry for entry in reversed(world.log) if isinstance(entry, Skill | Episode)]
    likeness = {entry.goal: similarity(wanted, _shape(entry.goal)) if goal else 1 for entry in entries}
    ranked = sorted((entry for entry in entries if likeness[entry.goal]), key=lambda entry: -likeness[entry.goal])
    skills = [entry for entry in ranked if isinstance(entry, Skill)][:MAX_RECALLED]
    episodes = [entry for entry in ranked if isinstance(entry, Episode)][:MAX_RECALLED]
    return Experience([_assess(world, skill, goal, warden) for skill in skills], episodes)
