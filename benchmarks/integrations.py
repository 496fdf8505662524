"""Time the HTTP front, an agent loop's calls, the LangGraph saver and an import.

    unshare -n sh -c 'ip link set lo up; python -m benchmarks.integrations [--world-model VENV] [--memories N]'

It needs langgraph-checkpoint-sqlite. Contenders take turns, so that a noisy moment falls on each alike.
"""

import argparse
import json
import operator
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Annotated, TypedDict

import psutil
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph

from tests.support.box import Box, eventually
from tests.support.importing import write_tables
from tests.support.loops import RULES, loop_in
from worldmodel.integrations.langgraph import WorldModelSaver
from worldmodel.ipc.loop import tool_use

PEER_PORT = 18765
ROUNDS = 200


def race(contenders):
    times = {name: [] for name in contenders}
    for number in range(ROUNDS):
        for name, run in contenders.items():
            started = time.perf_counter()
            run(number)
            times[name].append(time.perf_counter() - started)
    for name, seconds in times.items():
        print(f"| {name} | {1000 * statistics.median(seconds):.2f} ms |")


class Remote:
    """One kept-alive connection, after MCP's handshake."""

    def __init__(self, address, path, token=""):
        self.connection, self.path = HTTPConnection(address), path
        self.headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        self.headers |= {"Authorization": f"Bearer {token}", "MCP-Protocol-Version": "2025-06-18"}
        about = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "b", "version": "1"}}
        self.post(path, {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": about})
        self.post(path, {"jsonrpc": "2.0", "method": "notifications/initialized"})

    def post(self, path, body):
        self.connection.request("POST", path, json.dumps(body).encode(), self.headers)
        answer = self.connection.getresponse()
        if session := answer.getheader("mcp-session-id"):
            self.headers["Mcp-Session-Id"] = session
        said = answer.read()
        assert answer.status < 300 and b'"isError":true' not in said, said

    def tool(self, name, arguments):
        call = {"jsonrpc": "2.0", "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        return lambda number: self.post(self.path, call | {"id": number + 1})


def start_peer(stack, venv, box, project):
    env = box.env | {"WORLD_MODEL_TRANSPORT": "http", "WORLD_MODEL_HTTP_HOST": "127.0.0.1"}
    argv = [venv / "bin/python", "-m", "world_model_server.server"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    peer = stack.enter_context(
        subprocess.Popen(argv, cwd=project, env=env | {"WORLD_MODEL_HTTP_PORT": str(PEER_PORT)}, **quiet)
    )
    stack.callback(peer.terminate)

    def connected():
        with suppress(ConnectionError):
            return Remote(f"127.0.0.1:{PEER_PORT}", "/mcp/")

    return eventually(connected, 60)


def time_http(box, venv):
    project = box.project(RULES)
    address = box.json("http", "on", "--port", "0")["url"].removeprefix("http://")
    ours = Remote(address, "/mcp", box.cli("token", "create", "benchmark", cwd=project).strip())
    print(f"| The daemon's memory with HTTP on | {psutil.Process(box.pid).memory_info().rss >> 20} MB |")
    name, arguments = "get_constraints", {"file_path": "src/a.py"}
    with ExitStack() as stack:
        contenders = {
            f"`{name}`, JSON route": lambda _: ours.post(f"/api/{name}", arguments),
            f"`{name}`, MCP over HTTP": ours.tool(name, arguments),
        }
        if venv:
            peer = start_peer(stack, venv, box, project)
            contenders[f"`{name}`, world-model-mcp over HTTP"] = peer.tool(name, arguments)
        race(contenders)


def time_frameworks(box):
    class State(TypedDict):
        said: Annotated[list, operator.add]

    def turns(saver):
        builder = StateGraph(State).add_node("answer", lambda state: {"said": ["An answer. " * 50]})
        graph = builder.add_edge(START, "answer").compile(checkpointer=saver)
        return lambda number: graph.invoke({"said": ["A question."]}, {"configurable": {"thread_id": number // 20}})

    project = box.project(RULES)
    with (
        loop_in(box, project) as loop,
        box.client(project) as client,
        SqliteSaver.from_conn_string(str(box.root / "graph.db")) as plain,
    ):
        race({"`Loop.check`": lambda n: loop.check(tool_use("shell", {"command": f"pytest -k case{n} && git status"}))})
        race({"`Loop.report_turn`": lambda n: loop.report_turn(f"Why does job {n} fail?", "It lacks an index.")})
        race(
            {
                "A graph's turn, `WorldModelSaver`": turns(WorldModelSaver(client)),
                "A graph's turn, `SqliteSaver`": turns(plain),
            }
        )


def time_import(box, count):
    project = box.project()
    rows = [{"id": f"m{n}", "content": f"Service s{n} keeps its queue in region r{n % 97}."} for n in range(count)]
    write_tables(project / ".memctrl/memories.db", memories=rows)
    for occasion in ("Importing", "Importing again"):
        started = time.perf_counter()
        box.cli("import", "--from", "memctrl", cwd=project)
        print(f"| {occasion} {count:,} memories | {time.perf_counter() - started:.1f} s |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--world-model", type=Path)
    parser.add_argument("--memories", type=int, default=10_000)
    args = parser.parse_args()
    print("| What | Median |\n|---|---|")
    with tempfile.TemporaryDirectory() as root, Box(root) as box:
        time_http(box, args.world_model)
        time_frameworks(box)
        time_import(box, args.memories)


if __name__ == "__main__":
    main()
