"""The process that runs brief commands for `handover`, each in a fork of its own.

It holds nothing but imported code. It leaves with the daemon, or when no command has come for a while.
"""

import fcntl
import gc
import marshal
import os
import select
import signal
import socket
import sys
import time
import traceback
from contextlib import suppress
from typing import NoReturn

from worldmodel.cli import dispatch, handover
from worldmodel.hooks_cli import launch, wire

IDLE_SECONDS = 15 * 60
REQUEST_SECONDS = 1


def serve(state_folder: str) -> None:
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # Whatever our starter's shell had open.
    os.chdir("/")
    daemon, folder = wire.Link(state_folder), f"{state_folder}/{handover.FOLDER}"
    if (lock := launch.take_lock(folder)) is None:
        return
    os.write(lock, str(os.getpid()).encode())
    listener, identity = socket.socket(fileno=launch.bind(folder).detach()), handover.identity()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while select.select([listener, daemon.sock], [], [], IDLE_SECONDS)[0] == [listener]:
        with suppress(OSError), listener.accept()[0] as client:
            client.settimeout(REQUEST_SECONDS)
            client.sendall(wire.frame(wire.HELLO, identity))
            _start(client, ours=(lock, listener.fileno(), daemon.sock.fileno()))


def _start(client: socket.socket, ours: tuple[int, ...]) -> None:
    streams = socket.recv_fds(client, 1, 3)[1]
    try:
        buffer = bytearray()
        while (frame := wire.take_frame(buffer)) is None:
            if not (chunk := client.recv(65536)):
                return
            buffer += chunk
        words, cwd, env, encoding = marshal.loads(frame[1])
        if words[0] in dispatch.command_names():
            dispatch.parser_of(words[0])  # Imported here, it is there for every later fork.
        gc.freeze()
        if not os.fork():
            _become(client, streams, ours, words, cwd, env, encoding)
    finally:
        for stream in streams:
            os.close(stream)


def _become(
    client: socket.socket,
    streams: list[int],
    ours: tuple[int, ...],
    words: list[str],
    cwd: str,
    env: dict[bytes, bytes],
    encoding: str,
) -> NoReturn:
    code = 1
    try:
        for descriptor in ours:
            os.close(descriptor)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        fcntl.fcntl(client, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(client, fcntl.F_SETFL, os.O_ASYNC)  # If the client goes, SIGIO ends this process too.
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        sys.stdout = open(1, "w", encoding=encoding, errors="surrogateescape", closefd=False)  # noqa: SIM115
        os.chdir(cwd)
        os.environb.clear()
        os.environb.update(env)
        time.tzset()
        code = dispatch.run(words)
    except Exception:  # noqa: BLE001 - printed as Python would
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
            client.sendall(wire.frame(wire.CALL, bytes([code])))
        os._exit(0)


if __name__ == "__main__":
    serve(sys.argv[1])
