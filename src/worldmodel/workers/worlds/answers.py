"""Runs in a worker process: each request on a world, as calls to the library. Long lists are cut here."""

from collections.abc import Container, Mapping, Sequence
from functools import singledispatch
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from worldmodel.codebase.reports import ImportGraph
from worldmodel.errors import UserError
from worldmodel.ipc.messages import worlds as m
from worldmodel.ipc.request import Done
from worldmodel.workers.worlds.orders import LoadCode, SurveyWorld, TuneWorld
from worldmodel.world import project
from worldmodel.world.definition import Claim, Definition, Episode, Snapshot, merged
from worldmodel.world.engine.state import IS
from worldmodel.world.files import parse_world
from worldmodel.world.learning import experience
from worldmodel.world.learning.improvement import Examiner
from worldmodel.world.learning.mining import mine_rules
from worldmodel.world.model import World, describe
from worldmodel.world.planning.planner import plan
from worldmodel.world.planning.policy import policy
from worldmodel.world.planning.vetoes import Warden, review
from worldmodel.world.reasoning import agents, counterfactual, gaps, knowledge
from worldmodel.world.reasoning.causal import CausalGraph
from worldmodel.world.reports import Alternative, Change, Experience, Knowledge, Plan, Policy, Review, Veto, Wish
from worldmodel.world.slips import warnings
from worldmodel.world.strips.budget import Budget

MAX_LINES = 200
MAX_ITEMS = 20

Effectful = TypeVar("Effectful", Change, Review)


class Desk:
    """What an answer works with. It changes the world in place, or puts another there."""

    def __init__(self, world: World, overrides: Container[str], verdicts: Mapping[str, Sequence[Veto]]) -> None:
        self.world = world
        self.unjudged: dict[str, None] = {}
        self._overrides, self._verdicts = overrides, verdicts

    def _judge(self, command: str) -> Sequence[Veto]:
        if command not in self._verdicts:
            self.unjudged[command] = None
        return self._verdicts.get(command, ())

    @property
    def warden(self) -> Warden:
        return Warden(self.world, self._overrides, self._judge)


def _cut(lines: list[str]) -> list[str]:
    return lines if len(lines) <= MAX_LINES else [*lines[:MAX_LINES], f"… and {len(lines) - MAX_LINES:,} more"]


def _brief(result: Effectful) -> Effectful:
    return replace(result, effects=_cut(result.effects))


def _summary(world: World) -> m.WorldSummary:
    definition = world.definition
    names = (_cut(list(section)) for section in (definition.rules, definition.operators, definition.forbidden))
    summary = m.WorldSummary(len(world.state.forward[IS]), world.state.tick, *names)
    return replace(summary, warnings=_cut(warnings(world)))


@singledispatch
def answer(request: m.OnWorld[Any], desk: Desk) -> object:
    raise TypeError(f"{type(request).__name__} has no answer")


@answer.register
def _save(request: m.SaveWorld, desk: Desk) -> m.WorldSummary:
    old = desk.world.snapshot()

    def combine(read: Snapshot) -> Snapshot:
        definition = merged(old.definition, read.definition) if request.merge else read.definition
        if request.restart or not old.log:
            return Snapshot(definition, read.log)
        if read.log[: len(old.log)] != old.log[: len(read.log)]:
            raise UserError("its history differs from that of the saved world; restart to replace that")
        return Snapshot(definition, max(old.log, read.log, key=len))

    desk.world = parse_world(request.text, f"{request.world}.{request.format}", combine)
    return _summary(desk.world)


@answer.register
def _load_code(request: LoadCode, desk: Desk) -> m.WorldSummary:
    graph = msgspec.json.decode(request.graph, type=ImportGraph)
    definition = project.with_code(desk.world.definition, graph.files, graph.imports)
    desk.world = World(definition, () if request.restart else desk.world.log)
    return _summary(desk.world)


@answer.register
def _get(request: m.GetWorld, desk: Desk) -> m.WorldView:
    world = desk.world
    state = describe(world.state, world.state) if request.since is None else world.diff(request.since)
    laws = replace(world.definition, entities={}, relations=())
    return m.WorldView(laws, _cut(state), [each.step for each in world.history[-MAX_ITEMS:]], len(world.history))


@answer.register
def _ask(request: m.AskWorld, desk: Desk) -> Knowledge:
    return agents.ask(desk.world, *request.conditions)


@answer.register
def _predict(request: m.PredictStep, desk: Desk) -> m.Outcomes:
    if request.seed is not None:
        return m.Outcomes([_brief(desk.world.predict(request.call, seed=request.seed))])
    return m.Outcomes([_brief(change) for change in desk.world.distribution(request.call)[:MAX_ITEMS]])


