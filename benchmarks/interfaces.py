"""Time the same work through the CLI, MCP, Python and HTTP, beside world-model-mcp, at two sizes.

    unshare -n sh -c 'ip link set lo up; python -m benchmarks.interfaces SENTENCES.txt [--world-model VENV]'

SENTENCES.txt holds one distinct sentence a line, and both products get the same ones as facts. Contenders take turns,
so that a noisy moment falls on each alike.
"""

import argparse
import json
import select
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

import msgspec

from tests.support.box import BIN, Box, Mcp, eventually
from tests.support.facts import jsonl
from worldmodel.daemon.table import OPERATIONS
from worldmodel.discovery import modules

PEER_PORT = 18765
PATIENCE_SECONDS = 2
"""A contender that has taken this long at one job sits out the remaining rounds."""
SERVER = ("-m", "world_model_server.server")
FILES = {
    "AGENTS.md": "".join(f"- Never run `tool{number}`.\n" for number in range(50)),
    "src/shop.py": "def total(cart):\n    return sum(cart)\n",
}
FILE = {"file_path": "src/shop.py"}
# The tools that the peer has too, with the arguments that it needs besides ours.
PEER_TOOLS = {
    "query_fact": {},
    "get_constraints": {},
    "validate_change": {"change_type": "edit"},
    "get_context_for_action": {"action_type": "edit"},
    "simulate_change": {"change_description": "rename"},
    "find_contradictions": {},
}
PEER_COMMANDS = ("--help", "status", "query parser", "health")
COMMANDS = (*PEER_COMMANDS, "add", "list", "log", "constraints", "explain ls", "statusline", "timeline", "tree")


def medians(contenders, rounds):
    """In milliseconds. Each contender is given the round's number, and the first round only warms it."""
    times = {name: [] for name in contenders}
    for number in range(rounds + 1):
        for name, run in contenders.items():
            if number < 2 or sum(times[name]) < PATIENCE_SECONDS:
                started = time.perf_counter()
                run(number)
                times[name].append(time.perf_counter() - started)
    return {name: 1000 * statistics.median(seconds[1:]) for name, seconds in times.items()}


def table(title, columns, rows, rounds):
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, contenders in rows.items():
        found = medians(contenders, rounds)
        cells = (f"{found[each]:.{2 if found[each] < 10 else 0}f}" if each in found else "" for each in columns)
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


