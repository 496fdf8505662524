"""Play whole sessions from 30 agents in 50 projects, and watch the daemon's processes, its store and its checks.

    python -m benchmarks.soak COMMANDS.jsonl [--calls 1000000]

Agents edit files, commit, record and search, so indexing and consolidation run throughout. Five projects sync with a
teammate's daemon through a PostgreSQL of their own. The agents take turns, so a check waits for the daemon's background
work and never for another check. Months are pressed into minutes: a project is idle after 30 s, and the store keeps a
quarter as many events as there are calls, which at a million is the default.
"""

import argparse
import itertools
import json
import random
import signal
import sqlite3
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

from benchmarks.hooks import project_with, workload
from tests.support.box import Box, git
from tests.support.postgres import Member, Postgres, new_remote
from worldmodel.ipc.messages.daemon import DaemonStatus
from worldmodel.ipc.messages.team import GetTeam, JoinTeam, ShareWithTeam

AGENTS, PROJECTS, TEAMS, CALLS_A_TURN, TURNS_A_SESSION, ROWS = 30, 50, 5, 40, 5, 20
IDLE_SECONDS, SLOW_MS = 30, 20
PARTS = ("parser", "cache", "scheduler", "mailer", "ledger", "gateway", "importer", "session store")
COLUMNS = "Hooks|Seconds|Daemon, MB|Workers, MB|Relays, MB|Processes|Files|Threads|Projects|Indexes|Sessions"
COLUMNS += f"|Store, MB|WAL, MB|Check p50, ms|p99|Worst|Over {SLOW_MS}"


def play(agent, projects, teammates, pick):
    """Yield after each hook: a check's time in ms, or None."""
    while True:
        agent.cwd, calls = pick.choice(projects)
        agent.start()
        yield None
        for _ in range(TURNS_A_SESSION):
            topic = f"the {pick.choice(PARTS)}'s handling of case {pick.randrange(10_000)}"
            agent.prompt(f"Fix {topic}")
            yield None
            for tool, arguments in pick.sample(calls, CALLS_A_TURN):
                call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(pick.random())}
                started = time.perf_counter()
                reply = agent.fire("PreToolUse", **call)
                yield (time.perf_counter() - started) * 1000
                assert not reply.notice, reply.notice
                agent.fire("PostToolUse", **call, tool_response={"stdout": "ok"})
                yield None
            (agent.cwd / "src/work.py").write_text(f"def case_{pick.randrange(10_000)}():\n    return 1\n")
            agent.fire("Stop", last_assistant_message=f"I fixed {topic}.")
            yield None
        leave_traces(agent, topic, pick.choice(teammates))
        agent.fire("SessionEnd")
        yield None


def leave_traces(agent, topic, teammate):
    """What a session does besides its hooks, and what a teammate does meanwhile."""
    for tool, arguments in (
        ("record_fact", {"text": f"A retry hides the fault in {topic}."}),
        ("query_fact", {"query": topic}),
        ("find_symbol", {"name": "ArgumentParser"}),
    ):
        agent.server.request("tools/call", name=tool, arguments=arguments)
    git(agent.cwd, "add", "-A")
    git(agent.cwd, "commit", "-q", "--allow-empty", "-m", f"Fix {topic}")
    teammate.call(ShareWithTeam((teammate.add(f"Billing depends on {topic}."),)))


def join_teams(box, roots, other_box, server):
    for root in roots:
        teammate = Member(other_box, new_remote(), "Bo").join(server.url())
        git(root, "remote", "add", "origin", f"https://{teammate.remote}.git")
        with box.client(root) as client:
            client.call(JoinTeam(server.url(), "Ada"))
        yield teammate


def megabytes(processes):
    """Resident and swapped. A page that several processes share is divided among them."""
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += (memory := process.memory_full_info()).pss + memory.swap
    return total / 1e6


