"""Against the real LangGraph. Its own stores and conformance suite say what is right."""

import asyncio
import operator
import subprocess
from pathlib import Path
from typing import Annotated, TypedDict

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.conformance import checkpointer_test, validate
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, interrupt

from tests.support.box import eventually
from tests.support.loops import RULES, events, loop_in, run_example
from worldmodel.errors import UserError
from worldmodel.integrations.langgraph import MemoryNodes, WorldModelSaver, WorldModelStore
from worldmodel.ipc.messages.frameworks import FindDocuments, NewDocument, OpenCheckpoints, PutDocuments
from worldmodel.ipc.messages.memory import QueryFact, RecordFact
from worldmodel.ipc.messages.projects import BackUp, ResetProject
from worldmodel.store.checkpoints import CheckpointFile


@pytest.fixture
def client(box, tmp_path):
    with box.client(tmp_path) as made:
        yield made


def test_the_example_is_informed_guarded_and_recorded(box, monkeypatch, capsys):
    project = box.project(RULES)
    said = run_example(box, project, "langgraph_agent.py", monkeypatch, capsys)
    assert said.startswith("<worldmodel>")
    assert "(pretended to run pnpm install)" in said
    assert "(pretended to run npm install)" not in said
    assert events(box, project, "reply") == [("langgraph", "Installed.")]


def test_async_tools_are_guarded(box):
    async def shell(command: str):
        """Run a command."""
        return f"ran {command}"

    calls = [{"name": "shell", "args": {"command": f"{name} install"}, "id": name} for name in ("npm", "pnpm")]
    with loop_in(box, box.project(RULES)) as loop:
        tools = ToolNode([shell], awrap_tool_call=MemoryNodes(loop).aguard)
        graph = StateGraph(MessagesState).add_node("tools", tools).add_edge(START, "tools").compile()
        _, stopped, ran = asyncio.run(graph.ainvoke({"messages": [AIMessage("", tool_calls=calls)]}))["messages"]
    assert (stopped.status, "AGENTS.md" in stopped.text, ran.text) == ("error", True, "ran pnpm install")


@pytest.mark.anyio
async def test_the_saver_passes_langgraphs_conformance_suite(client):
    @checkpointer_test(name="worldmodel")
    async def saver():
        yield WorldModelSaver(client)

    report = await validate(saver)
    assert report.passed_all_base(), report.to_dict()


def test_an_interrupted_graph_resumes_from_a_new_saver_and_keeps_its_history(client):
    class State(TypedDict):
        said: Annotated[list, operator.add]

    def graph():
        builder = StateGraph(State).add_node("ask", lambda state: {"said": [interrupt("Well?"), {1, 2}]})
        return builder.add_edge(START, "ask").compile(checkpointer=WorldModelSaver(client))

    thread = {"configurable": {"thread_id": "a/b é"}}
    assert graph().invoke({"said": [b"\0hi"]}, thread)["__interrupt__"][0].value == "Well?"
    assert graph().invoke(Command(resume="yes"), thread)["said"] == [b"\0hi", "yes", {1, 2}]
    assert [state.next for state in graph().get_state_history(thread)] == [(), ("ask",), ("__start__",)]


def test_a_secret_comes_back_exactly_is_in_no_file_and_goes_with_a_reset(box, client):
    secret, thread = "password=hunter2-" + "hunter3", {"configurable": {"thread_id": "t"}}
    checkpoint = empty_checkpoint() | {"channel_values": {"said": secret}}
    saved = WorldModelSaver(client).put(thread, checkpoint, {"note": secret}, {})
    WorldModelSaver(client).put_writes(saved, [("said", secret)], "task")
    found = WorldModelSaver(client).get_tuple(thread)
    assert (found.checkpoint, found.metadata["note"], found.pending_writes[0][2]) == (checkpoint, secret, secret)
    file = Path(client.call(OpenCheckpoints()).file)
    kept = [*box.state.glob("worldmodel.db*"), *file.parent.glob(f"{file.name}*")]
    assert subprocess.run(["grep", "-qs", "hunter3", *kept]).returncode != 0
    client.call(ResetProject())
    eventually(lambda: not file.exists())
    assert WorldModelSaver(client).get_tuple(thread) is None


