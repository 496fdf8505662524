"""Constraints that agents propose, and the user's review of them."""

from collections.abc import Sequence

import anyio
from msgspec.structs import replace

from worldmodel.daemon.context import Context
from worldmodel.daemon.features.constraints import all_pages
from worldmodel.daemon.services.corrections import Corrections
from worldmodel.daemon.services.proposals import Proposals
from worldmodel.daemon.table import operation, prompt, word
from worldmodel.errors import UserError
from worldmodel.guard.actions import Call, Delete, Read, Shell, UseTool, Write
from worldmodel.guard.constraints import Rule
from worldmodel.guard.declarations import rule_from
from worldmodel.guard.matchers.command import CommandPattern
from worldmodel.guard.prose import compile_text
from worldmodel.ipc.messages.learning import (
    Example,
    ListProposals,
    ProposalList,
    ProposeConstraint,
    RecordCorrection,
    ReviewProposal,
)
from worldmodel.ipc.request import Done
from worldmodel.learning.long_tail import translation_request
from worldmodel.learning.proposals import Draft, Filed
from worldmodel.runtimes.hooks import Reply
from worldmodel.runtimes.payload import absolute
from worldmodel.text import one_line

PAIR_LIMIT = 100_000
SHOWN = 20


def _call(example: Example, cwd: str) -> Call:
    if example.command:
        return Shell(example.command, cwd)
    if example.tool:
        server, _, tool = example.tool.rpartition("/")
        return UseTool(server, tool)
    if not example.file_path:
        raise UserError("An example needs a command, a file_path or a tool.")
    path = absolute(example.file_path, cwd)
    others: dict[str, Call] = {"delete": Delete(path), "read": Read(path)}
    return others.get(example.change_type) or Write(path, example.content)


@operation(tools="default", additive=True)
async def record_correction(context: Context, request: RecordCorrection) -> ProposalList:
    if len(request.before) + len(request.after) > PAIR_LIMIT:
        raise UserError(f"Give only the part that was corrected: the limit is {PAIR_LIMIT:,} characters.")
    language, file = await context.daemon.service(Corrections).language(), request.file_path
    pair = request.before, request.after, file, one_line(request.reasoning, 200)
    rule: Rule | None = await anyio.to_thread.run_sync(language.rule_from_pair, *pair)
    if rule is None:
        raise UserError("No one rule follows from that difference. Keep it with record_fact, as a lesson.")
    is_code = not isinstance(rule.patterns[0], CommandPattern)
    if is_code and not file:
        raise UserError("That is code, so give its `file_path` too.")
    before, after = (
        _call(Example(file_path=file, content=text) if is_code else Example(text or "true"), context.cwd)
        for text in (request.before, request.after)
    )
    return ProposalList(await context.daemon.service(Proposals).submit(context, [Draft(rule, (before,), (after,))]))


def _rule(request: ProposeConstraint) -> Rule:
    text = request.rule.replace("&lt;", "<")  # as a request to translate shows it
    if request.declaration:
        return rule_from({"rule": text, **request.declaration})
    if not (rules := compile_text(text)):
        raise UserError("That names nothing that can be checked. Say what to match in `declaration`.")
    return replace(rules[0], text=text, patterns=tuple(each for rule in rules for each in rule.patterns))


@operation(tools="learning", additive=True)
async def propose_constraint(context: Context, request: ProposeConstraint) -> ProposalList:
    examples, counter_examples = (
        tuple(_call(example, context.cwd) for example in given)
        for given in (request.examples, request.counter_examples)
    )
    untested = ("It came with no example that it must stop.",) * (bool(request.declaration) and not examples)
    draft = Draft(await anyio.to_thread.run_sync(_rule, request), examples, counter_examples, untested)
    return ProposalList(await context.daemon.service(Proposals).submit(context, [draft]))


@operation(tools="learning", read_only=True)
async def list_proposals(context: Context, request: ListProposals) -> ProposalList:
    filed = await context.daemon.service(Proposals).find(context.project.id)
    settled = _settled(filed)
    shown = (each for each in filed if not each.is_refused or each.constraint.rule.text not in settled)
    return ProposalList([each.view() for each in shown])


def _settled(filed: Sequence[Filed]) -> set[str]:
    """The lines that need no other try."""
    return {each.constraint.rule.text for each in filed if not each.is_refused}


@operation()
async def review_proposal(context: Context, request: ReviewProposal) -> Done:
    filed = await context.daemon.service(Proposals).review(context, request.id.strip().lower(), accept=request.accept)
    return Done(f"{'Now enforced' if request.accept else 'Turned down'}: {one_line(filed.constraint.rule.text, 200)}")


@word("proposals")
async def proposals(context: Context, rest: str) -> str:
    """proposals [accept CODE | reject CODE]: review the rules that agents have proposed"""
    verb, _, code = rest.lower().partition(" ")
    if verb in ("accept", "reject"):
        return (await review_proposal(context, ReviewProposal(code, verb == "accept"))).message
    found = (await list_proposals(context, ListProposals())).proposals
    lines = [f"{p.id}  {one_line(p.text, 200)} (stops {p.how})" for p in found if p.status in ("waiting", "advisory")]
    return "\n".join(lines[:SHOWN]) or "No proposal is waiting for you."


@prompt
async def translate_advice(context: Context) -> str:
    """Turn the lines of the instruction files that worldmodel could not enforce into proposed constraints."""
    return await _translation_request(context, 1)


async def _translation_request(context: Context, part: int) -> str:
    tried = _settled(await context.daemon.service(Proposals).find(context.project.id))
    lines = [(page.name, line) for page in await all_pages(context) for line in page.source.reading.lines]
    return translation_request([(name, line) for name, line in lines if line.status == "advice"], tried, part)


@word("translate")
async def translate(context: Context, rest: str) -> Reply:
    """translate [PART]: have the agent propose constraints for the lines that are only advice"""
    return Reply(context=await _translation_request(context, int(rest[:4]) if rest.isdecimal() else 1))
