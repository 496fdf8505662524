"""The Python client, with a method for each everyday thing that is done with facts."""

from collections.abc import Iterable

from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import (
    Contradiction,
    FactView,
    FindContradictions,
    ForgetFact,
    GetInjectionContext,
    QueryFact,
    Recorded,
    RecordFact,
    Trace,
    TraceFact,
)
from worldmodel.memory.facts import Kind, Layer


class Memory(Client):
    """For anything else, `call` takes any request in `worldmodel.ipc.messages`."""

    def add(
        self,
        text: str,
        *,
        kind: Kind = "fact",
        layer: Layer = "project",
        key: str = "",
        tags: Iterable[str] = (),
        files: Iterable[str] = (),
    ) -> Recorded:
        return self.call(RecordFact(text, kind, layer, key, tuple(tags), tuple(files)))

    def query(self, text: str, limit: int = 10, *, history: bool = False, as_of: str = "") -> list[FactView]:
        return self.call(QueryFact(text, limit, history=history, as_of=as_of)).facts

    def trace(self, id: str) -> Trace:
        return self.call(TraceFact(id))

    def contradictions(self) -> list[Contradiction]:
        return self.call(FindContradictions()).contradictions

    def context(self, prompt: str = "") -> str:
        """A block for a model: the facts that bear on the prompt or, with none, what a session starts with."""
        return self.call(GetInjectionContext(prompt)).context

    def forget(self, id: str, *, purge: bool = False) -> None:
        self.call(ForgetFact(id, purge))
