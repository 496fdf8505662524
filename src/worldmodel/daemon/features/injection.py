"""Handing rules and facts to an agent: when it starts, when it has lost them, and when a prompt touches on them."""

import anyio
import msgspec

from worldmodel.daemon.context import Context
from worldmodel.daemon.services.facts import Facts, Told
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.table import operation, reaction
from worldmodel.ipc.messages.memory import (
    MAX_LIMIT,
    Compaction,
    Compactions,
    ExportClaudeMd,
    FactView,
    GetCompactionAudit,
    GetInjectionContext,
    Markdown,
    Packet,
    RecordCompactionAudit,
    Selection,
)
from worldmodel.ipc.request import Done
from worldmodel.memory.dates import write_time
from worldmodel.memory.packet import KINDS, as_claude_md, by_importance, pack, rule_lines
from worldmodel.memory.search import MAX_QUERY, Search
from worldmodel.memory.small_talk import is_small_talk
from worldmodel.memory.standing import MemorySettings
from worldmodel.redaction import redact
from worldmodel.runtimes.hooks import Compacting, PromptSubmitted, Reply, SessionStarted, SubagentStarted
from worldmodel.store import events, fact_counts
from worldmodel.store.actor import StoreError
from worldmodel.workers.events import EventLog

SESSION_FACTS = 40
PROMPT_FACTS = 5
PROMPT_SECONDS = 1.5
"""A prompt goes on without memory rather than wait longer for a large index to be built."""
AUDITS_SEARCHED = 1000


async def _most_important(context: Context, limit: int) -> tuple[list[FactView], int]:
    """Chosen among the newest settled and the newest other facts. Also returns how many there are in all."""
    facts, project = context.daemon.service(Facts), context.project.id
    standing, newest = await facts.standing(), []
    for settled in (True, False):
        newest += await facts.select(project, Selection(kinds=KINDS, settled=settled, limit=2 * limit))
    here = [fact for fact in newest if standing.holds(fact) and fact.worktree in ("", context.checkout.root)]
    total = len(here)
    if len(newest) >= 2 * limit:
        total += await context.daemon.store.read(lambda db: fact_counts.current(db, project, KINDS)) - len(newest)
    return await facts.views(project, by_importance(here)[:limit]), total


async def _opening(context: Context, max_rules: int = MAX_LIMIT, max_facts: int = SESSION_FACTS) -> Packet:
    rules = await context.daemon.service(Guard).in_force(context, [context.cwd])
    try:
        facts, total = await _most_important(context, min(max_facts, SESSION_FACTS))
    except StoreError:  # The rules in files hold without it, and the start of the session has reported it.
        facts, total = [], 0
    budget = context.daemon.config.get(MemorySettings).session_budget
    return pack(rule_lines(rules, max_rules), facts, budget, all_rules=len(rules), all_facts=total)


def _search(context: Context, prompt: str) -> Search:
    text = prompt if len(prompt) <= MAX_QUERY else f"{prompt[: MAX_QUERY // 2]} {prompt[-MAX_QUERY // 2 :]}"
    return Search(project=context.project.id, text=text, kinds=KINDS, worktree=context.checkout.root, unasked=True)


async def _bearing_on(context: Context, prompt: str, said: set[str], limit: int = PROMPT_FACTS) -> Packet:
    budget, new = context.daemon.config.get(MemorySettings).prompt_budget, []
    if budget and not is_small_talk(prompt):
        found = await context.daemon.service(Facts).search(_search(context, prompt))
        new = [fact for fact in found.facts if fact.id not in said]
    return pack([], new[:limit], budget, all_rules=0, all_facts=len(new))


def _deliver(context: Context, packet: Packet, occasion: str, *, to_subagent: bool = False) -> Reply | None:
    told = context.session.state(Told)
    told.ever.update(packet.facts)
    if not to_subagent:
        told.in_context.update(packet.facts)
    audit = RecordCompactionAudit(
        facts_injected=len(packet.facts),
        constraints_injected=packet.constraints,
        left_out=packet.facts_left_out + packet.constraints_left_out,
        characters=len(packet.context),
    )
    if occasion == "compact":
        context.record("compaction", "", body=audit)
    if not packet.context:
        return None
    context.record("injection", "", occasion, audit)
    return Reply(context=packet.context)


@reaction()
async def open_session(context: Context, hook: SessionStarted) -> Reply | None:
    told = context.session.state(Told)
    told.in_context, told.compacted = set(), False
    packet = await _opening(context)
    if packet.facts:  # Have the index ready by the first prompt.
        facts, search = context.daemon.service(Facts), _search(context, "")
        context.afterwards.append(lambda: context.daemon.supervisor.spawn("index facts", lambda: facts.search(search)))
    return _deliver(context, packet, hook.source)


@reaction()
async def brief_subagent(context: Context, hook: SubagentStarted) -> Reply | None:
    return _deliver(context, await _opening(context), "subagent", to_subagent=True)


@reaction()
async def note_compaction(context: Context, hook: Compacting) -> None:
    """Not every runtime starts the session anew afterwards. In the others, the next prompt makes up for it."""
    if not hook.subagent:
        context.session.state(Told).compacted = True


@reaction()
async def recall_for_prompt(context: Context, hook: PromptSubmitted) -> Reply | None:
    told, reply = context.session.state(Told), Reply()
    if told.compacted:
        reply = await open_session(context, SessionStarted(name=hook.name, source="compact")) or reply
    with anyio.move_on_after(PROMPT_SECONDS):
        packet = await _bearing_on(context, hook.prompt, told.in_context)
        if recalled := _deliver(context, packet, "prompt"):
            return reply.joined(recalled)
    return reply


@operation(tools="memory", read_only=True)
async def get_injection_context(context: Context, request: GetInjectionContext) -> Packet:
    if request.prompt:
        packet = await _bearing_on(context, request.prompt, set(), min(request.max_facts, PROMPT_FACTS))
    else:
        packet = await _opening(context, request.max_constraints, request.max_facts)
    context.session.state(Told).ever.update(packet.facts if context.by_agent else ())
    return packet


@operation(tools="memory", read_only=True)
async def export_claude_md(context: Context, request: ExportClaudeMd) -> Markdown:
    rules = await context.daemon.service(Guard).in_force(context)
    facts, _ = await _most_important(context, min(request.max_facts, MAX_LIMIT))
    return Markdown(as_claude_md(rule_lines(rules, request.max_constraints), facts))


@operation(tools="memory", additive=True)
async def record_compaction_audit(context: Context, request: RecordCompactionAudit) -> Done:
    context.session_id = redact(request.session_id[:200]) or context.session_id
    context.record("compaction", "", body=msgspec.structs.replace(request, session_id=""))
    return Done("Recorded.")


@operation(tools="memory", read_only=True)
async def get_compaction_audit(context: Context, request: GetCompactionAudit) -> Compactions:
    await context.daemon.service(EventLog).flush()
    project, limit = context.project.id, min(request.limit, MAX_LIMIT)
    searched = AUDITS_SEARCHED if request.session_id else limit
    found = await context.daemon.store.read(lambda db: events.latest(db, project, "compaction", limit=searched))
    compactions = []
    for event in [event for event in found if request.session_id in ("", event.session)][-limit:]:
        audit = msgspec.json.decode(event.body, type=RecordCompactionAudit)
        audit = msgspec.structs.replace(audit, session_id=event.session)
        compactions.append(Compaction(write_time(event.at), event.runtime, audit))
    return Compactions(compactions)
