"""Time an agent loop's calls, the LangGraph saver and store beside LangGraph's own, and an import.

    python -m benchmarks.integrations [--memories N ...]

It needs langgraph-checkpoint-sqlite.
"""

import argparse
import operator
import tempfile
import time
from functools import partial
from typing import Annotated, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.store.sqlite import SqliteStore

from benchmarks.interfaces import table
from tests.support.box import Box
from tests.support.importing import write_tables
from tests.support.loops import RULES, loop_in
from worldmodel.integrations.langgraph import WorldModelSaver, WorldModelStore
from worldmodel.ipc.loop import tool_use

ROUNDS = 200


class State(TypedDict):
    said: Annotated[list, operator.add]


def turns(saver, length, name):
    """Turns of a one-node graph, in threads of this length."""
    builder = StateGraph(State).add_node("answer", lambda state: {"said": ["An answer. " * 50]})
    graph = builder.add_edge(START, "answer").compile(checkpointer=saver)
    return lambda n: graph.invoke({"said": ["A question."]}, {"configurable": {"thread_id": f"{name}{n // length}"}})


def calls_of_turns(length):
    """For each turn, what a graph asks of its saver."""
    recorder, calls = InMemorySaver(), []

    def record(name, method, *args, **kwargs):
        calls[-1].append(operator.methodcaller(name, *args, **kwargs))
        return method(*args, **kwargs)

    for name in ("put", "put_writes", "get_tuple"):
        setattr(recorder, name, partial(record, name, getattr(recorder, name)))
    turn = turns(recorder, length, f"recorded-{length}-")
    for number in range(ROUNDS + 1):
        calls.append([])
        turn(number)
    return calls


def replay(calls, saver, number):
    for call in calls[number]:
        call(saver)


def time_saver(box, client):
    with SqliteSaver.from_conn_string(str(box.root / "graph.db")) as plain:
        savers, rows = {"Ours": WorldModelSaver(client), "SqliteSaver": plain, "InMemorySaver": InMemorySaver()}, {}
        for length in (20, 200):
            calls = calls_of_turns(length)
            rows[f"saving a turn of {length}"] = {name: partial(replay, calls, each) for name, each in savers.items()}
            rows[f"a whole turn of {length}"] = {
                name: turns(each, length, f"{length}-") for name, each in savers.items()
            }
        table("Saver, ms", list(savers), rows, ROUNDS)


def time_store(box, client):
    jobs = {
        "put": lambda store, n: store.put(("users",), f"k{n}", {"text": f"User {n} likes pizza"}),
        "get": lambda store, n: store.get(("users",), f"k{n}"),
        "search": lambda store, n: store.search(("users",), filter={"text": f"User {n} likes pizza"}),
    }
    with SqliteStore.from_conn_string(str(box.root / "store.db")) as plain:
        stores = {"Ours": WorldModelStore(client), "SqliteStore": plain}
        rows = {job: {name: partial(run, each) for name, each in stores.items()} for job, run in jobs.items()}
        table("Store, ms", list(stores), rows, ROUNDS)


def time_loop(loop):
    jobs = {
        "check": lambda n: loop.check(tool_use("shell", {"command": f"pytest -k case{n} && git status"})),
        "begin_turn": lambda n: loop.begin_turn(f"Why does job {n} fail?"),
        "report_turn": lambda n: loop.report_turn("", f"Job {n} lacks an index."),
    }
    table("Loop, ms", ["Ours"], {job: {"Ours": run} for job, run in jobs.items()}, ROUNDS)


def time_import(box, count):
    project, seconds = box.project(), []
    rows = [{"id": f"m{n}", "content": f"Service s{n} keeps its queue in region r{n % 97}."} for n in range(count)]
    write_tables(project / ".memctrl/memories.db", memories=rows)
    for _ in range(2):
        started = time.perf_counter()
        box.cli("import", "--from", "memctrl", cwd=project)
        seconds.append(time.perf_counter() - started)
    print(f"| {count:,} | {seconds[0]:.1f} | {seconds[1]:.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, nargs="*", default=[1000, 10_000])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as root, Box(root) as box:
        project = box.project(RULES)
        with box.client(project) as client, loop_in(box, project) as loop:
            time_saver(box, client)
            time_store(box, client)
            time_loop(loop)
        print("\n| Memories imported | First, s | Again, s |\n|---|---|---|")
        for count in args.memories:
            time_import(box, count)


if __name__ == "__main__":
    main()
