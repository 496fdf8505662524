"""Heavy Python runs in worker processes: in a thread it would hold the GIL against the checks.

A worker runs at low priority, leaves when it has been idle for a while or its daemon has gone, and is killed when
its caller is cancelled. A job whose worker dies is tried once more, so jobs must be safe to repeat.
"""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TypeVar, TypeVarTuple

import anyio.to_process

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

IDLE_SECONDS = 30
NICENESS = 10
# More workers than cores, so that a long plan or a model's answer holds up no one else's brief job.
WORKER_LIMIT = (os.cpu_count() or 2) + 4


async def in_process(function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Call a module-level function. Its arguments and result are pickled on the event loop, so keep them small."""
    anyio.to_process.current_default_process_limiter().total_tokens = WORKER_LIMIT
    with suppress(anyio.BrokenWorkerProcess):
        return await anyio.to_process.run_sync(_work, os.getpid(), function, arguments, cancellable=True)
    return await anyio.to_process.run_sync(_work, os.getpid(), function, arguments, cancellable=True)


def _work(daemon: int, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
    signal.alarm(0)
    _settle_in(daemon)
    try:
        return function(*arguments)
    finally:
        signal.alarm(IDLE_SECONDS)  # Unhandled, it ends the process.


@cache
def _settle_in(daemon: int) -> None:
    def follow_daemon() -> None:
        while os.getppid() == daemon:
            time.sleep(0.5)
        os._exit(1)

    os.nice(NICENESS)
    threading.Thread(target=follow_daemon, daemon=True).start()
