"""Time a transcript import, what learning adds to hooks, and checks while consolidation runs.

    python -m benchmarks.learning_speed TRANSCRIPTS [--copies 5]

TRANSCRIPTS is a folder of Claude Code's transcripts. Each copy of it gets ids, times and words of its own.
"""

import argparse
import json
import re
import resource
import statistics
import tempfile
import threading
import time
from pathlib import Path

import psutil

from tests.support.box import Box
from tests.support.sessions import GREEN, RED, edit, reply, run
from worldmodel.ipc.messages.learning import Reflect

ROUNDS = 150
PROMPT = (
    "The export of invoices to the ledger is slow since last week. Find out why, and tell me what you would change."
)
ANSWER = "The export reads every invoice once for each line of the ledger, so its time grows with the square. " * 10


def copy_transcripts(source, target, copies):
    for number in range(copies):
        for file in source.rglob("*.jsonl"):
            text = re.sub(rb'("sessionId":"|"toolu_|"text":"(?=\w))', rb"\g<1>%d" % number, file.read_bytes())
            path = target / str(number) / file.relative_to(source)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.replace(b'"timestamp":"202', b'"timestamp":"%d' % (201 - number)))


def cpu_seconds(box):
    return sum(psutil.Process(box.pid).cpu_times()[:2]) + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def time_import(scratch, folder):
    with Box(scratch) as box:
        box.cli("daemon", "start")
        time.sleep(1)
        cpu, started = cpu_seconds(box), time.perf_counter()
        first = box.json("import", "--from", "claude-code", folder)
        seconds, cpu = time.perf_counter() - started, cpu_seconds(box) - cpu
        second = box.json("import", "--from", "claude-code", folder)
    size, events = first["bytes"] / 1e6, [sum(each["events"].values()) for each in (first, second)]
    print(f"| {size:.0f} MB | {seconds:.2f} | {size / seconds:.0f} | {size / cpu:.0f} | {events[0]:,} | {events[1]} |")


def timed(action):
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000


def time_hooks(scratch):
    """The two take turns, so that a noisy moment falls on each alike."""
    with Box(scratch / "on") as on, Box(scratch / "off") as off:
        off.configure("[learning]\ncapture = false\ncorrections = false")
        with on.agent(on.project()) as learning, off.agent(off.project()) as idle:
            hooks = {
                "Prompt with no correction": lambda agent: agent.prompt(PROMPT),
                "Before and after a test run": lambda agent: run(agent, "pytest -q", RED, fails=True),
                "End of a turn": lambda agent: reply(agent, ANSWER),
            }
            for name, hook in hooks.items():
                times = {learning: [], idle: []}
                for _ in range(ROUNDS):
                    for agent, taken in times.items():
                        taken.append(timed(lambda: hook(agent)))  # noqa: B023
                        time.sleep(0.002)
                print(f"| {name} | {statistics.median(times[idle]):.2f} | {statistics.median(times[learning]):.2f} |")


def fill(box, agent):
    """Many sessions and facts, none of them consolidated."""
    rows = ({"text": f"Tests of module{n} need fixture{n % 97}.", "observed_at": 1.6e9} for n in range(5000))
    box.cli("import", "-", cwd=agent.cwd, input="\n".join(map(json.dumps, rows)))
    for number in range(100):
        agent.session = f"session-{number}"
        agent.prompt(f"Mend part {number} of the export")
        run(agent, f"tool{number % 40} check", f"tool{number % 40}: command not found", fails=True)
        run(agent, f"uv run tool{number % 40} check")
        run(agent, "pytest", RED, fails=True)
        edit(agent, f"src/part{number}.py")
        run(agent, "pytest", GREEN)
        agent.prompt("Thanks")


def time_checks(scratch):
    with Box(scratch) as box:
        box.configure("[learning]\nidle_seconds = 3600")
        project = box.project({"AGENTS.md": "- Use `pnpm`, not `npm`."})
        with box.agent(project) as agent, box.client(project) as client:
            fill(box, agent)
            time.sleep(2)

            def check():
                time.sleep(0.001)
                return timed(lambda: agent.bash("git status && pytest -q"))

            rest, during = [check() for _ in range(1000)], []
            (worker := threading.Thread(target=client.call, args=[Reflect()])).start()
            while worker.is_alive():
                during.append(check())
            after = [check() for _ in range(1000)]
    for name, times in {"Before": rest, "During consolidation": during, "After, with 40 lessons": after}.items():
        p99 = statistics.quantiles(times, n=100)[98]
        print(f"| {name} | {len(times):,} | {statistics.median(times):.2f} | {p99:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("--copies", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        copy_transcripts(args.transcripts, scratch / "copies", args.copies)
        print("| Import | Seconds | MB/s | MB per CPU second | Events | Second time |\n| --- |" + " ---: |" * 5)
        time_import(scratch / "small", args.transcripts.resolve())
        time_import(scratch / "large", scratch / "copies")
        print("\n| Hook, median ms | Learning off | On |\n| --- | ---: | ---: |")
        time_hooks(scratch / "hooks")
        print("\n| Checks, ms | Count | Median | p99 |\n| --- | ---: | ---: | ---: |")
        time_checks(scratch / "checks")


if __name__ == "__main__":
    main()
