"""What the model does not know, the goals that would find it out, and which goal comes first."""

from collections import Counter
from collections.abc import Iterable, Iterator
from heapq import nsmallest
from itertools import pairwise

from worldmodel.world.definition import Survey
from worldmodel.world.engine.state import IS, OWN_TYPE, is_property
from worldmodel.world.engine.statements import WAIT, links, read_call, spell
from worldmodel.world.model import World
from worldmodel.world.planning.planner import plan
from worldmodel.world.planning.vetoes import Warden
from worldmodel.world.reasoning.agents import agent_models
from worldmodel.world.reports import Gap, Ruling, Shift, Wish
from worldmodel.world.strips.budget import Budget
from worldmodel.world.strips.grounding import Variable

CONFIDENT = 0.8
MAX_OF_A_KIND = 20

_RANK = {"user": 0, "maintenance": 1, "curiosity": 2}


def _unset_properties(world: World) -> Iterator[Gap]:
    """Those that a condition reads, on the entities that it can be about."""
    state = world.state
    for query in world.laws.queries():
        kinds = {link.subject: link.value for link in links(query.parts) if link.predicate == IS}
        for predicate, subject, _ in links(query.parts):
            if not is_property(predicate):
                continue
            if not isinstance(subject, Variable):
                entities = {subject} if state.exists(subject) else set()
            elif subject in kinds:
                entities = state.backward[IS].get(kinds[subject], set())
            else:
                alike = {state.get(OWN_TYPE, entity) for entity in state.forward[predicate]}
                entities = {entity for kind in alike if kind for entity in state.backward[OWN_TYPE][kind]}
            for entity in nsmallest(MAX_OF_A_KIND, entities - state.forward[predicate].keys(), key=str):
                name = f"{spell(entity)}{predicate}"
                yield Gap("unset-property", name, goal=(f"{name} == ?value",))


def _untried(world: World) -> Iterator[Gap]:
    fired = {*world.opening_rules, *(name for transition in world.history for name in transition.rules)}
    for name, rule in world.definition.rules.items():
        if rule.probability < CONFIDENT:
            yield Gap("uncertain-rule", name, f"its probability is {rule.probability:g}", rule.when)
        elif name not in fired:
            yield Gap("untested-rule", name, "it has never fired", rule.when)
    reported = {read_call(step.call).operator for step, *_ in world.history if step.expected is not None}
    for name, operator in world.laws.operators.items():
        if name not in reported and name != WAIT.operator:
            yield Gap(
                "untested-operator", name, "no real step was reported", tuple(c.text for c in operator.conditions)
            )


def find_gaps(world: World) -> list[Gap]:
    """The most pressing kinds first."""
    wrong = Counter(read_call(step.call).operator for step, *_ in world.history if not step.right)
    gaps = [Gap("wrong-prediction", name, f"reality differed {count} times") for name, count in wrong.most_common()]
    gaps += [
        Gap("suspect-agent", model.name, "it acts against its goal") for model in agent_models(world) if model.suspect
    ]
    gaps += list(dict.fromkeys(_unset_properties(world)))[:MAX_OF_A_KIND]
    return [*gaps, *_untried(world)]


def survey(world: World, gaps: Iterable[Gap]) -> list[Shift]:
    """Log which gaps are open now, if that has changed, and give the history of such changes."""
    surveys = [entry for entry in world.log if isinstance(entry, Survey)]
    names = tuple(sorted(map(str, gaps)))
    if not surveys or surveys[-1].gaps != names:
        surveys.append(Survey(world.state.tick, names))
        world.append(surveys[-1])
    return [
        Shift(now.tick, len(now.gaps), sorted({*now.gaps} - {*before.gaps}), sorted({*before.gaps} - {*now.gaps}))
        for before, now in pairwise([Survey(0, ()), *surveys])
    ]


def curious_wishes(gaps: Iterable[Gap]) -> list[Wish]:
    return [Wish(gap.goal, "curiosity", str(gap)) for gap in gaps if gap.goal]


def arbitrate(
    world: World, wishes: Iterable[Wish], *, seconds: float = 10, warden: Warden | None = None
) -> list[Ruling]:
    """Choose one goal to pursue: the user's before upkeep, and upkeep before curiosity. The same vetoes bind all."""
    wishes = sorted(wishes, key=lambda wish: _RANK[wish.source])
    rulings: list[Ruling] = []
    chosen: Wish | None = None
    for wish in wishes:
        found = plan(world, wish.goal, budget=Budget(seconds / len(wishes)), warden=warden)
        if found.status != "solved":
            rulings.append(Ruling(wish, found.status, found.reason))
        elif not found.steps:
            rulings.append(Ruling(wish, "met"))
        elif chosen:
            rulings.append(Ruling(wish, "deferred", f"a {chosen.source} goal comes first", found.steps))
        else:
            chosen = wish
            rulings.append(Ruling(wish, "pursue", "", found.steps))
    return rulings
