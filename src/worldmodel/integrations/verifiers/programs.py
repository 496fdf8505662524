"""Running a program for a limited time, and leaving none of its children behind."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import anyio
from anyio.abc import Process

MAX_OUTPUT = 32 * 2**20
_DRAIN_SECONDS = 5
# The program's input is a pipe that only we hold. If we are killed it closes, and a watcher kills the process group.
_TETHER = 'exec 3<&0 </dev/null; (read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-'


class Ran(NamedTuple):
    code: int | None
    """None if it did not start or did not finish. `output` then says why."""
    output: str


def _kill(process: Process) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


async def execute(command: Sequence[str], cwd: str, path: str, seconds: float) -> Ran:
    """Of more output than the limit, the end is kept."""
    output, environment = bytearray(), {**os.environ, "PATH": path}
    try:
        process = await anyio.open_process(
            ["/bin/sh", "-c", _TETHER, "sh", *command],
            stdin=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=cwd,
            env=environment,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        return Ran(None, f"could not be started: {error}")

    async def collect() -> None:
        assert process.stdout
        async for chunk in process.stdout:
            output.extend(chunk)
            del output[:-MAX_OUTPUT]

    async with process, anyio.create_task_group() as tasks:
        tasks.start_soon(collect)
        try:
            with anyio.move_on_after(seconds) as limit:
                await process.wait()
        finally:
            _kill(process)
        tasks.cancel_scope.deadline = anyio.current_time() + _DRAIN_SECONDS
    if limit.cancelled_caught:
        return Ran(None, f"took more than {seconds:g} seconds")
    return Ran(process.returncode, output.decode(errors="replace"))
