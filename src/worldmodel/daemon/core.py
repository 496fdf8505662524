"""What all parts of a running daemon share."""

import os
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import anyio

from worldmodel.config import Config
from worldmodel.daemon import control
from worldmodel.daemon.projects import Projects
from worldmodel.daemon.sessions import Sessions
from worldmodel.daemon.supervisor import Supervisor
from worldmodel.ipc.messages.daemon import Mode
from worldmodel.store.actor import Store

S = TypeVar("S")

DATABASE = "worldmodel.db"


class Daemon:
    def __init__(self, folder: Path, store: Store, supervisor: Supervisor) -> None:
        self.folder = folder
        """The state folder."""
        self._folder_name = str(folder)
        self.home = os.path.realpath(Path.home())
        self.store = store
        self.supervisor = supervisor
        self.config = Config(folder)
        self.projects = Projects(store, supervisor, self.home)
        self.sessions = Sessions()
        self.started_at = time.time()
        self.ready = anyio.Event()
        """Set once projects and stored constraints are in memory, or the store has failed to open."""
        self.stopping = anyio.Event()
        self.services: dict[Callable[[Daemon], Any], Any] = {}

    def service(self, kind: Callable[["Daemon"], S]) -> S:
        """The one instance of a service, made on first use. If it has a `run` method, that is supervised."""
        if kind not in self.services:
            self.services[kind] = made = kind(self)
            if run := getattr(made, "run", None):
                self.supervisor.supervise(kind.__name__, run)
        found: S = self.services[kind]
        return found

    @property
    def mode(self) -> Mode:
        return control.mode(self._folder_name)

    @property
    def problems(self) -> list[str]:
        found = [*self.config.problems, self.store.problem, *self.supervisor.failing.values()]
        return list(dict.fromkeys(filter(None, found)))


async def load(module: str) -> ModuleType:
    """Import something heavy while checks go on being answered."""
    return await anyio.to_thread.run_sync(import_module, module)
