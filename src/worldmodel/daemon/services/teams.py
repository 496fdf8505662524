"""Which projects have joined a team. Until one has, this costs one query at start-up and loads nothing."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from worldmodel.daemon.core import Daemon, load
from worldmodel.daemon.services.constraints import Constraints
from worldmodel.daemon.services.facts import Facts
from worldmodel.errors import UserError
from worldmodel.files import replace_file
from worldmodel.store import teams
from worldmodel.store.teams import Membership

if TYPE_CHECKING:
    from worldmodel.workers.team.replica import Replica


def require_extra() -> None:
    if not find_spec("psycopg"):
        raise UserError("Teams need an extra: pip install 'worldmodel[team]'")


class Teams:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._urls = daemon.folder / "teams"
        self._changing = anyio.Lock()
        self._loaded = False
        self.replicas: dict[str, Replica] = {}
        daemon.projects.on_change.append(lambda project: daemon.supervisor.spawn("teams", lambda: self._redo(project)))

    async def run(self) -> None:
        await self.of("")

    async def of(self, project: str) -> "Replica | None":
        async with self._changing:
            if not self._loaded:
                await self._load()
            return self.replicas.get(project)

    async def join(self, member: Membership, conninfo: str) -> None:
        """Joining again starts from the beginning of both logs, which is harmless."""
        with anyio.CancelScope(shield=True):
            async with self._changing:
                await self._stop(member.project)
                await anyio.to_thread.run_sync(replace_file, self._url_file(member), conninfo.encode())
                await self._daemon.store.write(lambda db: teams.save(db, member))
                await self._load()

    async def leave(self, project: str) -> None:
        with anyio.CancelScope(shield=True):
            async with self._changing:
                await self._stop(project)
                await self._daemon.store.write(lambda db: teams.remove(db, project))
                await self._load()

    async def _redo(self, project: str) -> None:
        """A reset ends a membership. A merge brings in changes from behind our place in the journal."""
        async with self._changing:
            await self._stop(project)
            for member in await self._daemon.store.read(teams.load):
                if member.project == project:
                    member.pushed = 0
                    await self._daemon.store.write(partial(teams.save_progress, membership=member))
            await self._load()

    async def _stop(self, project: str) -> None:
        self._loaded = False
        if replica := self.replicas.pop(project, None):
            await replica.stop()

    async def _load(self) -> None:
        """Start each membership that is not running, and delete the URLs of those that have ended."""
        stored = await self._daemon.store.read(teams.load)
        members = {file: member for member in stored if (file := self._url_file(member)).exists()}
        for ended in set(self._urls.glob("*")) - members.keys():
            ended.unlink()
        for file, member in members.items():
            if member.project not in self.replicas:
                await self._start(member, file.read_text("utf-8"))
        self._loaded = True

    async def _start(self, member: Membership, conninfo: str) -> None:
        require_extra()
        daemon = self._daemon
        replica: Replica = (await load("worldmodel.workers.team.replica")).Replica(daemon, member, conninfo)
        self.replicas[member.project] = replica
        for listeners in (daemon.service(Facts).listeners, daemon.service(Constraints).listeners):
            if self._wake not in listeners:
                listeners.append(self._wake)
        daemon.supervisor.supervise(f"team sync of {member.remote}", replica.run)

    def _wake(self, project: str) -> None:
        if replica := self.replicas.get(project):
            replica.wake()

    def _url_file(self, member: Membership) -> Path:
        return self._urls / member.id
