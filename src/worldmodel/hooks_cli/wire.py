"""How to reach the daemon, and the envelope around everything said to it.

A frame is the protocol version (1 byte), its kind (1 byte), the body's length (4 bytes, big-endian) and the body.
A connection opens with a HELLO, which has no answer unless the daemon is STALE. Those two frames never change,
so that any two releases can settle which of them stays.
"""

import _socket
import posix
import sys

from worldmodel.hooks_cli import __version__

PROTOCOL = 1
HEADER_SIZE = 6
BODY_LIMIT = 32 * 1024 * 1024

HELLO = 1  # Fields joined by NUL: see `hello`.
STALE = 2  # The client is newer, and the daemon is making way.
PING = 3  # Answered in kind.
HOOK = 4  # An agent's payload. Answered in kind: an exit code (1 byte), stdout, NUL, stderr.
MCP = 5  # One JSON-RPC message, in either direction.
CALL = 6  # An operation's name, NUL, its request as JSON. Answered in kind with the result, or by ERROR.
ERROR = 7  # A message for the user.

SOCKET = "daemon.sock"
MODE = "mode"  # A file that is there only while we are paused or observing.
HOOK_TOOL = "hook"
# `sun_path` holds 104 bytes on macOS and 108 on Linux.
ADDRESS_LIMIT = 100
# What tells whether a person is watching the agent.
_VARIABLES = (b"CLAUDE_CODE_ENTRYPOINT", b"CLAUDE_CODE_SESSION_ID", b"CI")


class Hangup(OSError):
    """The daemon closed the connection, or is about to."""


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def options(words: list[str]) -> dict[str, str]:
    """Read `--name=value` and `--name`."""
    return {name: value for name, _, value in (word[2:].partition("=") for word in words if word.startswith("--"))}


def state_folder() -> str:
    moved, home = posix.environ.get(b"WORLDMODEL_HOME"), posix.environ.get(b"HOME")
    if not moved and home:
        return home.decode("utf-8", "surrogateescape").rstrip("/") + "/.worldmodel"
    import os

    return os.path.abspath(os.path.expanduser(os.fsdecode(moved or "~/.worldmodel")))


def build() -> str:
    """When this copy was installed. It tells apart two builds of one version, as from a git URL."""
    try:
        return str(posix.stat(__file__).st_mtime_ns)
    except OSError:
        return "0"


def frame(kind: int, body: bytes = b"") -> bytes:
    return bytes((PROTOCOL, kind)) + len(body).to_bytes(4, "big") + body


def hello(**about: str) -> bytes:
    """The version, build and interpreter, then `name=value` for what the daemon cannot find out for itself."""
    fields = [encoded(text) for text in (__version__, build(), sys.executable)]
    fields += [encoded(f"{name}={value}") for name, value in about.items()]
    fields += [name + b"=" + posix.environ[name] for name in _VARIABLES if name in posix.environ]
    return frame(HELLO, b"\0".join(fields))


def take_frame(buffer: bytearray) -> tuple[int, bytes] | None:
    """Remove and return the first frame, if all of it has arrived."""
    if len(buffer) < HEADER_SIZE:
        return None
    kind, size = buffer[1], int.from_bytes(buffer[2:HEADER_SIZE], "big")
    if buffer[0] != PROTOCOL and kind not in (HELLO, STALE, ERROR):
        raise ValueError(f"protocol {buffer[0]} is not protocol {PROTOCOL}; restart the agent after an upgrade")
    if size > BODY_LIMIT:
        raise ValueError(f"a message of {size:,} bytes is past the limit of {BODY_LIMIT:,}")
    end = HEADER_SIZE + size
    if len(buffer) < end:
        return None
    body = bytes(buffer[HEADER_SIZE:end])
    del buffer[:end]
    return kind, body


def open_socket(folder: str, *, listen: bool = False) -> _socket.socket:
    """Connect to the daemon's socket, or bind it, however long the folder's path is."""
    sock = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    sock.settimeout(1)
    attach = sock.bind if listen else sock.connect
    path = encoded(f"{folder}/{SOCKET}")
    try:
        if len(path) <= ADDRESS_LIMIT:
            attach(path)
        elif sys.platform == "linux":
            opened = posix.open(folder, posix.O_RDONLY)
            try:
                attach(f"/proc/self/fd/{opened}/{SOCKET}")
            finally:
                posix.close(opened)
        else:
            from contextlib import chdir

            with chdir(folder):
                attach(SOCKET)
    except OSError:
        sock.close()
        raise
    return sock


class Link:
    """A blocking connection. A receive that times out loses nothing and can be tried again."""

    def __init__(self, folder: str) -> None:
        self.sock = open_socket(folder)
        self.buffer = bytearray()

    def fill(self) -> None:
        chunk = self.sock.recv(65536)
        if not chunk:
            raise Hangup("the daemon closed the connection")
        self.buffer += chunk

    def receive(self) -> tuple[int, bytes]:
        while (taken := take_frame(self.buffer)) is None:
            self.fill()
        return taken

    def close(self) -> None:
        self.sock.close()
