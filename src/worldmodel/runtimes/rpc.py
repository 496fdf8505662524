"""A child process that speaks JSON-RPC a line at a time, as MCP servers and Codex's app server do."""

import os
import select
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import msgspec

from worldmodel.errors import UserError

TIMEOUT_SECONDS = 60


class RpcProcess:
    def __init__(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str] | None = None) -> None:
        pipe = subprocess.PIPE
        try:
            self.process = subprocess.Popen(argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        except OSError as error:
            raise UserError(f"{argv[0]} cannot be started: {error.strerror}.") from error
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout
        self._name = argv[0]
        self._last_id = 0
        self._unread = b""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._input.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(2)
        self.process.kill()
        self.process.wait()
        self._output.close()

    def notify(self, method: str) -> None:
        self.send({"method": method})

    def send(self, message: Mapping[str, object]) -> None:
        with suppress(BrokenPipeError):  # `receive` reports it.
            self._input.write(msgspec.json.encode({"jsonrpc": "2.0", **message}) + b"\n")
            self._input.flush()

    def receive(self) -> Any:
        while b"\n" not in self._unread:
            ready = select.select([self._output], [], [], TIMEOUT_SECONDS)[0]
            if not (chunk := os.read(self._output.fileno(), 1 << 20) if ready else b""):
                raise UserError(f"{self._name} gave no answer.")
            self._unread += chunk
        line, _, self._unread = self._unread.partition(b"\n")
        return msgspec.json.decode(line)

    def request(self, method: str, /, **params: object) -> Any:
        self._last_id += 1
        self.send({"id": self._last_id, "method": method, "params": params})
        while "method" in (message := self.receive()) or message.get("id") != self._last_id:
            pass
        if "error" in message:
            raise UserError(f"{method} failed: {message['error'].get('message')}")
        return message["result"]
