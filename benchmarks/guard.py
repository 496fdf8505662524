"""Time all that a user can ask of the guard, with 200 rules and with ten times as many.

    python -m benchmarks.guard COMMANDS.jsonl [SOURCE_TREE]

The commands are judged and never run. A copy of SOURCE_TREE, such as Django's, serves for the ends of turns.
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import anyio

from benchmarks.hooks import instruction_file, project_with, workload
from tests.support.box import Box, git
from worldmodel.daemon.context import Context, Peer
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.supervisor import Supervisor
from worldmodel.guard.actions import Replacement, Shell, Write
from worldmodel.ipc.messages.guard import ValidateChange
from worldmodel.store.actor import Store

COUNTS = (200, 2000)
SYNTAX_RULE = "```constraint\npattern: fetch_all($A, verify=False)\n```\n"
METHOD = '    def step(self, value):\n        """Add one."""\n        total = value + 1\n        return total\n\n'


def times(work, repeats):
    taken = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        taken.append((time.perf_counter() - start) * 1000)
    return taken


def cell(taken):
    figures = statistics.median(taken), sorted(taken)[len(taken) * 99 // 100]
    return " / ".join(f"{figure:.2f}" if figure < 10 else f"{figure:,.0f}" for figure in figures)


def as_call(tool, arguments, project):
    if tool == "Bash":
        return Shell(arguments["command"], str(project))
    return Write(arguments["file_path"], replacements=(Replacement(arguments["old_string"], arguments["new_string"]),))


async def in_process(box, project, commands):
    """CPU time to unfold and judge each call, the first time that it is seen."""
    async with anyio.create_task_group() as tasks:
        daemon = Daemon(box.state, Store(box.state / "unused.db"), Supervisor(tasks))
        guard, taken = daemon.service(Guard), []
        await guard.books(daemon.projects.checkout(str(project)))
        await anyio.sleep(1)  # The guard prepares its tables, and journals the rules.
        for call in [as_call(*each, project) for each in workload(commands, project)]:
            context = Context(daemon, Peer("claude-code"), str(project), "session", by_agent=True)
            start = time.thread_time()
            await guard.judge(context, await guard.unfold([call], str(project)))
            taken.append((time.thread_time() - start) * 1000)
        tasks.cancel_scope.cancel()
    return taken


def calls(box, project, agent, mcp, client):
    """Each is a name, the work, and how often to do it."""
    (project / "one.py").write_text("class One:\n" + METHOD * 200 + "    MARK\n\n" + METHOD * 200)

    def stopped(tool, **arguments):
        assert agent.check(tool, **arguments).decision != "pass", str(arguments)[:100]

    def edit(name, old, new):
        return partial(stopped, "Edit", file_path=str(project / name), old_string=old, new_string=new)

    def write(line):
        content = line * (5_000_000 // len(line)) + "\nprint(1)\n"
        return partial(stopped, "Write", file_path=str(project / "new.py"), content=content)

    heredoc = "cat > a.txt <<EOF\n" + "some $x y\n" * 500_000 + "EOF\nnpm i"
    yield "Hook: a denied command", partial(stopped, "Bash", command="cd web && npm install"), 200
    yield "Hook: `print` added to a 2,000-line class", edit("one.py", "MARK", "print(1)"), 100
    yield "Hook: a syntax pattern added there", edit("one.py", "MARK", "fetch_all(a, verify=False)"), 100
    yield "Hook: a 5 MB write, broken on its last line", write("total = 'count'  # add one\n"), 3
    yield "Hook: the same, with a near miss on each line", write("# print(total)\n"), 3
    yield 'Hook: the same, all `""`', write('""'), 3
    yield "Hook: a 5 MB heredoc", partial(stopped, "Bash", command=heredoc), 3
    yield "MCP: `validate_change`", partial(mcp.call, "validate_change", command="npm install"), 100
    yield "MCP: `get_constraints`", partial(mcp.call, "get_constraints"), 30
    yield "Python: `ValidateChange`", partial(client.call, ValidateChange("npm install")), 100
    for words in (["explain", "npm install"], ["constraints", "list"], ["check", "--staged"]):
        yield f"`worldmodel {words[0]}`", partial(box.cli, *words, cwd=project), 5


def column(box, count, commands):
    project = project_with(box, count)
    cells = {"In process: unfold and judge, first sight (CPU)": cell(anyio.run(in_process, box, project, commands))}
    (project / "AGENTS.md").write_text(instruction_file(count) + SYNTAX_RULE)
    with box.agent(project) as agent, box.mcp(project) as mcp, box.client(project) as client:
        for name, work, repeats in calls(box, project, agent, mcp, client):
            work()
            cells[name] = cell(times(work, repeats))
    return cells


def turn(agent, files, line):
    """The model thinks, and a script adds a line to each file. Give the time that ending the turn takes."""
    agent.prompt("go on")
    time.sleep(0.2)
    if files:
        call = {"tool_name": "Bash", "tool_input": {"command": "python tweak.py"}, "tool_use_id": "a"}
        agent.fire("PreToolUse", **call)
        for path in files:
            path.write_bytes(path.read_bytes() + line.encode())
        agent.fire("PostToolUse", **call, tool_response={})

    def end():
        assert bool(agent.fire("Stop", stop_hook_active=False).block) == ("print" in line)

    return times(end, 1)[0]


def first_command(agent):
    """It comes with no pause after the prompt, while git is still reading the tree."""
    time.sleep(0.6)
    agent.prompt("go on")
    return times(partial(agent.bash, "python tweak.py"), 1)[0]


def turns(box, source):
    root = box.project({"AGENTS.md": instruction_file(COUNTS[0])})
    shutil.copytree(source, root, ignore=shutil.ignore_patterns(".git", "AGENTS.md"), dirs_exist_ok=True)
    time.sleep(1)  # git rereads every file that is as new as its index
    git(root, "add", "-A")
    git(root, "-c", "gc.auto=0", "commit", "-qm", "Copy")
    box.cli("seed", cwd=root)  # Otherwise the first turns share the machine with the indexer.
    files = sorted(path for path in root.rglob("*.py") if path.stat().st_size > 5000 and "test" not in str(path.parent))
    yield f"\n| {len(git(root, 'ls-files').splitlines()):,} files | Median / worst, ms |\n|---|---|"
    with box.agent(root) as agent:
        for name, changed, line in [
            ("no command and no edit", [], ""),
            ("a script changes 3 files", files[:3], "a = 1\n"),
            ("the same, with violations", files[:3], "print(1)\n"),
            ("a script changes 100 files", files[:100], "a = 1\n"),
        ]:
            yield f"| Turn end: {name} | {cell([turn(agent, changed, line) for _ in range(15)])} |"
        yield f"| A command at once after the prompt | {cell([first_command(agent) for _ in range(15)])} |"
    yield f"| `worldmodel check --diff HEAD` | {cell(times(partial(box.run, 'check', cwd=root), 5))} |"
    yield f"| `git status` alone | {cell(times(partial(git, root, 'status', '--porcelain'), 15))} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path)
    parser.add_argument("tree", type=Path, nargs="?")
    args = parser.parse_args()
    commands = [json.loads(line)["command"] for line in args.commands.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch, Box(scratch) as box:
        os.environ["HOME"] = str(box.home)
        columns = [column(box, count, commands) for count in COUNTS]
        print("| Median / p99, ms |", *(f"{count:,} rules |" for count in COUNTS), "\n|---|---|---|")
        for name in columns[0]:
            print(f"| {name} |", *(f"{cells[name]} |" for cells in columns))
        for row in turns(box, args.tree) if args.tree else ():
            print(row)


if __name__ == "__main__":
    main()