@answer.register
def _take(request: m.TakeStep, desk: Desk) -> Change:
    if bool(request.call) == bool(request.effects):
        raise UserError("Give either a call or effects.")
    return _brief(
        desk.world.act(request.call, seed=request.seed) if request.call else desk.world.edit(*request.effects)
    )


@answer.register
def _report(request: m.ReportStep, desk: Desk) -> m.Reported:
    world = desk.world
    change = world.report(
        request.call, *request.observed, outcome=request.outcome, actor=request.actor, bad=request.bad
    )
    return m.Reported(_brief(change), world.history[-1].step.right)


@answer.register
def _plan(request: m.FindPlan, desk: Desk) -> Plan:
    return plan(desk.world, request.goal, optimal=request.optimal, budget=Budget(request.seconds), warden=desk.warden)


@answer.register
def _policy(request: m.FindPolicy, desk: Desk) -> Policy:
    return policy(desk.world, request.goal, budget=Budget(request.seconds), warden=desk.warden)


@answer.register
def _check(request: m.CheckPlan, desk: Desk) -> Review:
    return _brief(review(desk.world, request.steps, request.goal, desk.warden))


@answer.register
def _what_if(request: m.WhatIf, desk: Desk) -> Alternative:
    if bool(request.start) == bool(request.step or request.call):
        raise UserError("Give either a step and a call, or start.")
    if request.start:
        other = counterfactual.what_if_start(desk.world, *request.start)
    else:
        other = counterfactual.what_if_step(desk.world, request.step, request.call)
    return Alternative(_cut(other.differences), _cut(other.impossible))


@answer.register
def _causes(request: m.AskCauses, desk: Desk) -> m.Causes:
    graph, cause, effect = CausalGraph.of(desk.world).do(*request.do), request.cause, request.effect
    if not (cause or effect):
        return m.Causes(graph.edges)
    found = m.Causes(graph.edges, graph.effects_of(cause))
    if not effect:
        return found
    independent = graph.independent(cause, effect, request.given)
    return replace(found, independent=independent, back_door_sets=graph.back_door_sets(cause, effect))


@answer.register
def _learn(request: m.LearnWorldRules, desk: Desk) -> m.Learned:
    mined = mine_rules(desk.world, min_support=request.min_support, min_confidence=request.min_confidence)[:MAX_ITEMS]
    sandbox, snapshot, objections = Examiner().sandbox, desk.world.snapshot(), {}
    for each in mined:
        if (verdict := sandbox.evaluate(snapshot, Definition(rules={each.name: each.rule}))).passed:
            snapshot = verdict.trial.after
        else:
            objections[each.name] = verdict.reason
    if request.adopt and len(objections) < len(mined):
        desk.world = World(snapshot.definition, snapshot.log)
    return m.Learned(mined, objections)


@answer.register
def _record_episode(request: m.RecordEpisode, desk: Desk) -> Done:
    return Done(
        experience.record_episode(desk.world, Episode(request.goal, request.steps, request.succeeded), request.name)
    )


@answer.register
def _recall(request: m.RecallEpisodes, desk: Desk) -> Experience:
    return experience.recall(desk.world, request.goal, desk.warden)


@answer.register
def _claim(request: m.RecordClaim, desk: Desk) -> Done:
    agents.hear(desk.world, Claim(request.agent, request.statement, request.holds, request.confidence))
    return Done("Recorded.")


@answer.register
def _survey(request: SurveyWorld, desk: Desk) -> m.GapMap:
    world = desk.world
    found = [*gaps.find_gaps(world)[:MAX_LINES], *request.memory]
    history = gaps.survey(world, found)[-MAX_ITEMS:]
    return m.GapMap(found, knowledge.calibration_of(world), agents.agent_models(world), history)


@answer.register
def _choose(request: m.ChooseGoal, desk: Desk) -> m.Rulings:
    world = desk.world
    wishes = [Wish(goal) for goal in request.goals or [world.definition.goal] if goal]
    wishes += [Wish(goal, "maintenance") for goal in request.upkeep if goal]
    wishes += gaps.curious_wishes(gaps.find_gaps(world))[:MAX_ITEMS]
    return m.Rulings(gaps.arbitrate(world, wishes, seconds=request.seconds, warden=desk.warden))


@answer.register
def _export(_: m.ExportWorld, desk: Desk) -> m.Exported:
    return m.Exported(desk.world.to_json().decode())


@answer.register
def _tune(_: TuneWorld, desk: Desk) -> str:
    if not (better := Examiner().better_heuristic(desk.world.snapshot())):
        return ""
    desk.world = World(better.trial.after.definition, better.trial.after.log)
    return better.trial.proposal.heuristic
