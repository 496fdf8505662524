"""Time a check from inside our plugins, and weigh the daemon with thirty agents at work.

    python -m benchmarks.runtimes COMMANDS.jsonl

COMMANDS.jsonl holds rows of {"command": ...}, which are judged and never run.
"""

import argparse
import json
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks.hooks import project_with
from tests.support.box import Box
from tests.support.plugin_hosts import PluginHost

CONSTRAINTS = 200
AGENTS = 30
PROJECTS = 10
FACTS = 200
ROUNDS = 5


def cpu_seconds(*pids):
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids)


def time_plugins(box, project, commands):
    print("| Plugin | Checks | Median, ms | p99, ms | Mean CPU in both processes, ms |\n|---|---|---|---|---|")
    for runtime, title in (("pi", "JavaScript, in Node.js"), ("hermes", "Python")):
        with PluginHost(box, runtime, project) as host:
            assert host.check("npm install") != [""]
            times, before = [], cpu_seconds(host.pid, box.pid)
            for command in commands * ROUNDS:
                host.check(command)
                times.append(host.milliseconds)
            cpu = (cpu_seconds(host.pid, box.pid) - before) * 1000 / len(times)
        p99 = sorted(times)[len(times) * 99 // 100]
        print(f"| {title} | {len(times):,} | {statistics.median(times):.2f} | {p99:.2f} | {cpu:.2f} |")


def work(agent, plugin, commands):
    """A session through the relay, with its prompts and MCP calls, and a plugin's checks beside it."""
    agent.start()
    for number, command in enumerate(commands):
        if number % 20 == 0:
            agent.prompt(f"Which port does service {number} listen on?")
            agent.server.request("tools/call", name="query_fact", arguments={"query": f"service {number}"})
        agent.bash(command)
        plugin.check(command)
    agent.fire("Stop")


def weigh_daemon(box, projects, commands):
    rows = [{"text": f"Service {number} listens on port {8000 + number}."} for number in range(FACTS)]
    (facts := box.root / "facts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    for project in projects:
        box.cli("import", facts, cwd=project)
    with ExitStack() as stack, ThreadPoolExecutor(AGENTS) as pool:
        places = [projects[number % len(projects)] for number in range(AGENTS)]
        agents = [stack.enter_context(box.agent(place)) for place in places]
        plugins = [stack.enter_context(PluginHost(box, "hermes", place)) for place in places]
        list(pool.map(work, agents, plugins, [commands[:100]] * AGENTS))
        daemon = psutil.Process(box.pid)
        workers = [child.memory_info().rss / 1e6 for child in daemon.children(recursive=True)]
        own = daemon.memory_info().rss / 1e6
    print(f"\n{AGENTS} agents in {len(projects)} projects: the daemon holds {own:.0f} MB,", end=" ")
    print(f"and its {len(workers)} worker processes {sum(workers):.0f} MB.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path)
    commands = [json.loads(line)["command"] for line in parser.parse_args().commands.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch, Box(scratch) as box:
        projects = [project_with(box, CONSTRAINTS) for _ in range(PROJECTS)]
        time_plugins(box, projects[0], commands)
        weigh_daemon(box, projects, commands)


if __name__ == "__main__":
    main()
