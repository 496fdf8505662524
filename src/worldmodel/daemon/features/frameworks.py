"""What frameworks keep: a store's documents, and the key to a project's checkpoints.

The key is a row of the project and the encrypted checkpoints are a file named for it. So neither a copy of the database
nor a copy of that file gives anything away, and the file follows its project through a merge or a reset.
"""

from hashlib import sha256
from os import urandom

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.table import at_start, operation
from worldmodel.ipc.messages.frameworks import Checkpoints, Documents, FindDocuments, OpenCheckpoints, PutDocuments
from worldmodel.ipc.request import Done
from worldmodel.store import documents
from worldmodel.store.checkpoints import CHECKPOINTS


@operation()
async def put_documents(context: Context, request: PutDocuments) -> Done:
    project = context.project.id
    await context.daemon.store.write(lambda db: documents.put(db, project, request, context.now))
    return Done()


@operation(read_only=True)
async def find_documents(context: Context, request: FindDocuments) -> Documents:
    project = context.project.id
    return Documents(await context.daemon.store.read(lambda db: documents.find(db, project, request)))


def _name(key: bytes) -> str:
    return sha256(key).hexdigest()[:16]


@operation()
async def open_checkpoints(context: Context, request: OpenCheckpoints) -> Checkpoints:
    project, folder = context.project.id, context.daemon.store.path.with_name(CHECKPOINTS)
    key = await context.daemon.store.write(lambda db: documents.checkpoint_key(db, project, urandom(32)))
    folder.mkdir(0o700, exist_ok=True)
    return Checkpoints(str(folder / f"{_name(key)}.db"), key)


class _Sweeper:
    """Deletes a project's checkpoints when it is reset, which takes their key away."""

    def __init__(self, daemon: Daemon) -> None:
        self._store = daemon.store
        daemon.projects.on_change.append(lambda _: daemon.supervisor.spawn("sweep checkpoints", self._sweep))

    async def _sweep(self) -> None:
        if files := list(self._store.path.with_name(CHECKPOINTS).glob("*")):
            kept = tuple(map(_name, await self._store.read(documents.checkpoint_keys)))
            for file in files:
                if not file.name.startswith(kept):
                    file.unlink(missing_ok=True)


at_start(_Sweeper)
