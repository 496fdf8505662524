"""The spool: events from while the daemon was down, and corrections from while the store refused them.

A file goes once it is stored, and storing it twice adds nothing.
"""

import errno
import os
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path

import anyio
import msgspec
import structlog
from msgspec import Raw, Struct
from msgspec.structs import replace

from worldmodel.daemon.context import Context, Peer
from worldmodel.daemon.core import Daemon
from worldmodel.files import replace_file
from worldmodel.ids import new_id
from worldmodel.store import history
from worldmodel.workers.events import EventLog

FOLDER = "spool"
LIMIT = 10_000
_NO_ROWS = Raw(b"[]")

log = structlog.get_logger()


class Spooled(Struct, frozen=True):
    root: str
    runtime: str
    session: str
    rows: Raw = _NO_ROWS
    prompt: str = ""
    """With no rows, it is all that is left to do: its corrections are still to be stored."""


def keep(folder: Path, at: float, spooled: Spooled) -> None:
    (folder / FOLDER).mkdir(mode=0o700, exist_ok=True)
    if len(os.listdir(folder / FOLDER)) >= LIMIT:
        raise OSError(errno.ENOSPC, f"{folder / FOLDER} is full")
    replace_file(folder / FOLDER / f"{at:.6f}-{new_id()}.json", msgspec.json.encode(spooled))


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
            if not context.project.ignored and (spooled.rows == _NO_ROWS or await daemon.store.write(add) > 0):
                if spooled.prompt:  # Should the caller fail, the prompt must not pass for one that was seen.
                    rest = msgspec.json.encode(replace(spooled, rows=_NO_ROWS))
                    await anyio.to_thread.run_sync(replace_file, path, rest)
                yield context, spooled.prompt
        path.unlink(missing_ok=True)
