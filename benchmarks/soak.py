"""Play whole sessions from 30 agents in 50 projects, and watch the daemon's processes, its store and its checks.

    python -m benchmarks.soak COMMANDS.jsonl [--calls 1000000] [--minutes 18]

Agents edit files, commit, record and search, so indexing and consolidation run throughout. Five projects sync with a
teammate's daemon through a PostgreSQL of their own. Checks come one at a time with no pause, and beside them other
agents begin and end their turns. Months are pressed into minutes: a project is idle after 30 s, and the store keeps
a quarter as many events as there are calls, which at a million is the default.
"""

import argparse
import gc
import itertools
import json
import math
import random
import signal
import sqlite3
import sys
import tempfile
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.hooks import project_with, workload
from tests.support.box import Box, git
from tests.support.postgres import Member, Postgres, new_remote
from worldmodel.ipc.messages.daemon import DaemonStatus
from worldmodel.ipc.messages.team import GetTeam, JoinTeam, ShareWithTeam

AGENTS, PROJECTS, TEAMS, ROWS = 30, 50, 5, 20
CALLS_A_TURN, TURNS_A_SESSION, HOOKS_IN_A_ROW = (5, 195), (1, 15), 20
IDLE_SECONDS, REST_SECONDS, SLOW_MS = 30, 70, 20
PARTS = ("parser", "cache", "scheduler", "mailer", "ledger", "gateway", "importer", "session store")
COLUMNS = "Hooks|Seconds|Daemon, MB|Workers, MB|Relays, MB|Processes|Files|Threads|Projects|Indexes|Sessions"
COLUMNS += f"|Store, MB|WAL, MB|Check p50, ms|p99|Worst|Over {SLOW_MS}"
HEADING = f"\n| {COLUMNS.replace('|', ' | ')} |\n" + "|---" * (COLUMNS.count("|") + 1) + "|"


def play(agent, projects, teammates, pick):
    """Yield each step of an agent's life: a hook about a call, or a function that takes it on to its next turn."""

    def begin():
        agent.start()
        agent.prompt(f"Fix {topic}")

    def go_on():
        (agent.cwd / "src/work.py").write_text(f"def case_{pick.randrange(10_000)}():\n    return 1\n")
        agent.fire("Stop", last_assistant_message=f"I made a change to {topic}.")
        agent.prompt(f"Now try case {pick.randrange(10_000)}")

    def end():
        leave_traces(agent, topic, pick.choice(teammates))
        agent.fire("Stop", last_assistant_message=f"I fixed {topic}.")
        agent.fire("SessionEnd")

    while True:
        agent.cwd, calls = pick.choice(projects)
        topic = f"the {pick.choice(PARTS)}'s handling of case {pick.randrange(10_000)}"
        for turn in range(pick.randint(*TURNS_A_SESSION)):
            yield go_on if turn else begin
            for tool, arguments in pick.sample(calls, pick.randint(*CALLS_A_TURN)):
                call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(pick.random())}
                yield partial(agent.fire, "PreToolUse", **call)
                yield partial(agent.fire, "PostToolUse", **call, tool_response={"stdout": "ok"})
        yield end


def hooks_of(players, aside, notices):
    """Yield after each hook: a check's time in ms, or None. What lies between two turns is done by another thread."""
    ready, waiting = deque(players), deque()
    while True:
        if waiting and (not ready or waiting[0][0].done()):
            done, player = waiting.popleft()
            done.result()
            yield from (None, None)  # Each of those functions fires two hooks.
            ready.append(player)
        for step in itertools.islice(player := ready.popleft(), HOOKS_IN_A_ROW):
            if not isinstance(step, partial):
                waiting.append((aside.submit(step), player))
                break
            started = time.perf_counter()
            reply = step()
            yield (time.perf_counter() - started) * 1000 if step.args == ("PreToolUse",) else None
            notices.update(reply.notice.splitlines())
        else:
            ready.append(player)


def calls_in(root, commands):
    """Commands and edits as in the other benchmarks, and as many reads."""
    calls, files = workload(commands, root), itertools.cycle(sorted(root.glob("src/*.py")))
    return calls + [("Read", {"file_path": str(next(files))}) for _ in calls]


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
    return f"Rows {when}: {listed[0]}.\nFiles {when}, kB: {listed[1]}."


def soak(box, agents, hooks, calls, minutes):
    started, stock = time.monotonic(), []
    print(HEADING, flush=True)
    for row in range(1, ROWS + 1):
        times = sorted(filter(None, itertools.islice(hooks, calls // ROWS)))
        report(f"{calls // ROWS * row:,}", seconds := time.monotonic() - started, box, agents, times)
        if row == ROWS // 2:
            stock.append(take_stock(box, "half way"))
        if row < ROWS and seconds * (row + 1) / row > 60 * minutes:
            stock.append(f"It was cut short to end within {minutes:g} minutes.")
            break
    return [*stock, take_stock(box, "at the end")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path)
    parser.add_argument("--calls", type=int, default=1_000_000)
    parser.add_argument("--minutes", type=float, default=math.inf, help="make no calls after this long")
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that its daemons and its server are stopped too.
    sys.setswitchinterval(0.0002)
    commands = [json.loads(line)["command"] for line in args.commands.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as folder, Postgres(durable=True) as server, ExitStack() as stack:
        box, other_box = (stack.enter_context(Box(Path(folder, name))) for name in "ab")
        box.configure(f"[daemon]\nidle_seconds = {IDLE_SECONDS}\n[events]\nkeep_at_most = {args.calls // 4}")
        projects = [(root := project_with(box, 200), calls_in(root, commands)) for _ in range(PROJECTS)]
        teammates = list(join_teams(box, [root for root, _ in projects[:TEAMS]], other_box, server))
        agents = [stack.enter_context(box.agent(root)) for root, _ in projects[:AGENTS]]
        players = [play(agent, projects, teammates, random.Random(n)) for n, agent in enumerate(agents)]
        for agent in agents:
            agent.server.request("tools/list")
        gc.freeze()  # A collection here would be taken for a slow check.
        with ThreadPoolExecutor(1) as aside:
            notes = soak(box, agents, hooks_of(players, aside, notices := Counter()), args.calls, args.minutes)
        with box.client(projects[0][0]) as client:
            notes.append(f"One of the {TEAMS} teams shares {client.call(GetTeam()).shared_facts:,} facts.")
        notes.append(f"Warnings shown with a call: {dict(notices) or 'none'}.")
        complaints = [line for line in (box.state / "daemon.log").read_text().splitlines() if '"info"' not in line]
        print("", *notes, f"{len(complaints)} warnings were logged.", *complaints[:3], HEADING, sep="\n", flush=True)
        for agent in agents:
            agent.fire("SessionEnd")
        time.sleep(REST_SECONDS)
        print(f"\nHeld when idle: {report('Idle', REST_SECONDS, box, agents, [])}.")


if __name__ == "__main__":
    main()
