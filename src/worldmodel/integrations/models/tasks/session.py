"""The task of drawing facts from a session. Each must quote the session, and the quote is checked."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import json
from msgspec.structs import replace

from worldmodel.daemon.context import Context
from worldmodel.daemon.services.facts import Facts
from worldmodel.errors import UserError
from worldmodel.integrations.models.tasks.base import Answer, Few, Line, Task, block, quotes
from worldmodel.ipc.messages import models as m
from worldmodel.ipc.messages.learning import Association, Did, Said, TestRun
from worldmodel.learning.capture import KINDS, clean
from worldmodel.memory import packet
from worldmodel.memory.facts import Draft, Evidence, Source
from worldmodel.store import history
from worldmodel.workers.events import EventLog
from worldmodel.workers.learning.derived import associate

if TYPE_CHECKING:
    from worldmodel.workers.memory.writes import Outcome, Writer

# Only the end of a longer session is read.
EVENTS, SESSION_CHARACTERS = 200, 30_000


class Drawn(Answer, frozen=True):
    text: Line
    kind: Literal["fact", "decision", "lesson"]
    quote: Line


class Cause(Answer, frozen=True):
    source: int
    relation: Literal["caused_by", "led_to", "resolves", "enables", "blocked_by"]
    target: int


class Drawing(Answer, frozen=True):
    facts: Annotated[tuple[Drawn, ...], Few]
    links: Annotated[tuple[Cause, ...], Few] = ()


def _told(kind: str, outcome: str, body: str) -> str:
    match json.decode(body, type=KINDS[kind]):
        case Said(text=text, echo=False):
            return f"{'user' if kind == 'prompt' else 'agent'}: {text}"
        case Did(command=command, changed=changed, error=error):
            return f"{command or 'edit ' + ', '.join(changed)} ({outcome}) {error}"
        case TestRun(command=command, results=results):
            return f"{command} ({outcome}) {'; '.join(f'{r.name} {r.error}' for r in results[:5] if not r.passed)}"
    return ""


async def _events(context: Context, subject: m.Subject) -> tuple[str, dict[int, str]]:
    """The session, and the end of it as lines by event."""
    store, project = context.daemon.store, context.project.id
    await context.daemon.service(EventLog).flush()
    session = subject.session or await store.read(lambda db: history.last_session(db, project))
    steps = await store.read(lambda db: history.steps_up_to(db, project, session, 2**62, EVENTS))
    lines, room = {}, SESSION_CHARACTERS
    for seq, _, kind, outcome, body, _ in reversed(steps):
        if (line := _told(kind, outcome, body)) and (room := room - len(line)) > 0:
            lines[seq] = line
    if not lines:
        raise UserError("Nothing has been captured of that session in this project.")
    return session, dict(reversed(lines.items()))


async def _session(context: Context, subject: m.Subject) -> str:
    return block("session", (packet.quoted(line, 2100) for line in (await _events(context, subject))[1].values()))


class _Everything:
    def __contains__(self, _: object) -> bool:
        return True


async def _record(draft: Draft, writer: "Writer") -> "Outcome":
    """A model that reads a session is no second witness to what was said in it."""
    return await writer.record(draft, was_told=_Everything())


async def _draw(context: Context, subject: m.Subject, answer: Drawing) -> m.Findings:
    (session, events), found, ids = await _events(context, subject), m.Findings(), {}
    source, project = Source("worker", context.author, session=session), context.project.id
    for place, each in enumerate(answer.facts):
        seq = next((seq for seq, line in events.items() if quotes(each.quote, line)), None)
        if seq is None or not clean(each.text, 1000):
            found.objections.append(f"{each.text}: it needs a text, and a quote that is in the session.")
            continue
        evidence = (Evidence("event", str(seq)),)
        draft = Draft(text=each.text, source=source, kind=each.kind, candidate=True, session=session, evidence=evidence)
        draft = replace(draft, confidence=m.CONFIDENCE_CAP)
        fact = (await context.daemon.service(Facts).write(project, source, partial(_record, draft))).fact
        if fact.lifecycle == "candidate" and not fact.forgotten:
            ids[place] = fact.id
            found.candidates.append(m.CandidateFact(fact.id, fact.text))
    # Only candidates are linked, so a link too has no effect until someone accepts its ends.
    links = [
        Association(ids[c.source], c.relation, ids[c.target]) for c in answer.links if {c.source, c.target} <= {*ids}
    ]
    linked = await associate(context.daemon, project, links, source)
    found.links = linked.linked
    found.objections += linked.quarantined
    return found


SESSION = Task(
    "Draw from this coding session the few facts, decisions and lessons that would help in a later one. Each `text`"
    " stands alone, and its `quote` is copied exactly from one line of the session. `links` join them by their places"
    " in your list, from 0, and read as: source relation target.",
    Drawing,
    _session,
    _draw,
)
