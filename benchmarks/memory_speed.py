"""Time all that can be asked of memory, and checks meanwhile, beside the peers.

    python -m benchmarks.memory_speed SENTENCES.txt [--sizes 10000 100000] [--world-model VENV] [--memctrl VENV]

SENTENCES.txt holds one distinct sentence a line, and 3,000 more than the largest size: those make the queries.
The peers are timed at the first size. Neither can import, so their facts are written straight into their tables.
"""

import argparse
import json
import multiprocessing
import re
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path

import psutil

from tests.support.box import Box, Mcp, eventually
from worldmodel.ipc.messages.memory import GetHealthReport, QueryFact

QUERIES = 300
CHECK_PAUSE = 0.003
SECONDS_A_ROW = 5


def timed(call, inputs):
    times = []
    for each in inputs:
        started = time.perf_counter()
        call(each)
        times.append(time.perf_counter() - started)
        if len(times) > 2 and sum(times) > SECONDS_A_ROW:
            break
    return times


def spread(times, high=95):
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    return f"{cuts[49] * 1000:.2f} / {cuts[high - 1] * 1000:.2f}"


def keep_checking(box, project, ready, stop, results):
    times = []
    with box.agent(project) as agent:
        timed(agent.bash, ["git status"] * 20)
        ready.set()
        while not stop.wait(CHECK_PAUSE):
            times += timed(agent.bash, ["git status"])
    results.put(times)


@contextmanager
def checks_meanwhile(box, project, figures, name):
    """Another agent, in a process of its own, has its calls checked."""
    context = multiprocessing.get_context("fork")
    ready, stop, results = context.Event(), context.Event(), context.Queue()
    checker = context.Process(target=keep_checking, args=(box, project, ready, stop, results))
    checker.start()
    ready.wait()
    try:
        yield
    finally:
        stop.set()
        figures[f"Check {name}, p50 / p99 ms"] = spread(results.get(), 99)
        checker.join()


def plain_fts5(texts, queries):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE facts USING fts5(text, tokenize=porter)")
    db.executemany("INSERT INTO facts VALUES (?)", zip(texts))

    def search(query):
        either = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        db.execute("SELECT text FROM facts WHERE facts MATCH ? ORDER BY rank LIMIT 10", [either]).fetchall()

    return timed(search, queries)


def resident(box):
    """The daemon and the librarian. The workers of an import leave after half a minute."""
    daemon = psutil.Process(box.pid)
    lasting = [daemon, *(child for child in daemon.children() if "shelves" in " ".join(child.cmdline()))]
    return " + ".join(f"{process.memory_info().rss / 1e6:.0f}" for process in lasting)


class Inputs:
    def __init__(self, unseen):
        self.queries = [" ".join(text.split()[:12]) for text in unseen[:QUERIES]]
        self.keywords = [" ".join(re.findall(r"[a-z]{4,}", query)[:3]) or "none" for query in self.queries]
        words = " ".join(unseen[QUERIES:]).split()
        self.prompts = [" ".join(words[start : start + 300]) for start in range(0, 30_000, 300)]
        self.statements = unseen[-QUERIES:]


def tool_times(server, calls):
    """`calls` maps a row's name to a tool and the arguments of each call."""

    def call(tool, arguments):
        assert not (result := server.request("tools/call", name=tool, arguments=arguments)).get("isError"), result

    tool, (warm_up, *_) = next(iter(calls.values()))
    call(tool, warm_up)
    return {name: spread(timed(partial(call, tool), each)) for name, (tool, each) in calls.items()}


def shared_calls(inputs, injection):
    """The tools that world-model-mcp has under the same names."""
    decision = {"session_id": "s", "decision_type": "approval"}
    return {
        "Query, 12 words": ("query_fact", [{"query": query} for query in inputs.queries]),
        "Query, 3 keywords": ("query_fact", [{"query": query} for query in inputs.keywords]),
        "Record a decision": ("record_decision", [decision | {"reasoning": text} for text in inputs.queries[:100]]),
        "Find contradictions": ("find_contradictions", [{}] * 50),
        "Context for a session": ("get_injection_context", [injection] * 50),
        "Health report": ("get_health_report", [{}] * 50),
    }


