"""What each route adds to a tool call inside the real Claude Code and Codex.

    python -m benchmarks.in_agents

A sample is the time from the scripted model sending a call to its next request, so it holds the hooks before and
after the call. Sessions with no hooks and with each route take turns.
"""

import itertools
import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.hooks import instruction_file
from tests.support.agents import call, claude, codex
from tests.support.box import Box

SESSIONS, CALLS, WARM_UP = 6, 40, 5
ROUTES = ("none", "relay", "command")


def session(runtime, box, project, number):
    """Each call makes a file, which costs an agent less, and varies less, than starting a shell."""
    names = [f"note-{number}-{index}.txt" for index in range(CALLS)]
    if runtime == "claude-code":
        talk = claude(box, project, [call("Write", {"file_path": str(project / n), "content": "x"}) for n in names])
    else:
        patches = [f"*** Begin Patch\n*** Add File: {name}\n+x\n*** End Patch" for name in names]
        talk = codex(box, project, [call("apply_patch", patch) for patch in patches])
    assert all((project / name).exists() for name in names)
    return [(later[0] - earlier[1]) * 1000 for earlier, later in itertools.pairwise(talk.times)][WARM_UP:]


def main():
    print("| Agent | A call with no hooks, ms | The relay adds | The command hook adds |\n|---|---|---|---|")
    for runtime in ("claude-code", "codex"):
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            boxes = {route: stack.enter_context(Box(scratch / route)) for route in ROUTES}
            projects = {route: box.project({"AGENTS.md": instruction_file(200)}) for route, box in boxes.items()}
            for route in ROUTES[1:]:
                boxes[route].cli("install", runtime, "--hooks", route)
            samples = {route: [] for route in ROUTES}
            for number, route in itertools.product(range(SESSIONS), ROUTES):
                samples[route] += session(runtime, boxes[route], projects[route], number)
        bare, relay, command = (statistics.median(samples[route]) for route in ROUTES)
        print(f"| {runtime} | {bare:.1f} | {relay - bare:+.1f} | {command - bare:+.1f} |")


if __name__ == "__main__":
    main()
