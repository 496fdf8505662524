"""Time import, recall, the prompt hook and writes, and checks meanwhile, beside a plain FTS5 OR query.

    python -m benchmarks.memory_speed SENTENCES.txt [--sizes 10000 100000] [--memctrl VENV]

SENTENCES.txt holds one distinct sentence a line, and 3,000 more than the largest size: those make the queries.
"""

import argparse
import json
import multiprocessing
import re
import sqlite3
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.support.box import Box, Mcp, eventually
from worldmodel.ipc.messages.memory import GetHealthReport, QueryFact

QUERIES = 300
CHECK_PAUSE = 0.003


def timed(call, inputs):
    times = []
    for each in inputs:
        started = time.perf_counter()
        call(each)
        times.append(time.perf_counter() - started)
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


def measure(box, texts, unseen):
    queries = [" ".join(text.split()[:12]) for text in unseen[:QUERIES]]
    words = " ".join(unseen[QUERIES:]).split()
    prompts = [" ".join(words[start : start + 300]) for start in range(0, 30_000, 300)]
    project, figures = box.project({"AGENTS.md": "- Use `pnpm`, not `npm`."}), {}
    (box.root / "facts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    with box.mcp(project) as server, box.agent(project) as agent, box.client(project) as client:
        with checks_meanwhile(box, project, figures, "alone"):
            time.sleep(3)
        with checks_meanwhile(box, project, figures, "during import"):
            (took,) = timed(lambda path: box.cli("import", path, cwd=project), [box.root / "facts.jsonl"])
        figures["Import, s"] = f"{took:.1f}"
        (took,) = timed(lambda _: eventually(lambda: time.sleep(1) or not examining(client), 300), [None])
        figures["Then, finding contradictions, s"] = f"{took:.0f}"
        ask = lambda query: server.call("query_fact", query=query, limit=10)  # noqa: E731
        ask("warm up")
        figures["query_fact, p50 / p95 ms"] = spread(timed(ask, queries))
        figures["Python client, p50 / p95 ms"] = spread(timed(lambda query: client.call(QueryFact(query)), queries))
        figures["Plain FTS5 OR, p50 / p95 ms"] = spread(plain_fts5(texts, queries[:100]))
        with checks_meanwhile(box, project, figures, "during recall"):
            timed(ask, queries * 3)
        figures["Session start, p50 / p95 ms"] = spread(timed(agent.start, ["startup"] * 20))
        figures["300-word prompt hook, p50 / p95 ms"] = spread(timed(agent.prompt, prompts))
        record = lambda text: server.call("record_fact", text=text)  # noqa: E731
        figures["record_fact, p50 / p95 ms"] = spread(timed(record, unseen[-QUERIES:]))
        figures["`worldmodel query`, p50 / p95 ms"] = spread(
            timed(lambda query: box.cli("query", "--", query, cwd=project), queries[:20])
        )
        figures["Daemon + librarian, MB"] = resident(box)
    box.stop()
    with box.client(project) as client:
        figures["First search after a restart, s"] = f"{timed(client.call, [QueryFact('cold')])[0]:.1f}"
    return figures


def examining(client):
    return client.call(GetHealthReport()).unexamined


def memctrl(box, venv, texts, unseen):
    # `memctrl serve` prints a banner into the protocol's stream.
    serve = "import asyncio, memctrl.mcp_server as server; asyncio.run(server.serve_mcp())"
    with Mcp([venv / "bin/python", "-c", serve], box.project(), box.env) as server:

        def call(tool, **arguments):
            assert not server.request("tools/call", name=tool, arguments=arguments).get("isError")

        writes = timed(lambda text: call("memctrl_add", content=text, layer="project"), texts)
        reads = timed(lambda text: call("memctrl_query", query=" ".join(text.split()[:12])), unseen[:10])
    return {"memctrl_add, p50 / p95 ms": spread(writes), "memctrl_query, p50 / p95 ms": spread(reads)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--memctrl", type=Path, metavar="VENV", help="timed at the first size")
    args = parser.parse_args()
    sentences, columns = args.sentences.read_text().splitlines(), []
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as folder, Box(folder) as box:
            figures = measure(box, sentences[:size], sentences[-3000:])
            if args.memctrl and not columns:
                figures |= memctrl(box, args.memctrl, sentences[:size], sentences[-3000:])
            columns.append(figures)
    print("| Facts |", " | ".join(f"{size:,}" for size in args.sizes), "|\n|---|" + "---|" * len(columns))
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column.get(name, "") for column in columns), "|")


if __name__ == "__main__":
    main()
