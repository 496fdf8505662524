"""The spool: events from while the daemon was down. A file goes once stored, and storing it twice adds nothing."""

from collections.abc import AsyncIterator
from functools import partial

import msgspec
import structlog
from msgspec import Raw, Struct

from worldmodel.daemon.context import Context, Peer
from worldmodel.daemon.core import Daemon
from worldmodel.store import history
from worldmodel.workers.events import EventLog

FOLDER = "spool"
LIMIT = 10_000

log = structlog.get_logger()


class Spooled(Struct, frozen=True):
    root: str
    runtime: str
    session: str
    rows: Raw
    prompt: str = ""


async def drain(daemon: Daemon) -> AsyncIterator[tuple[Context, str]]:
    """Store each file in order. For those that were news, yield whose it was and the prompt in it, if any."""
    for path in sorted((daemon.folder / FOLDER).glob("[0-9]*.json")):
        await daemon.service(EventLog).flush()  # A slow daemon may have seen the event after all.
        try:
            spooled = msgspec.json.decode(path.read_bytes(), type=Spooled)
        except (OSError, ValueError) as error:
            log.warning("unreadable spool file", file=path.name, error=str(error))
        else:
            context = Context(daemon, Peer(spooled.runtime), spooled.root, spooled.session, by_agent=False)
            add = partial(history.add_once, project=context.project.id, rows=bytes(spooled.rows).decode())
            added = 0 if context.project.ignored else await daemon.store.write(add)
            if added:
                yield context, spooled.prompt
        path.unlink(missing_ok=True)
