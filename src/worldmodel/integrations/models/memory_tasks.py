"""Tasks about rules and facts. Where an answer rests on a text, it must quote that text, and the quote is checked."""

import re
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import anyio
from msgspec import Meta, json
from msgspec.structs import replace

from worldmodel.daemon.context import Context
from worldmodel.daemon.facts import Facts
from worldmodel.daemon.features.constraints import all_pages
from worldmodel.daemon.features.facts import list_facts
from worldmodel.daemon.features.proposals import propose_constraint
from worldmodel.daemon.features.review import find_contradictions
from worldmodel.daemon.proposals import Proposals
from worldmodel.errors import UserError
from worldmodel.integrations.models.drafts import Drafts
from worldmodel.integrations.models.task import Answer, Line, Task, block, quotes, shown
from worldmodel.ipc.messages import models as m
from worldmodel.ipc.messages.learning import Association, Did, ProposeConstraint, Said, TestRun
from worldmodel.ipc.messages.memory import MAX_LIMIT, FactView, FindContradictions, ListFacts, Selection
from worldmodel.learning.capture import KINDS, clean
from worldmodel.learning.long_tail import DECLARATIONS
from worldmodel.memory import packet
from worldmodel.memory.facts import Draft, Evidence, Source
from worldmodel.store import history
from worldmodel.workers.events import EventLog
from worldmodel.workers.learning.derived import associate

if TYPE_CHECKING:
    from worldmodel.workers.memory.writes import Outcome, Writer

# How much one request takes on. The next request goes on to the rest, but of a session only the end is read.
LINES, PAIRS, UNTAGGED, EVENTS, SESSION_CHARACTERS = 300, 20, 100, 200, 30_000
Few = Meta(max_length=50)
_BRANCH = re.compile(r"\w[\w-]{1,29}")
_ID = re.compile(r"\b[a-z0-9][a-z0-9-]{7,63}\b")


def _listed(fact: FactView, limit: int = 1000) -> str:
    return f"{fact.id} ({fact.observed_at[:10]}, from {shown(fact.source, 40)}): {shown(fact.text, limit)}"


class Constraints(Answer, frozen=True):
    proposals: Annotated[tuple[ProposeConstraint, ...], Few]


async def _advice_lines(context: Context) -> list[str]:
    filed = await context.daemon.service(Proposals).find(context.project.id)
    tried = {each.constraint.rule.text for each in filed if each.reviewed or each.status != "rejected"}
    lines = (line for page in await all_pages(context) for line in page.source.reading.lines)
    return list(dict.fromkeys(line.text for line in lines if line.status == "advice" and line.text not in tried))


async def _advice(context: Context, subject: m.Subject) -> str:
    if not (lines := await _advice_lines(context)):
        raise UserError("No line of the instruction files is left to translate.")
    return block("lines", await anyio.to_thread.run_sync(lambda: [shown(line) for line in lines[:LINES]]))


async def _propose(context: Context, subject: m.Subject, answer: Constraints) -> m.Findings:
    lines, found = await _advice_lines(context), m.Findings()
    for each in answer.proposals:
        try:
            if not (line := next((line for line in lines if quotes(each.rule, line)), "")):
                raise UserError("That is not one of the lines.")
            if not (each.examples and each.counter_examples):
                raise UserError("It needs an example and a counter-example.")
            (proposal,) = (await propose_constraint(context, replace(each, rule=line))).proposals
            if proposal.status == "rejected":
                raise UserError(proposal.reason)
            found.proposals.append(proposal)
        except UserError as error:
            found.objections.append(f"{each.rule}: {error}")
    return found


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


class Opinion(Answer, frozen=True):
    first: Line
    second: Line
    reason: Line
    verdict: Literal["both_hold", "first_holds", "second_holds", "unsure"]


class Opinions(Answer, frozen=True):
    judgements: Annotated[tuple[Opinion, ...], Few]


async def _pairs(context: Context) -> list[tuple[FactView, FactView]]:
    found = await find_contradictions(context, FindContradictions(limit=MAX_LIMIT))
    return [(each.fact_a, each.fact_b) for each in found.contradictions]


async def _drafted(context: Context, kind: type[m.Judgement | m.Branch]) -> list[set[str]]:
    drafts = await context.daemon.service(Drafts).waiting(context)
    return [set(draft.change.facts) for draft in drafts if isinstance(draft.change, kind)]


async def _suspects(context: Context, subject: m.Subject) -> str:
    judged = await _drafted(context, m.Judgement)
    if not (pairs := [(a, b) for a, b in await _pairs(context) if {a.id, b.id} not in judged]):
        raise UserError("No contradiction is waiting to be judged.")
    return block("pairs", (f"first {_listed(a)}\nsecond {_listed(b)}\n" for a, b in pairs[:PAIRS]))


async def _judge(context: Context, subject: m.Subject, answer: Opinions) -> m.Findings:
    suspected, found = [{a.id, b.id} for a, b in await _pairs(context)], m.Findings()
    for each in answer.judgements:
        if {each.first, each.second} not in suspected:
            found.objections.append(f"{each.first} and {each.second} are not one of the pairs.")
        elif each.verdict != "unsure":
            reason = clean(each.reason, 300, contacts=context.daemon.service(Facts).redacts_contacts)
            judgement = m.Judgement((each.first, each.second), each.verdict, reason)
            found.drafts.append(await context.daemon.service(Drafts).file(context, judgement))
    return found


