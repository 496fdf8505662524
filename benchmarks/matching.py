"""CPU time to unfold a call and match it, with no daemon: python -m benchmarks.matching [COMMANDS.jsonl]"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.box import write_files
from tests.support.judging import constraint
from worldmodel.guard.actions import Patch, Replacement, Shell, Write
from worldmodel.guard.builtins import SAFETY, SELF_PROTECTION
from worldmodel.guard.declarations import rule_from
from worldmodel.guard.history import History
from worldmodel.guard.scene import Scene
from worldmodel.guard.snapshot import Snapshot
from worldmodel.guard.unfold import unfold

REPEATS = 15
COMMANDS = ["git status", "cd web && pnpm test 2>&1 | tail -20", "grep -rn 'npm install' docs", "echo a > notes.txt"]
USUAL = ["npm", "yarn", "pip install", "git push --force", "git add -A", "--no-verify", "git commit --amend"]
NUMBERED = [
    *(("command", text) for text in ("tool{} deploy", "git task{}", "pnpm run script{}", "uv --option-{}")),
    *(("path", glob) for glob in ("src/area{}/generated/", "*.kind{}", "packages/*/lock{}.json")),
    ("dependency", "package{}"),
    ("tool", "server/tool{}"),
]


def constraints(count):
    declared = [{"command": text} for text in USUAL] + [{"path": ".env", "operations": "read"}]
    for number in range(count - len(declared)):
        key, template = NUMBERED[number % len(NUMBERED)]
        declared.append({key: template.format(number)})
    return [constraint(*rule_from(each).patterns, id=str(number)) for number, each in enumerate(declared)]


def microseconds(call, snapshots, scene, repeats=REPEATS):
    times = []
    for _ in range(repeats):
        start = time.thread_time_ns()
        actions = unfold([call], scene.home)
        for snapshot in snapshots:
            snapshot.violations(actions, scene)
        times.append((time.thread_time_ns() - start) / 1000)
    return statistics.median(times)


def row(count, commands, scene):
    rules = constraints(count)
    start = time.thread_time()
    snapshots = [Snapshot(rules), Snapshot([]), Snapshot([*SAFETY, *SELF_PROTECTION])]
    building = time.thread_time() - start
    times = sorted(microseconds(Shell(command, scene.root), snapshots, scene) for command in commands)
    edit = microseconds(Write(f"{scene.root}/src/app/a.py", replacements=(Replacement("a", "b"),)), snapshots, scene)
    lines = 500_000
    large = Shell("cat > a.txt <<EOF\n" + "some $x y\n" * lines + "EOF", scene.root)
    patch = Patch("*** Begin Patch\n*** Add File: a.txt\n" + "+some x y\n" * lines + "*** End Patch", scene.root)
    heredoc, patched = (microseconds(call, snapshots, scene, 3) / 1000 for call in (large, patch))
    median, p99 = statistics.median(times), times[int(len(times) * 0.99)]
    cells = [f"{value:.0f} µs" for value in (median, p99, edit)]
    cells += [f"{value:.0f} ms" for value in (heredoc, patched, building * 1000)]
    return f"| {count:,} | {' | '.join(cells)} |"


def main():
    lines = Path(sys.argv[1]).read_text().splitlines() if sys.argv[1:] else []
    commands = [json.loads(line)["command"] for line in lines] or COMMANDS
    print("| Constraints | Command, median | Command, p99 | Edit | 5 MB heredoc | 5 MB patch | Building the snapshot |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "project"
        write_files(root, {"src/app/a.py": "a\n"})
        for count in (200, 5000):
            print(row(count, commands, Scene(str(root), str(root.parent / "home"), History())))


if __name__ == "__main__":
    main()
