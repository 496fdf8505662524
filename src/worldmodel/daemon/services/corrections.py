"""Corrections as a service: what the user says should hold is stored, and what they take back is removed."""

from collections import defaultdict
from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING

import anyio

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon, load
from worldmodel.daemon.services.constraints import new_constraint
from worldmodel.daemon.services.facts import Facts
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.services.teams import Teams
from worldmodel.errors import UserError
from worldmodel.guard.constraints import Constraint, Origin, Rule
from worldmodel.learning.echo import without_our_blocks
from worldmodel.memory.facts import USER, Draft
from worldmodel.redaction import redact
from worldmodel.text import one_line

if TYPE_CHECKING:
    from worldmodel.learning.corrections import Heard, Retraction

# A longer prompt is read in a thread. For a shorter one, getting there would cost more than the reading.
SHORT = 2000
# More than this in one message is a pasted list.
MOST_A_PROMPT = 12
QUOTE_LIMIT = 120


def _quoted(text: str) -> str:
    return f'"{one_line(text, QUOTE_LIMIT)}"'


class Learned:
    """The constraints that one session's user has added, oldest first."""

    def __init__(self) -> None:
        self.ids: list[str] = []


class Corrections:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._guard = daemon, daemon.service(Guard)
        self._language: ModuleType | None = None
        self.unannounced: defaultdict[str, list[str]] = defaultdict(list)
        """By project, the lines about corrections that were applied late."""

    async def language(self) -> ModuleType:
        """`learning.corrections`, which brings the compiler with it."""
        self._language = self._language or await load("worldmodel.learning.corrections")
        return self._language

    async def read(self, prompt: str) -> "Heard":
        language = await self.language()

        def read() -> "Heard":
            heard: Heard = language.hear(said := without_our_blocks(prompt))
            return language.hear(safe) if heard and (safe := redact(said)) != said else heard

        return read() if len(prompt) <= SHORT else await anyio.to_thread.run_sync(read)

    async def apply(self, context: Context, heard: "Heard") -> list[str]:
        """All of it is in force on return. Gives a line for the user about each change."""
        lines = []
        for retraction in heard.retractions:
            lines += await self._retract(context, retraction)
        if heard.rules:
            lines += await self._adopt(context, heard.rules[:MOST_A_PROMPT])
        for preference in heard.preferences[:MOST_A_PROMPT]:
            draft = Draft(text=preference, source=USER, session=context.session_id, tags=("preferences",))
            fact, before, _ = await self._daemon.service(Facts).record(context.project.id, draft)
            if not (before and before.settled):
                said = _quoted(fact.text.rstrip("."))
                lines.append(f"worldmodel will remember {said}. To undo: `world-model forget {fact.id}`.")
        return lines

    async def hear_late(self, context: Context, prompt: str) -> None:
        """For a prompt from the spool. The user is told at their next one."""
        lines = await self.apply(context, await self.read(prompt))
        self.unannounced[context.project.id] += lines

    async def _adopt(self, context: Context, rules: Sequence[Rule]) -> list[str]:
        """Saying again what is stored changes nothing. Words soften only what words gave."""
        project, stored = context.project.id, self._guard.stored
        muted = stored.muted(project)
        in_force = [each for layer in ("", project) for each in stored.of(layer).values() if each.id not in muted]
        new, lines = {}, []
        for rule in rules:
            if not any(_covers(old, rule) for old in in_force):
                try:
                    constraint = new_constraint(rule, Origin("correction"))
                except UserError as error:
                    lines.append(f"worldmodel did not learn a rule. {error}")
                else:
                    new[constraint.id] = constraint
        if new:
            await stored.put(project, list(new.values()), context.now, "user")
            await stored.snapshot(project)
        for constraint in new.values():
            if constraint.id in muted:
                await stored.withdraw(project, constraint.id, context.now)
            context.session.state(Learned).ids.append(constraint.id)
            context.record("correction", constraint.rule.text, "learned", {"constraint": constraint.id})
            lines.append(_announcement(constraint))
            if project in self._daemon.service(Teams).replicas:
                lines[-1] += f" To give it to your team: `worldmodel team share {constraint.id}`."
        return lines

    async def _retract(self, context: Context, retraction: "Retraction") -> list[str]:
        """Words take back only what words gave. "Forget that" reaches no further back than this session."""
        project, stored = context.project.id, self._guard.stored
        learned = [each for each in stored.of(project).values() if each.origin.source == "correction"]
        if not retraction.patterns:
            recent = context.session.state(Learned).ids
            learned = [each for each in learned if each.id in recent] or learned[-1:] * ("rule" in retraction.text)
        gone = (await self.language()).taken_back(retraction, [each.rule for each in learned])
        return [await self.unlearn(context, each) for each in learned if each.rule in gone]

    async def unlearn(self, context: Context, constraint: Constraint) -> str:
        await self._guard.stored.remove(context.project.id, constraint.id, context.now, "user")
        context.record("correction", constraint.rule.text, "taken back", {"constraint": constraint.id})
        return f"worldmodel no longer enforces {_quoted(constraint.rule.text)}."


def _firmness(rule: Rule) -> tuple[int, bool]:
    return ("advisory", "strong", "inviolable").index(rule.severity), not rule.asks


def _covers(old: Constraint, new: Rule) -> bool:
    if old.origin.source == "team":  # Its author may withdraw it.
        return False
    if old.origin.source == "correction" and old.rule.patterns == new.patterns:
        return _firmness(old.rule) == _firmness(new)
    return set(old.rule.patterns) >= set(new.patterns) and _firmness(old.rule) >= _firmness(new)


def _announcement(constraint: Constraint) -> str:
    rule = constraint.rule
    verb = "warn about" if rule.severity == "advisory" else "ask before" if rule.asks else "stop"
    what = one_line(" or ".join(pattern.describe() for pattern in rule.patterns), QUOTE_LIMIT)
    return f"worldmodel learned to {verb} {what} in this project. To undo: `world-model undo {constraint.id}`."
