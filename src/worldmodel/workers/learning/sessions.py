"""Learning from a stretch of one session's events, inside one transaction, so that each is learned from once."""

from collections.abc import Sequence
from typing import Any

import msgspec
from anyio.lowlevel import checkpoint
from msgspec.structs import replace

from worldmodel.daemon.services.lessons import HANDOFFS, LESSONS
from worldmodel.ids import derived_id
from worldmodel.ipc.messages.learning import Did, Reflection
from worldmodel.learning import episodes
from worldmodel.learning.capture import KINDS
from worldmodel.learning.episodes import Recovery, Step, Turn
from worldmodel.learning.folding import WORKER
from worldmodel.learning.lessons import Lesson, lesson_in
from worldmodel.memory import changes
from worldmodel.memory.dates import DAY
from worldmodel.memory.drafts import MAX_LABEL
from worldmodel.memory.facts import Assertion, Draft, Evidence, Fact, Link
from worldmodel.memory.standing import sources
from worldmodel.store import facts, history
from worldmodel.workers.memory.writes import Writer

# Events at a time, which bounds how long the event loop is held; and how many earlier ones are seen with them.
STRETCH = 150
HINDSIGHT = 150
OPENING = 10
SESSIONS_TO_ACCEPT = 2
HANDOFF_DAYS = 7

_DECODERS = {kind: msgspec.json.Decoder(body).decode for kind, body in KINDS.items()}


def _steps(rows: Sequence[Any]) -> list[Step]:
    return [Step(seq, at, kind, outcome, _DECODERS[kind](body)) for seq, at, kind, outcome, body, _ in rows]  # type: ignore[arg-type]


def _cited(*steps: Step) -> tuple[Evidence, ...]:
    return tuple(Evidence("event", str(step.seq)) for step in steps)


async def learn(writer: Writer, session: str, after: int, counts: Reflection) -> None:
    db, project = writer.db, writer.project
    rows = await history.steps_after(db, project, session, after, STRETCH)
    await history.mark_learned(db, project, session, rows[-1][0] if len(rows) == STRETCH else None)
    if not rows:
        return
    new = _steps(rows)
    earlier = _steps(await history.steps_up_to(db, project, session, after, HINDSIGHT)) if after else []
    steps = sorted(earlier + new, key=lambda step: (step.at, step.seq))
    source = replace(WORKER, runtime=rows[-1][-1], session=session)
    study = _Study(writer._replace(by=source), counts)
    await checkpoint()
    await study.lessons(steps, after)
    await checkpoint()
    for fix in episodes.bug_fixes(steps):
        if fix.green.seq > after:
            await study.bug_fix(fix)
    for turn in episodes.turns(steps):
        if turn.last.seq > after:
            await study.turn(turn)
    if len(rows) < STRETCH:
        opening = _steps(await history.steps_after(db, project, session, 0, OPENING)) if after else []
        await study.handoff([step for step in opening if step.seq < steps[0].seq] + steps)


