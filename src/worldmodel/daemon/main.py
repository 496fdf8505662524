"""Starting and stopping the daemon."""

import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

import anyio
import structlog

from worldmodel import __version__
from worldmodel.daemon import lean_sdk, logs, tools  # noqa: F401 - `tools` declares a section of the settings
from worldmodel.daemon.constraints import Constraints
from worldmodel.daemon.core import DATABASE, Daemon
from worldmodel.daemon.listener import BUILD, Listener
from worldmodel.daemon.supervisor import Supervisor
from worldmodel.daemon.table import SERVICES
from worldmodel.discovery import modules
from worldmodel.hooks_cli import launch
from worldmodel.store.actor import Store, StoreError
from worldmodel.workers.events import EventLog

log = structlog.get_logger()

# How long a check can be kept from the GIL by an import or a compilation in a thread. Python's default is 5 ms.
SWITCH_SECONDS = 0.0002
FLUSH_SECONDS = 1
ORPHAN_SECONDS = 30


def run(folder: Path, lock: int, sock: socket.socket) -> None:
    """Serve until told to stop. The caller holds the lock and has bound the socket."""
    os.umask(0o077)
    os.chdir(folder)  # Never a repository: worker processes import from their working directory.
    os.environ["WORLDMODEL_HOME"] = str(folder)
    logs.configure(folder)
    lean_sdk.defer()
    modules("worldmodel.daemon.features")
    with suppress(OSError):  # A full disk stops no checks.
        launch.note_newest(str(folder), __version__, BUILD, sys.executable)
        os.pwrite(lock, f"{os.getpid()} ready\n".encode(), 0)
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()
    anyio.run(_serve, folder, lock, sock)


async def _serve(folder: Path, lock: int, sock: socket.socket) -> None:
    store = Store(folder / DATABASE)
    async with anyio.create_task_group() as outer:  # The store outlives all who write to it.
        Supervisor(outer).supervise("store", store.run)
        async with anyio.create_task_group() as tasks:
            daemon = Daemon(folder, store, Supervisor(tasks))
            listener = Listener(daemon, sock)
            tasks.start_soon(_stop_on_signal, daemon)
            tasks.start_soon(_stop_when_deleted, daemon, lock)
            daemon.supervisor.supervise("listener", listener.run)
            daemon.supervisor.supervise("loading", lambda: _load(daemon))
            log.info("started", version=__version__, pid=os.getpid())
            await daemon.stopping.wait()
            await listener.drain()
            with anyio.move_on_after(FLUSH_SECONDS), suppress(StoreError):
                await daemon.service(EventLog).flush()
            tasks.cancel_scope.cancel()
        outer.cancel_scope.cancel()
    log.info("stopped")


async def _load(daemon: Daemon) -> None:
    """With no store, instruction files are still enforced, and the rest joins them when it opens."""
    await daemon.store.tried.wait()
    if daemon.store.problem:
        daemon.ready.set()
    await daemon.store.opened.wait()
    try:
        await daemon.projects.load()
        await daemon.service(Constraints).load()
    finally:
        daemon.ready.set()
    for service in SERVICES:
        daemon.service(service)


async def _stop_on_signal(daemon: Daemon) -> None:
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        async for _ in signals:
            daemon.stopping.set()


async def _stop_when_deleted(daemon: Daemon, lock: int) -> None:
    """With its folder gone, no new client can find this daemon and nothing can stop it."""
    while os.fstat(lock).st_nlink:
        await anyio.sleep(ORPHAN_SECONDS)
    daemon.stopping.set()
