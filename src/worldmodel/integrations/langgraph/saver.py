"""A checkpoint saver on the daemon's store."""

from collections.abc import AsyncIterator, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from anyio import to_thread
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
from worldmodel.ipc.messages.loops import Document, FindDocuments, NewDocument, PutDocuments

# Paths go on with the thread, the namespace and the checkpoint's id.
_CHECKPOINTS, _WRITES = "langgraph-checkpoints", "langgraph-writes"


def _place(config: RunnableConfig) -> tuple[str, str]:
    return str(config["configurable"]["thread_id"]), config["configurable"].get("checkpoint_ns", "")


def _config(thread: str, namespace: str, checkpoint: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread, "checkpoint_ns": namespace, "checkpoint_id": checkpoint}}


class WorldModelSaver(BaseCheckpointSaver[int]):
    """A graph must resume exactly, so its state is kept as `serde` writes it, with no secret removed."""

    def __init__(self, client: Client | None = None, *, serde: SerializerProtocol | None = None) -> None:
        super().__init__(serde=serde)
        self._client = client or Client()

    def _dump(self, value: object) -> bytes:
        kind, data = self.serde.dumps_typed(value)
        return kind.encode() + b"\0" + data

    def _load(self, document: Document) -> Any:
        kind, _, data = document.body.partition(b"\0")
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
        self._client.call(PutDocuments((NewDocument(path_of(_CHECKPOINTS, *place), body),)))
        return _config(*place)

    def put_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        """A task's ordinary writes are kept as they first came. Its errors and interrupts replace earlier ones."""
        under, documents = path_of(_WRITES, *_place(config), get_checkpoint_id(config), task_id), []
        for number, (channel, value) in enumerate(writes):
            place = WRITES_IDX_MAP.get(channel, number)
            body = self._dump([task_id, channel, value])
            documents.append(NewDocument(under + path_of(f"{place:09}"), body, replaces=place < 0))
        self._client.call(PutDocuments(tuple(documents)))

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self._latest(path_of(_CHECKPOINTS, *_place(config), *filter(None, [get_checkpoint_id(config)])))

    def _latest(self, under: str) -> CheckpointTuple | None:
        for document in self._client.call(FindDocuments(under, "last path", limit=1)).documents:
            _, thread, namespace, name = parts_of(document.path)
            checkpoint, metadata, parent = self._load(document)
            writes = self._client.call(FindDocuments(path_of(_WRITES, thread, namespace, name))).documents
            before = _config(thread, namespace, parent) if parent else None
            pending = [tuple(self._load(write)) for write in writes]
            return CheckpointTuple(_config(thread, namespace, name), checkpoint, metadata, before, pending)
        return None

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
        places = [parts_of(each.path) for each in self._client.call(FindDocuments(under, bodies=False)).documents]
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
        self._client.call(PutDocuments(remove_under=(path_of(_CHECKPOINTS, thread_id), path_of(_WRITES, thread_id))))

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
