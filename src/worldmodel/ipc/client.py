"""The Python client."""

import math
import os
import select
from _thread import allocate_lock
from contextlib import suppress
from typing import Self

import msgspec

from worldmodel.errors import UserError
from worldmodel.hooks_cli import launch, wire
from worldmodel.ipc.request import R, Request, operation_name, result_type


class Client:
    """Calls the daemon about the project that holds `cwd`, starting it if need be. Threads may share one.

    With `agent` set to a name, calls have an agent's rights and what they record is that agent's word.
    """

    def __init__(self, cwd: str | os.PathLike[str] = ".", *, agent: str = "", state_folder: str = "") -> None:
        self._folder = state_folder or wire.state_folder()
        self._about = {"cwd": os.path.abspath(cwd), "runtime": agent}
        self._link: wire.Link | None = None
        self._lock = allocate_lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._link:
            self._link.close()
            self._link = None

    def call(self, request: Request[R]) -> R:
        kind = type(request)
        body = operation_name(kind).encode() + b"\0" + msgspec.json.encode(request)
        if len(body) > wire.BODY_LIMIT:
            raise UserError(f"The request is larger than {wire.BODY_LIMIT >> 20} MB. Send it in parts.")
        with self._lock:
            answer, body = self._exchange(wire.frame(wire.CALL, body))
        if answer == wire.ERROR:
            raise UserError(body.decode())
        result: R = msgspec.json.decode(body, type=result_type(kind))
        return result

    def _exchange(self, request: bytes) -> tuple[int, bytes]:
        try:
            with suppress(launch.Stale):  # That daemon did nothing, so its successor can be asked.
                return self._ask(request)
            self.close()
            return self._ask(request)
        except launch.Unavailable as error:
            raise UserError(f"worldmodel failed: {error}. Run `worldmodel doctor`.") from error
        except OSError as error:
            self.close()
            raise UserError("The daemon stopped during the call, so its outcome is unknown. Try again.") from error
        except KeyboardInterrupt:
            self.close()
            raise

    def _ask(self, request: bytes) -> tuple[int, bytes]:
        if self._link and _has_hung_up(self._link):
            self.close()
        if not self._link:
            greeting = wire.hello(**self._about) + wire.frame(wire.PING)
            self._link = launch.Attempt(self._folder, launch.START_SECONDS).exchange(greeting)[0]
        attempt = launch.Attempt(self._folder, math.inf)
        attempt.send(self._link, request)
        return attempt.receive(self._link)


def _has_hung_up(link: wire.Link) -> bool:
    """Between calls nothing else arrives."""
    poll = select.poll()
    poll.register(link.sock.fileno(), select.POLLIN)
    return bool(poll.poll(0))
