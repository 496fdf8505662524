"""Play whole sessions from 30 agents in 50 projects, and watch the daemon's memory, its store and its checks.

    python -m benchmarks.soak COMMANDS.jsonl [--calls 100000]

The agents take turns, so a check waits for the daemon's own background work and never for another check.
"""

import argparse
import itertools
import json
import random
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.hooks import project_with, workload
from tests.support.box import Box

AGENTS, PROJECTS, CALLS_A_TURN, TURNS_A_SESSION, ROWS = 30, 50, 40, 5, 5


def play(agent, projects, pick):
    """Yield after each hook: a check's time in ms, or None."""
    for number in itertools.count():
        agent.cwd, calls = pick.choice(projects)
        agent.start()
        for turn in range(TURNS_A_SESSION):
            agent.prompt(f"Fix the parser's handling of case {number}-{turn}")
            for tool, arguments in pick.sample(calls, CALLS_A_TURN):
                call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(pick.random())}
                started = time.perf_counter()
                reply = agent.fire("PreToolUse", **call)
                yield (time.perf_counter() - started) * 1000
                assert not reply.notice, reply.notice
                agent.fire("PostToolUse", **call, tool_response={"stdout": "ok"})
                yield None
            agent.fire("Stop", last_assistant_message=f"Case {number}-{turn} is handled.")
        agent.fire("SessionEnd")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path)
    parser.add_argument("--calls", type=int, default=100_000)
    args = parser.parse_args()
    commands = [json.loads(line)["command"] for line in args.commands.read_text().splitlines()]
    with ExitStack() as stack:
        box = stack.enter_context(Box(stack.enter_context(tempfile.TemporaryDirectory())))
        projects = [(root := project_with(box, 200), workload(commands, root)) for _ in range(PROJECTS)]
        agents = [stack.enter_context(box.agent(box.root)) for _ in range(AGENTS)]
        players = itertools.cycle([play(agent, projects, random.Random(n)) for n, agent in enumerate(agents)])
        print("| Hooks | Daemon, MB | Its children | Store | Check p50, ms | p99 | Worst |\n" + "|---" * 7 + "|")
        for row in range(1, ROWS + 1):
            times = sorted(filter(None, map(next, itertools.islice(players, args.calls // ROWS))))
            daemon = psutil.Process(box.pid)
            sizes = [daemon.memory_info().rss, sum(child.memory_info().rss for child in daemon.children())]
            sizes.append(sum(path.stat().st_size for path in box.state.glob("worldmodel.db*")))
            cells = [f"{args.calls // ROWS * row:,}", *(f"{size / 1e6:.0f}" for size in sizes)]
            cells += [f"{times[int(share * (len(times) - 1))]:.1f}" for share in (0.5, 0.99, 1)]
            print(f"| {' | '.join(cells)} |", flush=True)
        complaints = [line for line in (box.state / "daemon.log").read_text().splitlines() if '"info"' not in line]
        print(f"\n{len(complaints)} warnings or errors were logged.", *complaints[:3], sep="\n")


if __name__ == "__main__":
    main()