def time_import(box, project, texts, figures):
    (box.root / "facts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    with checks_meanwhile(box, project, figures, "alone"):
        time.sleep(2)
    with checks_meanwhile(box, project, figures, "during import"):
        (took,) = timed(lambda path: box.cli("import", path, cwd=project), [box.root / "facts.jsonl"])
    figures["Import, s"] = f"{took:.1f}"
    with box.client(project) as client:
        examined = lambda: time.sleep(0.5) or not client.call(GetHealthReport()).unexamined  # noqa: E731
        figures["Then, finding contradictions, s"] = f"{timed(partial(eventually, examined), [300])[0]:.0f}"


def ours(box, texts, inputs):
    project, figures = box.project({"AGENTS.md": "- Use `pnpm`, not `npm`."}), {}
    with box.mcp(project, "all") as server, box.agent(project) as agent, box.client(project) as client:
        time_import(box, project, texts, figures)
        record = {"Record a fact": ("record_fact", [{"text": text} for text in inputs.statements])}
        figures |= tool_times(server, shared_calls(inputs, {}) | record)
        figures["Query, Python client"] = spread(timed(lambda query: client.call(QueryFact(query)), inputs.queries))
        figures["Query, plain FTS5 OR in process"] = spread(plain_fts5(texts, inputs.queries[:100]))
        with checks_meanwhile(box, project, figures, "during recall"):
            timed(lambda query: server.call("query_fact", query=query), inputs.queries * 3)
        figures["Session start hook (a process)"] = spread(timed(agent.start, ["startup"] * 20))
        figures["12-word prompt hook"] = spread(timed(agent.prompt, inputs.queries[:100]))
        figures["300-word prompt hook"] = spread(timed(agent.prompt, inputs.prompts))
        command = lambda query: box.cli("query", "--", query, cwd=project)  # noqa: E731
        figures["`worldmodel query`"] = spread(timed(command, inputs.queries[:10]))
        figures["Daemon + librarian, MB"] = resident(box)
        figures["Export, s"] = f"{timed(partial(box.cli, cwd=project), ['export'])[0]:.1f}"
    box.stop()
    with box.client(project) as client:
        figures["First search after a restart, s"] = f"{timed(client.call, [QueryFact('cold')])[0]:.1f}"
    return figures


def fill(folder, name, statement, texts):
    (path,) = folder.rglob(name)
    with closing(sqlite3.connect(path)) as db, db:
        db.executemany(statement, [(f"fact-{n}", text, datetime.now().isoformat()) for n, text in enumerate(texts)])


def world_model(box, texts, inputs, venv):
    project = box.project()
    with Mcp([venv / "bin/python", "-m", "world_model_server.server"], project, box.env) as server:
        server.request("tools/call", name="get_health_report", arguments={})
        statement = """INSERT INTO facts (id, fact_text, valid_at, created_at, status, entity_ids, evidence_type,
                       evidence_path, confidence) VALUES (?1, ?2, ?3, ?3, 'canonical', '[]', 'session', 's', 1)"""
        fill(project, "facts.db", statement, texts)
        calls = shared_calls(inputs, {"event_type": "SessionStart"})
        # Punctuation in a query is an SQL error there.
        calls["Query, 12 words"][1][:] = [{"query": " ".join(re.findall(r"[a-z]+", q))} for q in inputs.queries]
        return tool_times(server, calls)


def memctrl(box, texts, inputs, venv):
    # `memctrl serve` prints a banner into the protocol's stream.
    serve = "import asyncio, memctrl.mcp_server as server; asyncio.run(server.serve_mcp())"
    with Mcp([venv / "bin/python", "-c", serve], box.project(), box.env) as server:
        server.request("tools/call", name="memctrl_add", arguments={"content": "First", "layer": "project"})
        statement = """INSERT INTO memories (id, content, created_at, layer, source, confidence, tags)
                       VALUES (?, ?, ?, 'project', 'mcp', 1, '[]')"""
        fill(box.root, "memories.db", statement, texts)
        added = [{"content": text, "layer": "project"} for text in inputs.statements]
        asked = [{"query": query} for query in inputs.queries]
        return tool_times(
            server, {"Record a fact": ("memctrl_add", added), "Query, 12 words": ("memctrl_query", asked)}
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--world-model", type=Path, metavar="VENV")
    parser.add_argument("--memctrl", type=Path, metavar="VENV")
    args = parser.parse_args()
    sentences, columns = args.sentences.read_text().splitlines(), {}
    runs = {f"{size:,} facts": (ours, size) for size in args.sizes}
    for name, run, venv in (("world-model-mcp", world_model, args.world_model), ("memctrl", memctrl, args.memctrl)):
        runs |= {name: (partial(run, venv=venv), args.sizes[0])} if venv else {}
    for name, (run, size) in runs.items():
        with tempfile.TemporaryDirectory() as folder, Box(folder) as box:
            columns[name] = run(box, sentences[:size], Inputs(sentences[-3000:]))
    print("| p50 / p95 ms, unless named |", " | ".join(columns), "|\n|---|" + "---|" * len(columns))
    for name in next(iter(columns.values())):
        print(f"| {name} |", " | ".join(column.get(name, "") for column in columns.values()), "|")


if __name__ == "__main__":
    main()
