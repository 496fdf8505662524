"""Getting the lock and the listening socket: from a client, from a service manager, or by ourselves."""

import ctypes
import os
import socket
import sys
import time
from contextlib import suppress

from worldmodel.daemon import control
from worldmodel.errors import UserError
from worldmodel.hooks_cli import launch

_SYSTEMD_FIRST_FD = 3
_LAUNCHD_SOCKET = b"Listener"


def claim(state_folder: str, inherited: str = "") -> tuple[int, socket.socket]:
    """`inherited` is "LOCK,LISTENER", the descriptors that a client hands to the daemon that it starts."""
    if inherited:
        lock, listener = map(int, inherited.split(","))
    else:
        managed = _from_systemd() or _from_launchd()
        if managed:  # Clients now reach us, so a daemon that one of them started earlier serves no one.
            control.stop(state_folder)
        folder = launch.working_folder(state_folder)
        lock = _lock(folder)
        listener = managed or launch.bind(folder).detach()
    for descriptor in (lock, listener):
        os.set_inheritable(descriptor, False)
    return lock, socket.socket(fileno=listener)


def _lock(folder: str) -> int:
    for _ in range(10):  # Asking who holds the lock takes it for an instant.
        if (lock := launch.take_lock(folder)) is not None:
            with suppress(OSError):
                os.write(lock, f"{os.getpid()}\n".encode())
            return lock
        time.sleep(0.01)
    raise UserError("A daemon is already running. `worldmodel daemon stop` ends it.")


def _from_systemd() -> int | None:
    ours = os.environ.pop("LISTEN_PID", "") == str(os.getpid())
    return _SYSTEMD_FIRST_FD if os.environ.pop("LISTEN_FDS", "") == "1" and ours else None


def _from_launchd() -> int | None:
    found = None
    if sys.platform == "darwin":
        system = ctypes.CDLL(None)
        descriptors, count = ctypes.POINTER(ctypes.c_int)(), ctypes.c_size_t()
        if system.launch_activate_socket(_LAUNCHD_SOCKET, ctypes.byref(descriptors), ctypes.byref(count)) == 0:
            found = descriptors[0]
            system.free(descriptors)
    return found
