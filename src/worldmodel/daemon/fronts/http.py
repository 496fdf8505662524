"""The HTTP front as a service. It loads nothing of HTTP until the settings switch it on."""

from functools import partial
from typing import Annotated

import anyio
from msgspec import Meta, Struct

from worldmodel.config import section
from worldmodel.daemon.core import Daemon, load
from worldmodel.daemon.supervisor import Supervisor
from worldmodel.ipc.messages.http import Grant
from worldmodel.store import tokens


class HttpSettings(Struct, frozen=True):
    enabled: bool = False
    """Serve MCP and the operations over HTTP. `worldmodel http on` sets this and applies it."""
    host: str = "127.0.0.1"
    """The address to listen on."""
    port: Annotated[int, Meta(ge=0, le=65535)] = 7683
    """With 0, a free port."""
    hosts: tuple[str, ...] = ()
    """The names, besides loopback's, by which callers may reach it."""


section("http", HttpSettings)


class Http:
    """If the port is taken when the daemon starts, that is reported and tried again. Checks go on regardless."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._applied = HttpSettings()
        self._changing = anyio.Lock()
        self._stop, self._stopped = anyio.Event(), anyio.Event()
        self.grants: dict[str, Grant] = {}
        self.url = ""

    async def run(self) -> None:
        await self.apply()

    async def load_tokens(self) -> None:
        self.grants = await self._daemon.store.read(tokens.load)

    async def apply(self) -> None:
        async with self._changing:
            settings = self._daemon.config.get(HttpSettings)
            if self.url and settings != self._applied:
                self._stop.set()
                await self._stopped.wait()
            if settings.enabled and not self.url:
                await self._start(settings)

    async def _start(self, settings: HttpSettings) -> None:
        front = await load("worldmodel.web.front")
        await self.load_tokens()
        sock = front.bind(settings.host, settings.port)
        serve = partial(front.serve_front, self._daemon, lambda digest: self.grants.get(digest), sock, settings.hosts)
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        self._applied, self.url = settings, f"http://{host}:{sock.getsockname()[1]}"
        self._stop, self._stopped = anyio.Event(), anyio.Event()

        async def until_stopped() -> None:
            with sock:
                async with anyio.create_task_group() as tasks:
                    Supervisor(tasks).supervise("http", serve)
                    await self._stop.wait()
                    tasks.cancel_scope.cancel()
            self.url = ""
            self._stopped.set()

        self._daemon.supervisor.spawn("http", until_stopped)
