"""Storing what a machine has made of facts. The facts may have changed since it read them."""

import time
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from worldmodel.daemon.core import Daemon
from worldmodel.daemon.services.facts import Facts
from worldmodel.errors import UserError
from worldmodel.ipc.messages.daemon import Event
from worldmodel.ipc.messages.learning import Associated, Association
from worldmodel.learning.capture import LINE_LIMIT, clean
from worldmodel.learning.folding import ASSOCIATIONS, WORKER, Derived
from worldmodel.memory.facts import Link, Relation, Source
from worldmodel.store import facts
from worldmodel.workers.events import EventLog

if TYPE_CHECKING:
    from worldmodel.workers.memory.writes import Writer


async def record(daemon: Daemon, project: str, made: Sequence[Derived]) -> int:
    """Returns how many were new."""
    return sum([await daemon.service(Facts).write(project, WORKER, partial(_record, each)) for each in made])


async def _record(made: Derived, writer: "Writer") -> bool:
    origins = await facts.by_id(writer.db, writer.project, made.origins)
    if sum(each.fact.current for each in origins.values()) < len(made.origins):
        return False
    outcome = await writer.record(made.draft, [Link("", "derived_from", origin) for origin in made.origins])
    return outcome.before is None


async def associate(daemon: Daemon, project: str, proposed: Sequence[Association], by: Source) -> Associated:
    """Each malformed one is set aside as an event of kind `quarantine`, and takes no other with it."""
    faults = []
    for each in proposed:
        try:
            if each.relation not in ASSOCIATIONS:
                raise UserError(f"The relation must be one of {', '.join(sorted(ASSOCIATIONS))}.")
            link = Link(each.source, cast("Relation", each.relation), each.target, reason=each.reason)
            await daemon.service(Facts).link(project, link, by)
        except UserError as error:
            faults.append(clean(f"{each.source[:40]} {each.relation[:40]} {each.target[:40]}: {error}", 2 * LINE_LIMIT))
            daemon.service(EventLog).add(
                Event(project, time.time(), "quarantine", by.runtime, by.session, faults[-1], "")
            )
    return Associated(len(proposed) - len(faults), faults)