class Group(Answer, frozen=True):
    name: Line
    facts: tuple[Line, ...]


class Groups(Answer, frozen=True):
    branches: Annotated[tuple[Group, ...], Few]


async def _untagged(context: Context) -> list[FactView]:
    taken, found = set().union(*await _drafted(context, m.Branch)), list[FactView]()
    for offset in range(0, 10 * MAX_LIMIT, MAX_LIMIT):
        selection = Selection(kinds=packet.KINDS, layers=("project",), limit=MAX_LIMIT, offset=offset)
        page = (await list_facts(context, ListFacts(selection))).facts
        found += [fact for fact in page if not fact.tags and fact.id not in taken]
        if not page or len(found) >= UNTAGGED:
            break
    return found[:UNTAGGED]


async def _loose(context: Context, subject: m.Subject) -> str:
    if len(facts := await _untagged(context)) < 2:
        raise UserError("There are not two facts without a tag to group.")
    return block("facts", (f"{fact.id}: {packet.quoted(fact.text, 300)}" for fact in facts))


async def _name(context: Context, subject: m.Subject, answer: Groups) -> m.Findings:
    free, found = {fact.id for fact in await _untagged(context)}, m.Findings()
    for each in answer.branches:
        name, members = "-".join(clean(each.name, 100).lower().split()), set(each.facts)
        if not _BRANCH.fullmatch(name):
            found.objections.append(f"{name}: a name is 2 to 30 letters, digits and dashes.")
        elif len(members) < 2 or not members <= free:
            found.objections.append(f"{name}: a branch needs two or more of the listed facts, which are in no other.")
        else:
            free -= members
            found.drafts.append(await context.daemon.service(Drafts).file(context, m.Branch(name, (*sorted(members),))))
    return found


class Claim(Answer, frozen=True):
    claim: Line
    fact: Line
    quote: Line
    verdict: Literal["supported", "contradicted", "unknown"]


class Claims(Answer, frozen=True):
    claims: Annotated[tuple[Claim, ...], Meta(min_length=1, max_length=50)]


async def _cited(context: Context, subject: m.Subject) -> list[FactView]:
    """Those that still hold."""
    facts, project = context.daemon.service(Facts), context.project.id
    cited = await facts.get(project, _ID.findall(subject.text))
    cited |= {fact.id: fact for fact in [await facts.find(project, id_) for id_ in subject.facts]}
    if not (holding := list(filter((await facts.standing()).holds, cited.values()))):
        raise UserError("The answer cites no fact that still holds, so nothing supports it.")
    return await facts.views(project, holding[:50])


async def _answer_and_facts(context: Context, subject: m.Subject) -> str:
    facts = block("facts", (_listed(fact, 2000) for fact in await _cited(context, subject)))
    return f"{facts}\n{block('answer', [shown(subject.text, 20_000)])}"


async def _check(context: Context, subject: m.Subject, answer: Claims) -> m.Findings:
    cited, found = {fact.id: fact for fact in await _cited(context, subject)}, m.Findings()
    for each in answer.claims:
        fact = cited.get(each.fact)
        if not quotes(each.claim, subject.text):
            found.objections.append(f"{each.claim}: the answer does not say that, word for word.")
        elif each.verdict != "unknown" and fact and quotes(each.quote, fact.text):
            confidence = min(m.CONFIDENCE_CAP, fact.confidence)
            found.claims.append(m.CheckedClaim(each.claim, each.verdict, fact.id, confidence))
        else:
            found.claims.append(m.CheckedClaim(each.claim, "unknown"))
    return found


ADVICE = Task(
    "These lines are from a project's instructions to coding agents. Propose a constraint for each one that a program"
    " could check on a single tool call. Skip those that take judgement or only describe: a false stop costs more than"
    f" a miss. A proposal is like this:\n\n{DECLARATIONS}",
    Constraints,
    _advice,
    _propose,
)
SESSION = Task(
    "Draw from this coding session the few facts, decisions and lessons that would help in a later one. Each `text`"
    " stands alone, and its `quote` is copied exactly from one line of the session. `links` join them by their places"
    " in your list, from 0, and read as: source relation target.",
    Drawing,
    _session,
    _draw,
)
CONTRADICTIONS = Task(
    "Each pair of facts was flagged as a contradiction. Give each pair's ids, and say whether both hold, as when they"
    " are about different things, or only one does. Say `unsure` unless their words and dates settle it.",
    Opinions,
    _suspects,
    _judge,
)
BRANCHES = Task(
    "Group these facts by subject, by their ids, and give each group a name of one or two words. A fact is in at most"
    " one group. Leave out those that fit none.",
    Groups,
    _loose,
    _name,
)
CHECK = Task(
    "List every claim that the answer makes, copied exactly from it. For each, give the id of the fact that supports"
    " or contradicts it, with a `quote` copied exactly from that fact. If no fact does, the verdict is `unknown`,"
    " whatever you know yourself.",
    Claims,
    _answer_and_facts,
    _check,
)
