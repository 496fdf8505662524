"""Starting and stopping the daemon."""

import os
import shutil
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

import anyio
import msgspec
import structlog

from worldmodel import __version__
from worldmodel.daemon import garbage, logs
from worldmodel.daemon.core import DATABASE, Daemon
from worldmodel.daemon.fronts import (
    lean_sdk,
    tools,  # noqa: F401 - `tools` declares a section of the settings
)
from worldmodel.daemon.fronts.listener import BUILD, Listener
from worldmodel.daemon.services.constraints import Constraints
from worldmodel.daemon.supervisor import Supervisor
from worldmodel.daemon.table import SERVICES
from worldmodel.discovery import modules
from worldmodel.hooks_cli import launch, wire
from worldmodel.store.actor import Store, StoreError
from worldmodel.workers.events import EventLog
from worldmodel.workers.upkeep import Upkeep

log = structlog.get_logger()

# How long a check can be kept from the GIL by an import or a compilation in a thread. Python's default is 5 ms.
SWITCH_SECONDS = 0.0002
FLUSH_SECONDS = 1
# How often the daemon looks at its lock: as a rule, and while the disk is full or read-only.
ORPHAN_SECONDS, TROUBLED_SECONDS = 30, 1


def run(state_folder: Path, lock: int, sock: socket.socket) -> None:
    """Serve until told to stop. The caller holds the lock and has bound the socket."""
    os.umask(0o077)
    spare = Path(launch.spare_folder(str(state_folder)))
    folder = spare if _is_open_as(lock, spare / launch.LOCK) else state_folder
    if folder != spare:
        shutil.rmtree(spare, ignore_errors=True)
    os.chdir(folder)  # Never a repository: worker processes import from their working directory.
    os.environ["WORLDMODEL_HOME"] = str(state_folder)
    logs.configure(folder)
    logs.record_crashes(folder)
    lean_sdk.defer()
    modules("worldmodel.daemon.features")
    launch.note_newest(str(folder), __version__, BUILD, sys.executable)
    sys.setswitchinterval(SWITCH_SECONDS)
    garbage.keep_collections_short()
    anyio.run(_serve, folder, state_folder / DATABASE, lock, sock)


async def _serve(folder: Path, database: Path, lock: int, sock: socket.socket) -> None:
    store = Store(database)
    async with anyio.create_task_group() as outer:  # The store outlives all who write to it.
        Supervisor(outer).supervise("store", store.run)
        async with anyio.create_task_group() as tasks:
            daemon = Daemon(folder, store, Supervisor(tasks))
            listener = Listener(daemon, sock)
            tasks.start_soon(_stop_on_signal, daemon)
            tasks.start_soon(_hold, daemon, lock)
            daemon.supervisor.supervise("listener", listener.run)
            daemon.supervisor.supervise("loading", lambda: _load(daemon))
            log.info("started", version=__version__, pid=os.getpid())
            await daemon.stopping.wait()
            await listener.drain()
            with anyio.move_on_after(FLUSH_SECONDS), suppress(StoreError):
                await daemon.service(EventLog).flush()
                await store.flush()  # Nobody waits for some writes, such as that of a project's new remote.
            tasks.cancel_scope.cancel()
        outer.cancel_scope.cancel()
    log.info("stopped")


async def _load(daemon: Daemon) -> None:
    """Instruction files are enforced even with no store, and what it holds as soon as it can be read."""
    await daemon.store.settle()
    daemon.service(Upkeep)
    if not daemon.store.opened.is_set():
        with suppress(StoreError, msgspec.DecodeError):  # The rows may be in an earlier format.
            await _load_rules(daemon)
        await daemon.store.opened.wait()
    await _load_rules(daemon)
    for service in SERVICES:
        daemon.service(service)


async def _load_rules(daemon: Daemon) -> None:
    try:
        await daemon.projects.load()
        await daemon.service(Constraints).load()
    finally:
        daemon.ready.set()


async def _stop_on_signal(daemon: Daemon) -> None:
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        async for _ in signals:
            daemon.stopping.set()


async def _hold(daemon: Daemon, lock: int) -> None:
    """Stay until no new client could find this daemon, or stop it, or until its own code has been replaced."""
    state_folder = str(daemon.store.path.parent)
    is_spare, is_signed = str(daemon.folder) != state_folder, False
    while (
        _is_open_as(lock, daemon.folder / launch.LOCK)
        and not (is_spare and launch.can_write(state_folder))
        and wire.build() in (BUILD, "0")  # With its environment deleted it is still better than no daemon.
    ):
        with suppress(OSError):  # A full disk stops no checks.
            is_signed = is_signed or bool(os.pwrite(lock, f"{os.getpid()} ready\n".encode(), 0))
        await anyio.sleep(TROUBLED_SECONDS if is_spare or not is_signed else ORPHAN_SECONDS)
    daemon.stopping.set()


def _is_open_as(descriptor: int, path: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(os.fstat(descriptor), path.stat())
    return False