def test_a_backup_holds_the_checkpoints(client, tmp_path):
    WorldModelSaver(client).put({"configurable": {"thread_id": "t"}}, empty_checkpoint(), {}, {})
    file = Path(client.call(OpenCheckpoints()).file)
    client.call(BackUp(str(tmp_path / "safe.db")))
    copy = CheckpointFile(str(tmp_path / "safe.db.checkpoints" / file.name))
    assert copy.bodies("") == CheckpointFile(str(file)).bodies("") != []


def test_checkpoints_that_are_in_the_database_are_taken_over(client):
    kind, data = JsonPlusSerializer().dumps_typed([checkpoint := empty_checkpoint(), {}, None])
    path = f"langgraph-checkpoints/t//{checkpoint['id']}/"
    client.call(PutDocuments((NewDocument(path, kind.encode() + b"\0" + data),)))
    assert WorldModelSaver(client).get({"configurable": {"thread_id": "t"}}) == checkpoint
    assert client.call(FindDocuments("langgraph")).documents == []


def test_the_store_answers_as_langgraphs_own_does(client):
    def answers(store):
        for number, namespace in enumerate([("a",), ("ab",), ("a", "b"), ("a", "b/c", "d"), ("é", "b"), ("a", "=k")]):
            store.put(namespace, "k", {"n": number, "s": f'"é{number % 2}', "deep": {"list": [number, None]}})
        store.put(("a",), "b", {"n": 9})
        store.put(("a",), "b", {"n": 10})
        store.put(("a", "b"), "gone", {"n": 1})
        store.delete(("a", "b"), "gone")
        store.delete(("a",), "=k")
        filters = [None, {"n": 2}, {"n": {"$gte": 2, "$lt": 10}}, {"n": {"$ne": 0}}, {"deep": {"list": [3, None]}}]
        filters += [{"s": '"é1'}, {"s": "é1"}, {"s": '"é0', "n": 2}]
        searches = [store.search(("a",), filter=each) for each in filters]
        listings = [{}, {"prefix": ("a", "*")}, {"suffix": ("b",)}, {"max_depth": 1}, {"limit": 2, "offset": 1}]
        return (
            [sorted((item.namespace, item.key, item.value["n"]) for item in found) for found in searches],
            [store.list_namespaces(**each) for each in listings],
            [store.get(("a",), "b").value, store.get(("a",), "none"), len(store.search(("a",), limit=3, offset=3))],
        )

    assert answers(WorldModelStore(client)) == answers(InMemoryStore())


def test_a_query_ranks_items_which_are_redacted_and_kept_from_other_agents(client):
    store = WorldModelStore(client)
    for key, text in {"food": "Kim likes pizzas", "pet": "Kim has a cat", "login": "password=hunter2hunter2"}.items():
        store.put(("users", "kim"), key, {"text": text})
    assert [item.key for item in store.search(("users",), query="Does Kim want a pizza?")] == ["food", "pet", "login"]
    assert "hunter2" not in store.get(("users", "kim"), "login").value["text"]
    store.put(("apps",), "ci", {"password": "hunter2hunter2", "note": 'Say "hi"\n', "key": "k", "empty": ""})
    assert store.get(("apps",), "ci").value == {"password": "[redacted]", "note": 'Say "hi"\n', "key": "k", "empty": ""}
    assert client.call(QueryFact("pizzas")).facts == []


def test_one_namespace_shows_the_projects_facts(client):
    store, id_ = WorldModelStore(client), client.call(RecordFact("Staging is in Dublin.")).id
    assert [item.key for item in store.search(("worldmodel",), query="Where is staging?")] == [id_]
    assert store.get(("worldmodel",), id_).value["text"] == "Staging is in Dublin."
    with pytest.raises(UserError, match="read-only"):
        store.put(("worldmodel",), "k", {"text": "Staging is in Oslo."})
