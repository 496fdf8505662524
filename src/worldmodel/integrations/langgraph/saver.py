"""A checkpoint saver whose state is encrypted at rest."""

import os
from collections.abc import AsyncIterator, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from anyio import to_thread
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
    get_checkpoint_metadata,
)
from langgraph.checkpoint.serde.base import SerializerProtocol

from worldmodel.integrations.langgraph.paths import parts_of, path_of
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.frameworks import FindDocuments, OpenCheckpoints, PutDocuments
from worldmodel.store.checkpoints import CheckpointFile

# Paths go on with the thread, the namespace and the checkpoint's id.
_CHECKPOINTS, _WRITES = "langgraph-checkpoints", "langgraph-writes"
_NONCE_BYTES = 12


def _place(config: RunnableConfig) -> tuple[str, str]:
    return str(config["configurable"]["thread_id"]), config["configurable"].get("checkpoint_ns", "")


def _config(thread: str, namespace: str, checkpoint: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread, "checkpoint_ns": namespace, "checkpoint_id": checkpoint}}


class WorldModelSaver(BaseCheckpointSaver[int]):
    """A graph must resume exactly, so no secret can be removed from its state. All of it is encrypted instead."""

    def __init__(self, client: Client | None = None, *, serde: SerializerProtocol | None = None) -> None:
        super().__init__(serde=serde)
        client = client or Client()
        opened = client.call(OpenCheckpoints())
        self._file, self._cipher = CheckpointFile(opened.file), AESGCM(opened.key)
        self._adopt(client)

    def _adopt(self, client: Client) -> None:
        """Take over the checkpoints that are in the daemon's database, where they are not encrypted."""
        for root in (_WRITES, _CHECKPOINTS):
            while found := client.call(FindDocuments(path_of(root), limit=10)).documents:
                self._file.put([(each.path, self._seal(each.body), False) for each in found])
                client.call(PutDocuments(remove_under=tuple(each.path for each in found)))

    def _seal(self, plain: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, plain, None)

    def _dump(self, value: object) -> bytes:
        kind, data = self.serde.dumps_typed(value)
        return self._seal(kind.encode() + b"\0" + data)

    def _load(self, body: bytes) -> Any:
        kind, _, data = self._cipher.decrypt(body[:_NONCE_BYTES], body[_NONCE_BYTES:], None).partition(b"\0")
        return self.serde.loads_typed((kind.decode(), data))

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        place = *_place(config), checkpoint["id"]
        body = self._dump([checkpoint, get_checkpoint_metadata(config, metadata), get_checkpoint_id(config)])
        self._file.put([(path_of(_CHECKPOINTS, *place), body, True)])
        return _config(*place)

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        """A task's ordinary writes are kept as they first came. Its errors and interrupts replace earlier ones."""
        under, rows = path_of(_WRITES, *_place(config), get_checkpoint_id(config), task_id), []
        for number, (channel, value) in enumerate(writes):
            place = WRITES_IDX_MAP.get(channel, number)
            rows.append((under + path_of(f"{place:09}"), self._dump([task_id, channel, value]), place < 0))
        self._file.put(rows)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self._latest(path_of(_CHECKPOINTS, *_place(config), *filter(None, [get_checkpoint_id(config)])))

    def _latest(self, under: str) -> CheckpointTuple | None:
        if not (found := self._file.last(under)):
            return None
        ((path, body),) = found
        _, thread, namespace, name = parts_of(path)
        checkpoint, metadata, parent = self._load(body)
        pending = [tuple(self._load(write)) for write in self._file.bodies(path_of(_WRITES, thread, namespace, name))]
        before = _config(thread, namespace, parent) if parent else None
        return CheckpointTuple(_config(thread, namespace, name), checkpoint, metadata, before, pending)

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        given = config["configurable"] if config else {}
        wanted = [given.get(name) for name in ("thread_id", "checkpoint_ns", "checkpoint_id")]
        under = path_of(_CHECKPOINTS, *([] if wanted[0] is None else wanted[:1]))
        last = get_checkpoint_id(before) if before else None
        places = map(parts_of, self._file.paths(under))
        found = (
            self._latest(path_of(*place))
            for place in sorted(places, key=lambda place: place[-1], reverse=True)
            if wanted[1] in (None, place[2]) and wanted[2] in (None, "", place[3]) and not (last and place[3] >= last)
        )
        fitting = (
            each
            for each in found
            if each and all(each.metadata.get(key) == value for key, value in (filter or {}).items())
        )
        return islice(fitting, limit)

    def delete_thread(self, thread_id: str) -> None:
        self._file.remove(path_of(_CHECKPOINTS, thread_id), path_of(_WRITES, thread_id))

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return await to_thread.run_sync(self.put, config, checkpoint, metadata, new_versions)

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        await to_thread.run_sync(self.put_writes, config, writes, task_id, task_path)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await to_thread.run_sync(self.get_tuple, config)

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        found = await to_thread.run_sync(partial(self.list, config, filter=filter, before=before, limit=limit))
        while each := await to_thread.run_sync(lambda: next(found, None)):
            yield each

    async def adelete_thread(self, thread_id: str) -> None:
        await to_thread.run_sync(self.delete_thread, thread_id)
