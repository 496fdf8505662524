"""The daemon's end of a connection: frames over a non-blocking socket, on any anyio back end."""

import socket
import struct
import sys

import anyio

from worldmodel.hooks_cli import wire


def peer_credentials(sock: socket.socket) -> tuple[int, int]:
    """The pid and uid at the other end."""
    if sys.platform == "linux":
        pid, uid, _ = struct.unpack("iII", sock.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    else:
        sol_local, local_peercred, local_peerpid = 0, 1, 2
        pid = sock.getsockopt(sol_local, local_peerpid)
        _, uid = struct.unpack_from("II", sock.getsockopt(sol_local, local_peercred, 76))
    return pid, uid


class Channel:
    """One task receives; any may send. anyio's own streams would add two turns of the loop to each check."""

    def __init__(self, sock: socket.socket) -> None:
        sock.setblocking(False)
        self._sock = sock
        self._buffer = bytearray()
        self._sending = anyio.Lock(fast_acquire=True)

    async def receive(self) -> tuple[int, bytes] | None:
        """The next frame, or None once the client has gone. Raises ValueError for one that breaks the protocol."""
        while (taken := wire.take_frame(self._buffer)) is None:
            await anyio.wait_readable(self._sock.fileno())
            try:
                chunk = self._sock.recv(65536)
            except BlockingIOError:
                continue
            except ConnectionError:
                return None
            if not chunk:
                return None
            self._buffer += chunk
        return taken

    async def send(self, kind: int, body: bytes = b"") -> None:
        """Send a whole frame. If the client has gone, `receive` is the one to say so."""
        rest = memoryview(wire.frame(kind, body))
        async with self._sending:
            while rest:
                try:
                    rest = rest[self._sock.send(rest) :]
                except BlockingIOError:
                    await anyio.wait_writable(self._sock.fileno())
                except ConnectionError:
                    return
