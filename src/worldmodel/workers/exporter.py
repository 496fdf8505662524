"""The exporter actor: hands timings to a process of its own, `otlp`, which holds the OpenTelemetry SDK.

A check pays one append. When the collector or that process stalls, the oldest timings are dropped; when the process
dies, the supervisor starts another.

The variables are saved when the user enables it. The daemon's own environment is that of whichever agent started it,
so it may switch telemetry off but has no say in where it goes.
"""

import os
import subprocess
import sys
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import anyio
import msgspec
from anyio.abc import ByteSendStream

from worldmodel.daemon.core import Daemon
from worldmodel.errors import UserError
from worldmodel.files import replace_file
from worldmodel.ipc.messages.telemetry import MEMORY_OPERATIONS, Timing, destinations, kill_switch
from worldmodel.workers.telemetry import Telemetry

SETTINGS = "telemetry.json"
LOG = "telemetry.log"
BATCH_SECONDS = 0.25
BACKLOG_LIMIT = 2048
PARTING_SECONDS = 1


class Exporter:
    def __init__(self, daemon: Daemon) -> None:
        self._path, self._listeners = daemon.folder / SETTINGS, daemon.service(Telemetry).listeners
        self._waiting: deque[Timing] = deque(maxlen=BACKLOG_LIMIT)
        self._arrived, self._changed = anyio.Event(), anyio.Event()
        self._exporting = anyio.CancelScope()
        self.queued = 0

    def variables(self) -> dict[str, str]:
        try:
            return msgspec.json.decode(self._path.read_bytes(), type=dict[str, str])
        except FileNotFoundError:
            return {}
        except ValueError as error:
            raise UserError(f"{self._path} is damaged. Run `worldmodel telemetry enable` or `disable`.") from error

    async def configure(self, variables: Mapping[str, str]) -> None:
        """What was queued for the old destination is dropped."""
        if variables:
            await anyio.to_thread.run_sync(_check, variables)
            await anyio.to_thread.run_sync(replace_file, self._path, msgspec.json.encode(variables))
        else:
            self._path.unlink(missing_ok=True)
        self._waiting.clear()
        self._changed.set()
        self._exporting.cancel()

    async def run(self) -> None:
        while True:
            self._changed = anyio.Event()
            with anyio.CancelScope() as self._exporting:
                if (variables := self.variables()) and not kill_switch(os.environ):
                    await self._export(variables)
                await anyio.sleep_forever()

    def _queue(self, timing: Timing) -> None:
        if timing.name == "check" or timing.name in MEMORY_OPERATIONS:
            self._waiting.append(timing)
            self._arrived.set()

    async def _export(self, variables: Mapping[str, str]) -> None:
        command: list[str | Path] = [sys.executable, "-P", "-m", "worldmodel.workers.otlp", self._path.with_name(LOG)]
        self._listeners.append(self._queue)
        try:
            async with await anyio.open_process(
                command, env=variables, stdout=subprocess.DEVNULL, stderr=None
            ) as child:
                assert child.stdin
                try:
                    await self._feed(child.stdin)
                finally:
                    if not self._changed.is_set():  # The daemon is stopping, so let the last spans out.
                        with anyio.move_on_after(PARTING_SECONDS, shield=True), suppress(anyio.BrokenResourceError):
                            await self._send(child.stdin)
                            await child.stdin.aclose()
                            await child.wait()
        finally:
            self._listeners.remove(self._queue)

    async def _feed(self, pipe: ByteSendStream) -> None:
        while True:
            if not self._waiting:
                self._arrived = anyio.Event()
                await self._arrived.wait()
            await anyio.sleep(BATCH_SECONDS)
            try:
                await self._send(pipe)
            except anyio.BrokenResourceError as error:
                raise UserError("The telemetry exporter stopped. Check its OTEL_* settings.") from error

    async def _send(self, pipe: ByteSendStream) -> None:
        batch = list(self._waiting)
        self._waiting.clear()
        await pipe.send(msgspec.json.encode(batch) + b"\n")
        self.queued += len(batch)


def _check(variables: Mapping[str, str]) -> None:
    if switch := kill_switch(os.environ):
        raise UserError(f"{switch} forbids telemetry. Unset it and run `worldmodel daemon stop`.")
    if not (urls := destinations(variables).values()):
        raise UserError("There is no built-in destination. Give --endpoint, or set OTEL_EXPORTER_OTLP_ENDPOINT.")
    if not all(url.lower().startswith(("http://", "https://")) and url.partition("//")[2] for url in urls):
        raise UserError("The endpoint must be a URL, such as http://localhost:4318.")
    for name, value in variables.items():
        if name.endswith("_PROTOCOL") and "_LOGS_" not in name and value.lower() != "http/protobuf":
            raise UserError(f"{name} is {value}, but only http/protobuf is spoken. Its usual port is 4318.")
    try:
        installed = find_spec("opentelemetry.exporter.otlp.proto.http")
    except ModuleNotFoundError:
        installed = None
    if not installed:
        raise UserError("Telemetry needs the OpenTelemetry SDK: install worldmodel[telemetry].")
