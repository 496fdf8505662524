"""Tasks about stored facts: judging a contradiction, naming branches, and checking an answer against them."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from worldmodel.daemon.context import Context
from worldmodel.daemon.features.facts import list_facts
from worldmodel.daemon.features.review import find_contradictions
from worldmodel.daemon.services.facts import Facts
from worldmodel.errors import UserError
from worldmodel.integrations.models.drafts import Drafts
from worldmodel.integrations.models.tasks.base import Answer, Few, Line, Task, block, quotes, shown
from worldmodel.ipc.messages import models as m
from worldmodel.ipc.messages.memory import MAX_LIMIT, FactView, FindContradictions, ListFacts, Selection
from worldmodel.learning.capture import clean
from worldmodel.memory import packet

# How much one request takes on. The next goes on to the rest.
PAIRS, UNTAGGED = 20, 100
_BRANCH = re.compile(r"\w[\w-]{1,29}")
_ID = re.compile(r"\b[a-z0-9][a-z0-9-]{7,63}\b")


def _listed(fact: FactView, limit: int = 1000) -> str:
    return f"{fact.id} ({fact.observed_at[:10]}, from {shown(fact.source, 40)}): {shown(fact.text, limit)}"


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
