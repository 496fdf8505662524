"""The librarian: the daemon's side of the process that searches.

A search takes milliseconds of Python and its index tens of megabytes, so both stay out of the process that answers
checks. The process starts on the first search and ends when idle. If it dies, a new one rebuilds its indexes and the
search is tried once more. A caller who stops waiting disturbs no one.
"""

import os
import subprocess
import sys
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

IDLE_SECONDS = 4 * 3600
QUEUE_SIZE = 256
REPLY_LIMIT = 1 << 26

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
        self._serving = anyio.CancelScope()
        daemon.projects.on_change.append(lambda _: self.dismiss())

    def dismiss(self) -> None:
        """End the process, and with it all that it has indexed."""
        self._serving.cancel()

    async def search(self, search: Search, standing: Standing) -> FactViews:
        for _ in range(2):
            job = _Job(search, standing)
            await self._submit.send(job)
            await job.done.wait()
            if job.reply:
                return _decode(job.reply)
        raise UserError("The search process failed twice. See daemon.log, and run `worldmodel doctor`.")

    async def run(self) -> None:
        async for job in self._jobs:
            with (
                anyio.CancelScope() as self._serving,
                suppress(OSError, anyio.BrokenResourceError, anyio.IncompleteRead),
            ):
                async with self._process() as process:
                    assert process.stdin and process.stdout
                    replies = BufferedByteReceiveStream(process.stdout)
                    while True:
                        await process.stdin.send(job.line)
                        job.reply = await replies.receive_until(b"\n", REPLY_LIMIT)
                        job.done.set()
                        self._serving.deadline = anyio.current_time() + IDLE_SECONDS
                        job = await self._jobs.receive()
            job.done.set()

    @asynccontextmanager
    async def _process(self) -> AsyncIterator[Process]:
        command = [sys.executable, "-P", "-m", "worldmodel.workers.memory.shelves", str(self._database)]
        # Unused BLAS threads and huge pages would each cost tens of megabytes.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "NUMPY_MADVISE_HUGEPAGE": "0"}
        async with await anyio.open_process(command, stdin=subprocess.PIPE, stderr=None, env=environment) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    process.kill()
