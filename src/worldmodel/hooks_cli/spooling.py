"""Keeping an event that the daemon missed. A client cannot redact, so it hands the payload to a process that can."""

import os
import sys
import time
from contextlib import suppress


def spool_in_background(folder: str, runtime: str, payload: bytes) -> None:
    """Forking twice leaves the client neither a child to reap nor a pipe to wait on."""
    if b'"PreToolUse"' in payload[:1000]:  # Half of all hooks, and nothing of them is kept.
        return
    import subprocess  # It would add to the start of every relay.

    command = [sys.executable, "-I", "-m", "worldmodel.workers.learning.spooler", folder, runtime, repr(time.time())]
    with suppress(OSError):
        if child := os.fork():
            os.waitpid(child, 0)
            return
        try:
            if not os.fork():
                os.setsid()
                nowhere = os.open(os.devnull, os.O_RDWR)
                for stream in range(3):  # The agent waits until the client's output is closed.
                    os.dup2(nowhere, stream)
                os.closerange(3, 256)
                subprocess.run(command, input=payload, check=False)
        finally:
            os._exit(0)