class _Study:
    def __init__(self, writer: Writer, counts: Reflection) -> None:
        self._writer, self._counts = writer, counts
        self._source = writer.by

    def _draft(self, text: str, step: Step, **more: Any) -> Draft:
        source = self._source
        return Draft(
            text=text, source=source, observed_at=step.at, session=source.session, worktree=step.body.root, **more
        )

    def _id(self, turn: Turn) -> str:
        """The same words are one turn, in whichever sessions they are said."""
        return derived_id(self._writer.project, turn.text)

    async def turn(self, turn: Turn) -> None:
        """Its text was redacted when it was captured."""
        writer, id_ = self._writer, self._id(turn)
        if await facts.by_id(writer.db, writer.project, [id_]):
            return
        transcript = [Evidence("transcript", writer.label(turn.transcript[-MAX_LABEL:]))] if turn.transcript else []
        fact = Fact(
            id=id_,
            text=turn.text,
            kind="turn",
            created_at=writer.now,
            observed_at=turn.first.at,
            # It begins to fade when it arrives, or imported history would be retired at once.
            assertions=(Assertion(writer.now, self._source),),
            session=writer.label(self._source.session[:MAX_LABEL]),
            evidence_type="session",
            evidence=tuple(sorted({*_cited(turn.first, turn.last), *transcript})),
        )
        await writer.put(fact, "added")
        self._counts.turns += 1

    async def bug_fix(self, fix: episodes.BugFix) -> None:
        evidence = (*(Evidence("test", name) for name in fix.tests), *_cited(fix.green))
        draft = self._draft(fix.text, fix.green, kind="bug_fix", files=fix.files, evidence=evidence)
        self._counts.bug_fixes += (await self._writer.record(draft)).before is None

    async def lessons(self, steps: Sequence[Step], learned: int) -> None:
        calls = [(step, step.body) for step in steps if step.seq > learned and isinstance(step.body, Did)]
        if not any(did.command for _, did in calls):
            return
        recoveries = [each for each in episodes.recoveries(steps) if each.worked.seq > learned]
        stored = await facts.select(self._writer.db, self._writer.project, LESSONS)
        known = {lesson.identity: (lesson, each.fact) for each in stored if (lesson := lesson_in(each.fact.text))}
        for lesson, fact in known.values():
            await checkpoint()
            await self._test(lesson, fact, calls)
        for recovery in recoveries:
            await self._lesson(recovery, known.get(recovery.lesson.identity, (recovery.lesson,))[0])

    async def _test(self, lesson: Lesson, fact: Fact, calls: Sequence[tuple[Step, Did]]) -> None:
        latest = max(fact.assertions)
        against = [step for step, did in calls if step.at > latest.at and lesson.is_belied_by(did, step.outcome)]
        if against and fact.lifecycle != "rejected" and latest.affirms:
            await self._writer.change(fact.id, lambda f: changes.disputed(f, self._source, against[0].at), "disputed")
            self._counts.disputed_lessons += 1

    async def _lesson(self, recovery: Recovery, lesson: Lesson) -> None:
        """`lesson` is worded as it was the first time, so that this time corroborates it."""
        writer, (_, failed, worked) = self._writer, recovery
        assert isinstance(failed.body, Did) and isinstance(worked.body, Did)
        evidence = _cited(failed, worked)
        draft = self._draft(str(lesson), worked, kind="lesson", candidate=True, tags=(LESSONS.tag,), evidence=evidence)
        fact, before, _ = await writer.record(draft)
        if fact.forgotten:
            return
        self._counts.lessons += before is None
        story = f"`{failed.body.command}` failed, and then `{worked.body.command}` succeeded."
        occasion = self._draft(story, worked, kind="outcome", layer="session", evidence=evidence)
        await writer.record(occasion, [Link(fact.id, "derived_from", "")])
        if fact.lifecycle == "candidate" and fact.verification != "refuted" and sources(fact) >= SESSIONS_TO_ACCEPT:
            await writer.change(fact.id, lambda old: replace(old, lifecycle="accepted"), "accepted")

    async def handoff(self, steps: Sequence[Step]) -> None:
        """A worktree has one, from the session that was last at work in it."""
        writer, last = self._writer, steps[-1]
        if writer.now - last.at > HANDOFF_DAYS * DAY or not (handoff := episodes.handoff(steps)):
            return
        stored = await facts.select(writer.db, writer.project, HANDOFFS)
        earlier = [each.fact for each in stored if each.fact.worktree == last.body.root]
        if any(fact.text == handoff.text or fact.observed_at > last.at for fact in earlier):
            return
        quoted = [self._id(turn) for turn in episodes.turns(steps) if {turn.first, turn.last} & {*handoff.quoted}]
        turns = await facts.by_id(writer.db, writer.project, quoted)
        if any(each.fact.forgotten for each in turns.values()):
            return
        evidence = _cited(*handoff.quoted, last)
        draft = self._draft(
            handoff.text, last, kind="outcome", layer="session", tags=(HANDOFFS.tag,), evidence=evidence
        )
        links = [Link("", "derived_from", turn) for turn in turns]
        await writer.record(draft, links + [Link("", "supersedes", old.id) for old in earlier if not old.settled])
        self._counts.handoffs += 1