def report(label, seconds, box, agents, times):
    with box.client(box.root) as client:
        loaded = client.call(DaemonStatus()).loaded
    daemon = psutil.Process(box.pid)
    workers, relays = daemon.children(recursive=True), [psutil.Process(each.server.process.pid) for each in agents]
    cells = [seconds, sum(getattr(daemon.memory_full_info(), name) for name in ("rss", "swap")) / 1e6]
    cells += [megabytes(workers), megabytes(relays), 1 + len(workers), daemon.num_fds(), daemon.num_threads()]
    cells += [loaded.get(part, 0) for part in ("Projects", "Indexer", "Sessions")]
    cells += [(box.state / name).stat().st_size / 1e6 for name in ("worldmodel.db", "worldmodel.db-wal")]
    latency = [f"{times[int(share * (len(times) - 1))]:.2f}" if times else "" for share in (0.5, 0.99, 1)]
    slow = sum(each > SLOW_MS for each in times)
    print("|", " | ".join([label, *(f"{cell:.0f}" for cell in cells), *latency, str(slow)]), "|", flush=True)
    return loaded


def take_stock(box, when):
    with closing(sqlite3.connect(f"file:{box.state}/worldmodel.db?mode=ro", uri=True)) as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        rows = Counter({name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables})
    sizes = Counter()
    for path in box.state.rglob("*"):
        with suppress(FileNotFoundError):
            sizes[path.relative_to(box.state).parts[0]] += path.stat().st_size // 1000
    listed = [", ".join(f"{name} {n:,}" for name, n in each.most_common() if n > 9) for each in (rows, sizes)]
    return f"\nRows {when}: {listed[0]}.\nFiles {when}, kB: {listed[1]}."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path)
    parser.add_argument("--calls", type=int, default=1_000_000)
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that its daemons and its server are stopped too.
    commands = [json.loads(line)["command"] for line in args.commands.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as server, ExitStack() as stack:
        box, other_box = (stack.enter_context(Box(Path(folder, name))) for name in "ab")
        box.configure(f"[daemon]\nidle_seconds = {IDLE_SECONDS}\n[events]\nkeep_at_most = {args.calls // 4}")
        projects = [(root := project_with(box, 200), workload(commands, root)) for _ in range(PROJECTS)]
        teammates = list(join_teams(box, [root for root, _ in projects[:TEAMS]], other_box, server))
        agents = [stack.enter_context(box.agent(root)) for root, _ in projects[:AGENTS]]
        players = [play(agent, projects, teammates, random.Random(n)) for n, agent in enumerate(agents)]
        hooks, started, stock = stagger(players), time.monotonic(), []
        print("|", COLUMNS.replace("|", " | "), "|\n" + "|---" * (COLUMNS.count("|") + 1) + "|", flush=True)
        for row in range(1, ROWS + 1):
            times = sorted(filter(None, itertools.islice(hooks, args.calls // ROWS)))
            report(f"{args.calls // ROWS * row:,}", time.monotonic() - started, box, agents, times)
            if row in (ROWS // 2, ROWS):
                stock.append(take_stock(box, "at the end" if row == ROWS else "half way"))
        with box.client(projects[0][0]) as client:
            stock.append(f"\nOne of the {TEAMS} teams shares {client.call(GetTeam()).shared_facts:,} facts.")
        for agent in agents:
            agent.fire("SessionEnd")
        time.sleep(2 * IDLE_SECONDS + 10)
        loaded = report("Idle", time.monotonic() - started, box, agents, [])
        complaints = [line for line in (box.state / "daemon.log").read_text().splitlines() if '"info"' not in line]
        print(
            *stock, f"Held when idle: {loaded}.", f"{len(complaints)} warnings were logged.", *complaints[:3], sep="\n"
        )


def stagger(players):
    """Each round's speakers are drawn by lot, so that the agents do not all end their turns at once."""
    pick = random.Random(0)
    while True:
        yield from map(next, pick.choices(players, range(AGENTS, 2 * AGENTS), k=1000))


if __name__ == "__main__":
    main()
