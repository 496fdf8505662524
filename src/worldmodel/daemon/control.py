"""Stopping and pausing the daemon from outside. Neither needs the daemon, or its store, to be in working order."""

import os
import signal
import time
from contextlib import suppress

from worldmodel.hooks_cli import launch, wire
from worldmodel.ipc.messages.daemon import Mode

PATIENCE_SECONDS = 5
MODE_NOTICES = {
    "enforcing": "worldmodel is enforcing rules.",
    "observing": "worldmodel only logs what it would stop (see `worldmodel log`), until `worldmodel resume`.",
    "paused": "worldmodel is paused: it checks and records nothing until `worldmodel resume`.",
}


def mode(folder: str) -> Mode:
    if not os.access(path := f"{folder}/{wire.MODE}", os.F_OK):
        return "enforcing"
    with suppress(OSError), open(path, "rb") as file:
        return "observing" if file.read().strip() == b"observing" else "paused"
    return "enforcing"


def set_mode(state_folder: str, new: Mode) -> str:
    if not launch.can_write(state_folder):
        stop(state_folder)  # It may be from before, and look for its mode where none can now be written.
    folder = launch.working_folder(state_folder)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    with suppress(FileNotFoundError):
        os.unlink(f"{folder}/{wire.MODE}")
    if new != "enforcing":
        with open(f"{folder}/{wire.MODE}", "wb") as file:
            file.write(b"observing" if new == "observing" else b"")  # Pausing needs no room on the disk.
    return MODE_NOTICES[new]


def stop(folder: str) -> bool:
    """Return once it has gone, and say whether there was one."""
    found = launch.holder(folder)
    if not found:
        return False
    for request in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.kill(found[0], request)
            os.kill(found[0], signal.SIGCONT)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if (launch.holder(folder) or (0,))[0] != found[0]:
                return True
            time.sleep(0.005)
    return True
