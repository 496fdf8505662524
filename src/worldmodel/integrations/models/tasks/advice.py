"""The task of compiling the lines that our compiler left as advice."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import anyio
from msgspec.structs import replace

from worldmodel.daemon.context import Context
from worldmodel.daemon.features.constraints import all_pages
from worldmodel.daemon.features.proposals import propose_constraint
from worldmodel.daemon.services.proposals import Proposals
from worldmodel.errors import UserError
from worldmodel.guard.rulebook import Page
from worldmodel.guard.sources import compiled
from worldmodel.integrations.models.tasks.base import Answer, Few, Task, block, quotes, shown
from worldmodel.ipc.messages import models as m
from worldmodel.ipc.messages.learning import ProposeConstraint
from worldmodel.learning.long_tail import DECLARATIONS
from worldmodel.redaction import without_private

MAX_LINES = 100


class Constraints(Answer, frozen=True):
    proposals: Annotated[tuple[ProposeConstraint, ...], Few]


def _public_advice(pages: list[Page]) -> list[str]:
    """A `<private>` passage may span many lines, so each file is read again without them."""
    found = []
    for source in (page.source for page in pages):
        with suppress(OSError):
            text = without_private(Path(source.path).read_text("utf-8-sig", "replace"))
            public = {line.text for line in compiled(text, source.declared_only).lines}
            found += [line.text for line in source.reading.lines if line.status == "advice" and line.text in public]
    return list(dict.fromkeys(found))


async def _advice_lines(context: Context) -> list[str]:
    filed = await context.daemon.service(Proposals).find(context.project.id)
    tried = {each.constraint.rule.text for each in filed if each.reviewed or each.status != "rejected"}
    lines = await anyio.to_thread.run_sync(_public_advice, await all_pages(context))
    return [line for line in lines if line not in tried]


async def _advice(context: Context, subject: m.Subject) -> str:
    if not (lines := await _advice_lines(context)):
        raise UserError("No line of the instruction files is left to translate.")
    return block("lines", await anyio.to_thread.run_sync(lambda: [shown(line) for line in lines[:MAX_LINES]]))


async def _propose(context: Context, subject: m.Subject, answer: Constraints) -> m.Findings:
    lines, found = await _advice_lines(context), m.Findings()
    for each in answer.proposals:
        try:
            if not (line := min((line for line in lines if quotes(each.rule, line)), key=len, default="")):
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


ADVICE = Task(
    "These lines are from a project's instructions to coding agents. Propose a constraint for each one that a program"
    " could check on a single tool call. Skip those that take judgement or only describe: a false stop costs more than"
    f" a miss. A proposal is like this:\n\n{DECLARATIONS}",
    Constraints,
    _advice,
    _propose,
)
