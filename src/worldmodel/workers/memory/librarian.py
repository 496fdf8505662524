"""The librarian: the daemon's side of the process that searches.

A search takes milliseconds of Python and its index tens of megabytes, so both stay out of the process that answers
checks. The process starts on the first search and ends when idle. If it dies, a new one takes its place and the
search is tried once more. A caller who stops waiting disturbs no one.
"""

import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
import msgspec
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from worldmodel.daemon.core import Daemon
from worldmodel.errors import UserError
from worldmodel.ipc.messages.memory import FactViews
from worldmodel.memory.search import Search
from worldmodel.memory.standing import Standing

SHELVES = "worldmodel.workers.memory.shelves"
FOLDER = "search"
QUEUE_SIZE = 256
REPLY_LIMIT = 1 << 26
FRUGAL = {
    "OPENBLAS_NUM_THREADS": "1",
    "NUMPY_MADVISE_HUGEPAGE": "0",
    "MALLOC_MMAP_THRESHOLD_": str(2 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(4 << 20),
}
"""Unused threads, huge pages, and freed arrays that stay on the heap would each cost tens of megabytes."""

_decode = msgspec.json.Decoder(FactViews).decode


class _Job:
    def __init__(self, search: Search, standing: Standing) -> None:
        self.line = msgspec.json.encode((search, standing)) + b"\n"
        self.reply = b""
        self.done = anyio.Event()


class Librarian:
    def __init__(self, daemon: Daemon) -> None:
        self._database = daemon.store.path
        self._submit, self._jobs = anyio.create_memory_object_stream[_Job](QUEUE_SIZE)
        self._folder = daemon.folder / FOLDER
        self._serving = anyio.CancelScope()
        self._running = anyio.Lock()
        self._used_at = 0.0
        daemon.projects.on_change.append(lambda _: self.dismiss())

    def dismiss(self) -> None:
        """End the process, and with it all that it has in memory."""
        self._serving.cancel()

    def unload(self, before: float) -> int:
        if self._used_at < before:
            self.dismiss()
        return int(self._running.locked())

    async def erase(self) -> None:
        """Leave nothing of any index, in memory or on disk."""
        self.dismiss()
        async with self._running:
            shutil.rmtree(self._folder, ignore_errors=True)

    async def search(self, search: Search, standing: Standing) -> FactViews:
        for _ in range(2):
            job = _Job(search, standing)
            await self._submit.send(job)
            await job.done.wait()
            if job.reply:
                return _decode(job.reply)
        await self.erase()  # In case a saved index is the cause.
        raise UserError("The search process failed twice. See daemon.log, and run `worldmodel doctor`.")

    async def run(self) -> None:
        async for job in self._jobs:
            with (
                anyio.CancelScope() as self._serving,
                suppress(OSError, anyio.BrokenResourceError, anyio.IncompleteRead),
            ):
                async with self._running, self._process() as process:
                    assert process.stdin and process.stdout
                    replies = BufferedByteReceiveStream(process.stdout)
                    while True:
                        self._used_at = math.inf
                        await process.stdin.send(job.line)
                        job.reply = await replies.receive_until(b"\n", REPLY_LIMIT)
                        self._used_at = time.monotonic()
                        job.done.set()
                        job = await self._jobs.receive()
            job.done.set()

    @asynccontextmanager
    async def _process(self) -> AsyncIterator[Process]:
        command = [sys.executable, "-P", "-m", SHELVES, str(self._database), str(self._folder)]
        environment = os.environ | FRUGAL
        async with await anyio.open_process(command, stdin=subprocess.PIPE, stderr=None, env=environment) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    process.kill()
