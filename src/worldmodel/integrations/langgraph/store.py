"""A LangGraph store on the daemon's, with a window onto the project's facts."""

import operator
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from itertools import count, islice
from typing import Any

import msgspec
from anyio import to_thread
from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    get_text_at_path,
)

from worldmodel.errors import UserError
from worldmodel.integrations.langgraph.paths import parts_of, path_of
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.frameworks import Document, FindDocuments, NewDocument, PutDocuments
from worldmodel.ipc.messages.memory import MAX_LIMIT, FactView, ListFacts, QueryFact, Selection, ShowFact
from worldmodel.memory.recall.words import terms_of, words_of
from worldmodel.redaction import PLACEHOLDER, redact

FACTS = ("worldmodel",)
"""The namespace that shows the project's facts."""
PAGE = 200
QUERY_WORDS = 200

_ROOT = "langgraph-store"
_OPERATORS = {f"${name}": getattr(operator, name.replace("te", "e")) for name in ("eq", "ne", "gt", "gte", "lt", "lte")}


def _path(namespace: tuple[str, ...], key: str) -> str:
    """No quoted part has an `=`, so a key is never taken for a deeper namespace."""
    return f"{path_of(_ROOT, *namespace)}={path_of(key)}"


def _namespace(document: Document) -> tuple[str, ...]:
    return parts_of(document.path)[1:-1]


def _with_texts(value: Any, change: Callable[[str, str], str], name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _with_texts(each, change, key) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_with_texts(each, change, name) for each in value]
    return change(name, value) if isinstance(value, str) else value


def _redacted(name: str, text: str) -> str:
    """Only its field's name may show that a text is a secret."""
    named = f'"{name}": "{text}"'
    return redact(text) if redact(named) == f'"{name}": "{redact(text)}"' else PLACEHOLDER


def _terms(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term for text in texts for word in words_of(text) for term in terms_of(word)))


def _fits(value: Any, wanted: Any) -> bool:
    if not isinstance(wanted, dict):
        return bool(value == (list(wanted) if isinstance(wanted, tuple) else wanted))
    return all(
        _compares(value, name, each)
        if name.startswith("$")
        else isinstance(value, dict) and _fits(value.get(name), each)
        for name, each in wanted.items()
    )


def _compares(value: Any, name: str, other: Any) -> bool:
    if name not in _OPERATORS:
        raise ValueError(f"There is no operator {name}. Use one of {', '.join(_OPERATORS)}.")
    try:
        return bool(_OPERATORS[name](value, other))
    except TypeError:
        return False


def _meets(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    end = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return len(namespace) >= size and all(one in ("*", part) for one, part in zip(condition.path, end, strict=True))


def _item(document: Document) -> SearchItem:
    times = (datetime.fromtimestamp(at, UTC) for at in (document.created_at, document.updated_at))
    key, value = parts_of(document.path)[-1][1:], msgspec.json.decode(document.body)
    return SearchItem(_namespace(document), key, value, next(times), next(times), document.score or None)


def _fact_item(fact: FactView) -> SearchItem:
    at = datetime.fromisoformat(fact.observed_at)
    return SearchItem(FACTS, fact.id, msgspec.json.decode(msgspec.json.encode(fact)), at, at)


class WorldModelStore(BaseStore):
    """Items are the application's own: no other agent is shown them. A query ranks them by their words."""

    def __init__(self, client: Client | None = None, *, redact_secrets: bool = True) -> None:
        self._client, self._redacts = client or Client(), redact_secrets

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads do not see the same batch's writes."""
        ops = list(ops)
        results = [self._read(op) for op in ops]
        if puts := {_path(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}:
            if any(op.namespace == FACTS for op in puts.values()):
                raise UserError(f"The namespace {FACTS} is read-only. Record a fact with `Memory.add`.")
            kept = tuple(self._document(path, op) for path, op in puts.items() if op.value is not None)
            self._client.call(PutDocuments(kept, tuple(path for path, op in puts.items() if op.value is None)))
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await to_thread.run_sync(self.batch, ops)

    def _document(self, path: str, op: PutOp) -> NewDocument:
        texts: list[str] = []

        def see(name: str, text: str) -> str:
            texts.append(_redacted(name, text) if self._redacts else text)
            return texts[-1]

        value = _with_texts(msgspec.to_builtins(dict(op.value or {})), see)
        if op.index is not None:
            texts = [text for field in op.index or () for text in get_text_at_path(value, field)]
        return NewDocument(path, msgspec.json.encode(value), _terms(texts))

    def _read(self, op: Op) -> Result:
        match op:
            case GetOp():
                return self._get(op)
            case SearchOp():
                items = self._facts(op) if op.namespace_prefix == FACTS else self._items(op)
                fitting = (item for item in items if _fits(item.value, op.filter or {}))
                return list(islice(fitting, op.offset, op.offset + op.limit))
            case ListNamespacesOp():
                every = map(_namespace, self._client.call(FindDocuments(path_of(_ROOT), bodies=False)).documents)
                met = {one[: op.max_depth] for one in every if all(_meets(one, c) for c in op.match_conditions or ())}
                return sorted(met)[op.offset : op.offset + op.limit]
        return None

    def _get(self, op: GetOp) -> Item | None:
        if op.namespace == FACTS:
            found = [_fact_item(self._client.call(ShowFact(op.key)).view)]
        else:
            found = list(map(_item, self._client.call(FindDocuments(_path(op.namespace, op.key))).documents))
        for one in found:
            times = {"created_at": one.created_at, "updated_at": one.updated_at}
            return Item(value=one.value, key=one.key, namespace=one.namespace, **times)
        return None

    def _items(self, op: SearchOp) -> Iterator[SearchItem]:
        under, words = path_of(_ROOT, *op.namespace_prefix), _terms([op.query or ""])[:QUERY_WORDS]
        size = PAGE if op.filter else max(1, min(PAGE, op.offset + op.limit))
        # An item that fits the filter has each of its texts in its JSON, so most that do not need not be sent.
        texts = (msgspec.json.encode(each) for each in (op.filter or {}).values() if isinstance(each, str))
        holding = max(texts, key=len, default=b"")
        for offset in count(0, size):
            page = self._client.call(FindDocuments(under, "newest", words, size, offset, holding=holding)).documents
            yield from map(_item, page)
            if len(page) < size:
                return

    def _facts(self, op: SearchOp) -> Iterator[SearchItem]:
        limit = MAX_LIMIT if op.filter else max(1, min(MAX_LIMIT, op.offset + op.limit))
        request = QueryFact(op.query, limit) if op.query else ListFacts(Selection(limit=limit))
        return map(_fact_item, self._client.call(request).facts)
