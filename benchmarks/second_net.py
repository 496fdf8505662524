"""Time the end of a turn through the relay, on a copy of a source tree: `python -m benchmarks.second_net DJANGO`."""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.box import Box, git

RULES = "- Never use `print()`.\n- No bare `except`.\n- Never edit files under `generated/`.\n"
ROUNDS = 15


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def turn(agent, files, line):
    """A script adds a line to each file. Give the time that ending the turn takes."""
    agent.prompt("go on")
    call = {"tool_name": "Bash", "tool_input": {"command": "python tweak.py"}, "tool_use_id": "a"}
    if line:
        agent.fire("PreToolUse", **call)
        for path in files:
            path.write_bytes(path.read_bytes() + line.encode())
        agent.fire("PostToolUse", **call, tool_response={})
    replies = []
    seconds = timed(lambda: replies.append(agent.fire("Stop", stop_hook_active=False)))
    assert bool(replies[0].block) == ("print" in line)
    return seconds


def main(source):
    with tempfile.TemporaryDirectory() as scratch, Box(scratch) as box:
        root = box.project({"AGENTS.md": RULES})
        shutil.copytree(source, root, ignore=shutil.ignore_patterns(".git", "AGENTS.md"), dirs_exist_ok=True)
        time.sleep(1)  # git rereads every file that is as new as its index
        git(root, "add", "-A")
        git(root, "-c", "gc.auto=0", "commit", "-qm", "Copy")
        sources = sorted(path for path in Path(root).rglob("*.py") if path.stat().st_size > 5000)
        with box.agent(root) as agent:
            cases = {
                "A turn with no command and no edit": lambda: turn(agent, [], ""),
                "A script changes 3 files": lambda: turn(agent, sources[:3], "a = 1\n"),
                "The same, with violations": lambda: turn(agent, sources[:3], "print(1)\n"),
                "A script changes 100 files": lambda: turn(agent, sources[:100], "a = 1\n"),
                "`git status` alone": lambda: timed(lambda: git(root, "status", "--porcelain")),
                "`worldmodel check --diff HEAD`": lambda: timed(lambda: box.run("check", cwd=root)),
            }
            print(f"| {len(git(root, 'ls-files').splitlines()):,} files | Median | Worst |\n|---|---|---|")
            for name, case in cases.items():
                times = [case() for _ in range(ROUNDS)]
                print(f"| {name} | {statistics.median(times) * 1e3:.1f} ms | {max(times) * 1e3:.1f} ms |")


if __name__ == "__main__":
    main(sys.argv[1])
