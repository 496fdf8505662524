"""Time whole PreToolUse hooks, as a stand-in for the agent sees them, beside the peers.

    unshare -n python -m benchmarks.hooks COMMANDS.jsonl [--world-model VENV] [--safety-net NPM_PREFIX]

COMMANDS.jsonl holds rows of {"command": ...}, which are judged and never run. The edits are cut from Python's own
library. All contenders take turns in rounds, so that a noisy moment falls on each alike.
"""

import argparse
import itertools
import json
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from tests.support.box import Box

LIBRARY = Path(sysconfig.get_path("stdlib"))
MODULES = ("argparse", "difflib", "tarfile", "subprocess", "inspect")
ROUNDS = 10
PAUSED = "5 ms apart"
COMMON_RULES = [
    "Use `pnpm`, not `npm`.",
    "Never edit files under `generated/`.",
    "Never run `git push --force`.",
    "Never use `--no-verify`.",
    "Never run `git add -A`.",
    "Never use `console.log`.",
    "Never call `print()` outside tests.",
    "Do not add `lodash` as a dependency.",
]


def instruction_file(count):
    """Equal parts of command, path, content and dependency rules, on the programs that agents really run."""
    programs = itertools.cycle(["git", "npm", "cargo", "docker", "make", "uv", "kubectl", "gh"])
    shapes = itertools.cycle(
        [
            lambda n: f"Never run `{next(programs)} task-{n}`.",
            lambda n: f"Never edit files under `packages/part{n}/generated/`.",
            lambda n: f"Never call `legacy{n}.fetch_all()`.",
            lambda n: f"Do not add `old-package-{n}` as a dependency.",
        ]
    )
    rules = COMMON_RULES + [next(shapes)(number) for number in range(count - len(COMMON_RULES))]
    return "# Rules\n\n" + "".join(f"- {rule}\n" for rule in rules)


def project_with(box, count):
    files = {f"src/{name}.py": (LIBRARY / f"{name}.py").read_text() for name in MODULES}
    return box.project(files | {"AGENTS.md": instruction_file(count)})


def workload(commands, project, seed=1):
    """Two commands to each edit of a file of some 2,000 lines."""
    pick, calls = random.Random(seed), [("Bash", {"command": command}) for command in commands]
    for _ in range(len(commands) // 2):
        path = project / f"src/{pick.choice(MODULES)}.py"
        lines = path.read_text().splitlines(keepends=True)
        start, other = pick.randrange(len(lines) - 12), pick.randrange(len(lines) - 12)
        old = "".join(lines[start : start + 4])
        new = old + "".join(lines[other : other + pick.randint(1, 12)])
        calls.append(("Edit", {"file_path": str(path), "old_string": old, "new_string": new}))
    pick.shuffle(calls)
    return calls


def spawning(command, project, env):
    def run(tool, **arguments):
        call = {"tool_name": tool, "tool_input": arguments}
        payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(project), **call}
        options = {"cwd": project, "env": env | {"CLAUDE_PROJECT_DIR": str(project)}, "capture_output": True}
        subprocess.run(["/bin/sh", "-c", command], input=json.dumps(payload).encode(), check=True, **options)

    return run


def peers(args, box, commands):
    node = shutil.which("node")
    if args.safety_net:
        project = project_with(box, 200)
        script = Path(args.safety_net, "node_modules/cc-safety-net/dist/bin/cc-safety-net.js")
        hook = spawning(shlex.join([node, str(script), "hook", "--coding-cli"]), project, box.env)
        yield "cc-safety-net", hook, workload(commands, project), 8
    if args.world_model:
        project = project_with(box, 200)
        env = box.env | {"PATH": f"{args.world_model}/bin:{Path(node).parent}:/usr/bin:/bin"}
        subprocess.run(["world-model", "setup"], cwd=project, env=env, input=b"", capture_output=True, check=True)
        (group,) = json.loads((project / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]
        edits = [call for call in workload(commands, project) if call[0] == "Edit"]
        yield "world-model-mcp (it hooks edits only)", spawning(group["hooks"][0]["command"], project, env), edits, 4


def race(contenders):
    """Calls follow each other at once, but for one contender, between whose calls the processor sleeps as in use."""
    times = {name: [] for name, *_ in contenders}
    streams = {name: itertools.cycle(calls) for name, _, calls, _ in contenders}
    for round_ in range(ROUNDS + 1):
        for name, hook, _, count in contenders:
            for tool, arguments in itertools.islice(streams[name], count):
                if name.endswith(PAUSED):
                    time.sleep(0.005)
                started = time.perf_counter()
                hook(tool, **arguments)
                if round_:  # The first round warms everything up.
                    times[name].append((time.perf_counter() - started) * 1000)
    return times


def footprint(box, agent):
    daemon = psutil.Process(box.pid)
    time.sleep(1)
    before = sum(daemon.cpu_times()[:2])
    time.sleep(5)
    idle = (sum(daemon.cpu_times()[:2]) - before) * 1000
    sizes = [process.memory_info().rss / 1e6 for process in (daemon, psutil.Process(agent.server.process.pid))]
    return f"Daemon {sizes[0]:.0f} MB and {idle:.0f} ms of CPU in 5 idle seconds; relay {sizes[1]:.1f} MB."


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path)
    parser.add_argument("--world-model", help="a virtual environment that holds world-model-mcp")
    parser.add_argument("--safety-net", help="an npm prefix that holds cc-safety-net")
    args = parser.parse_args()
    commands = [json.loads(line)["command"] for line in args.commands.read_text().splitlines()]
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        contenders, agents = [], {}
        for count in (200, 5000):
            box = stack.enter_context(Box(scratch / str(count)))
            project = project_with(box, count)
            agent = stack.enter_context(box.agent(project))
            agents[count] = box, agent
            entries = box.json("constraints", cwd=project)["constraints"]
            assert sum(entry["status"] == "enforced" for entry in entries) == count
            assert agent.bash("cd web && npm install").decision == "deny"
            calls = workload(commands, project)
            contenders.append((f"relay, {count:,} constraints", agent.check, calls, len(calls)))
        box, agent = agents[200]
        box.cli("install", "claude-code", "--hooks", "command")
        settings = json.loads((box.home / ".claude/settings.json").read_text())
        command, calls = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"], workload(commands, agent.cwd)
        contenders.append((f"relay, 200 constraints, {PAUSED}", agent.check, calls, 100))
        bare = shlex.join([sys.executable, "-I", "-S", "-c", "pass"])
        contenders.append(("command hook, 200 constraints", spawning(command, agent.cwd, box.env), calls, 30))
        contenders.append(("bare `python -I -S`", spawning(bare, agent.cwd, box.env), calls, 30))
        times = race([*contenders, *peers(args, box, commands)])
        fastest = statistics.median(times["relay, 200 constraints"])
        print("| Hook | Calls | Median, ms | p99, ms | Relative |\n|---|---|---|---|---|")
        for name, taken in times.items():
            median, p99 = statistics.median(taken), sorted(taken)[len(taken) * 99 // 100]
            print(f"| {name} | {len(taken):,} | {median:.2f} | {p99:.2f} | {median / fastest:.1f}x |")
        print(f"\n{footprint(box, agent)}")


if __name__ == "__main__":
    main()