class Remote:
    """One kept-alive connection, after MCP's handshake."""

    def __init__(self, address, path, token=""):
        self.connection, self.path, self.calls = HTTPConnection(address), path, 0
        self.headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        self.headers |= {"Authorization": f"Bearer {token}", "MCP-Protocol-Version": "2025-06-18"}
        about = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "b", "version": "1"}}
        self.request("initialize", **about)
        self.post(path, {"jsonrpc": "2.0", "method": "notifications/initialized"})

    def post(self, path, body):
        if self.connection.sock and select.select([self.connection.sock], [], [], 0)[0]:
            self.connection.close()  # The server has hung up on an idle connection.
        self.connection.request("POST", path, json.dumps(body).encode(), self.headers)
        answer = self.connection.getresponse()
        if session := answer.getheader("mcp-session-id"):
            self.headers["Mcp-Session-Id"] = session
        said = answer.read()
        assert answer.status < 300, said
        return said

    def request(self, method, /, **params):
        self.calls += 1
        said = self.post(self.path, {"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params})
        return json.loads(said[said.index(b"{") :])["result"]


def call_tool(server, extra, name, arguments):
    result = server.request("tools/call", name=name, arguments=arguments | extra.get(name, {}))
    assert not result.get("isError") and not result["content"][0]["text"].startswith("Error"), result


def our_fronts(stack, box, project):
    address = box.json("http", "on", "--port", "0")["url"].removeprefix("http://")
    remote = Remote(address, "/mcp", box.cli("token", "create", project.name, cwd=project).strip())
    client = stack.enter_context(box.client(project, agent="benchmark"))
    modules("worldmodel.daemon.features")
    return {
        "Python": lambda name, arguments: client.call(msgspec.convert(arguments, OPERATIONS[name].request)),
        "MCP": partial(call_tool, stack.enter_context(box.mcp(project)), {}),
        "HTTP": lambda name, arguments: remote.post(f"/api/{name}", arguments),
        "MCP over HTTP": partial(call_tool, remote, {}),
    }


def peer_fronts(stack, venv, env, project, facts):
    argv, quiet = [venv / "bin/python", *SERVER], {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    stdio = stack.enter_context(Mcp(argv, project, env))
    call_tool(stdio, {}, "query_fact", {"query": "make the store"})
    with closing(sqlite3.connect(project / ".claude/world-model/facts.db")) as db, db:
        db.executemany(
            """INSERT INTO facts (id, fact_text, valid_at, status, entity_ids, evidence_type, evidence_path, created_at)
               VALUES (?, ?, datetime(), 'canonical', '[]', 'session', 'benchmark', datetime())""",
            [(f"f{number}", text) for number, text in enumerate(facts)],
        )
    http = {"WORLD_MODEL_TRANSPORT": "http", "WORLD_MODEL_HTTP_HOST": "127.0.0.1", "WORLD_MODEL_HTTP_PORT": PEER_PORT}
    server = subprocess.Popen(argv, cwd=project, env=env | {name: str(each) for name, each in http.items()}, **quiet)
    stack.callback(stack.enter_context(server).terminate)

    def connected():
        with suppress(ConnectionError):
            return Remote(f"127.0.0.1:{PEER_PORT}", "/mcp/")

    return {
        "Peer, MCP": partial(call_tool, stdio, PEER_TOOLS),
        "Peer, over HTTP": partial(call_tool, eventually(connected, 60), PEER_TOOLS),
    }


def time_tools(title, fronts, facts, rounds):
    serial = iter(range(10**9))
    known = fronts["Python"]("record_fact", {"text": "Staging runs in Dublin."}).id
    tools = {
        "query_fact": lambda n: {"query": " ".join(filter(str.isalpha, facts[n].split()[:4])) or "value"},
        "get_constraints": lambda n: FILE,
        "validate_change": lambda n: FILE | {"proposed_content": f"def total(cart):\n    return {n}\n"},
        "get_context_for_action": lambda n: FILE,
        "simulate_change": lambda n: FILE,
        "find_contradictions": lambda n: {},
        "find_symbol": lambda n: {"name": "total"},
        "trace_fact": lambda n: {"id": known},
        "record_fact": lambda n: {"text": facts[-next(serial) - 1]},
    }

    def timed(front, name, number):
        front(name, tools[name](number))

    rows = {
        name: {
            how: partial(timed, front, name) for how, front in fronts.items() if name in PEER_TOOLS or "Peer" not in how
        }
        for name in tools
    }
    table(title, list(fronts), rows, rounds)


def time_commands(title, box, project, venv, rounds):
    def run(program, line, number):
        words = [*line.split(), f"Job {number} of {project.name} is slow"] if line == "add" else line.split()
        subprocess.run([program, *words], cwd=project, env=box.env, input=b"", capture_output=True, check=True)

    floors = ("-c pass", "-c __import__('msgspec'),__import__('argparse')")
    rows = {f"python {line}": {"Ours": partial(run, sys.executable, line)} for line in floors}
    rows |= {line: {"Ours": partial(run, BIN / "worldmodel", line)} for line in COMMANDS}
    for line in PEER_COMMANDS if venv else ():
        rows[line]["Peer"] = partial(run, venv / "bin/world-model", line)
    table(title, ["Ours", "Peer"], rows, rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--world-model", type=Path, metavar="VENV")
    parser.add_argument("--facts", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--rounds", type=int, default=30, help="for a tool; a command gets a quarter of them")
    args = parser.parse_args()
    sentences = args.sentences.read_text().splitlines()
    for size in args.facts:
        with tempfile.TemporaryDirectory() as root, Box(root) as box, ExitStack() as stack:
            project, title = box.project(FILES), f"{size:,} facts, ms"
            box.cli("import", "-", cwd=project, input=jsonl(*({"text": text} for text in sentences[:size])))
            box.cli("seed", cwd=project)
            fronts = our_fronts(stack, box, project)
            if args.world_model:
                fronts |= peer_fronts(stack, args.world_model, box.env, project, sentences[:size])
            time_tools(title, fronts, sentences, args.rounds)
            time_commands(title, box, project, args.world_model, args.rounds // 4)


if __name__ == "__main__":
    main()
