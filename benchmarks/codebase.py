"""Time the code index through the installed product, on a copy of a Python project.

    python -m benchmarks.codebase PROJECT [--copies 1 10] [--file django/db/models/query.py]

Several copies side by side make a larger project. Checks are sent, one every 5 ms, for as long as `seed` runs.
"""

import argparse
import ast
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from tests.support.box import BIN, Box, git
from worldmodel.ipc.messages.codebase import FindSymbol


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def spread(times: Iterable[float]) -> str:
    ordered = sorted(times)
    return f"{median(ordered) * 1000:.2f} / {ordered[int(len(ordered) * 0.99)] * 1000:.2f} ms"


def parse_all(files: list[Path], names: list[str]) -> None:
    for file in files:
        with suppress(SyntaxError):
            tree = ast.parse(file.read_bytes())
            names += [node.name for node in tree.body if isinstance(node, ast.ClassDef | ast.FunctionDef)]


def seed_under_checks(box: Box, root: Path) -> dict[str, str]:
    daemon = psutil.Process(box.pid)
    with box.agent(root) as agent:
        check = partial(agent.bash, "git status")
        quiet = [seconds(check) for _ in range(1000) if not time.sleep(0.005)]
        busy, worker, before = [], 0, daemon.memory_info().rss
        seeding = subprocess.Popen(
            [BIN / "worldmodel", "seed", "--force"], cwd=root, env=box.env, stdout=subprocess.PIPE
        )
        while seeding.poll() is None:
            time.sleep(0.005)
            busy.append(seconds(check))
            if len(busy) % 50 == 0:
                with suppress(psutil.NoSuchProcess):
                    worker = max([worker, *(child.memory_info().rss for child in daemon.children())])
    return {
        "A check at rest, p50 / p99": spread(quiet[20:]),
        "A check during `seed`": spread(busy),
        "Memory of the daemon, and of the largest worker": f"{before >> 20} and {worker >> 20} MB",
    }


def questions(box: Box, root: Path, file: Path, names: list[str], others: list[Path]) -> dict[str, str]:
    with box.mcp(root) as mcp, box.client(root) as client:

        def edit(number: int) -> None:
            with file.open("a") as changed:
                changed.write(f"\ndef added_{number}(): pass\n")
            assert mcp.call("find_symbol", name=f"added_{number}")["answer"] == "yes"

        def ask(tool: str, key: str, values: Iterable[object]) -> str:
            return spread(seconds(partial(mcp.call, tool, **{key: str(value)})) for value in values)

        mcp.call("find_symbol", name=names[0])
        return {
            "From an edit to the right answer": spread(seconds(partial(edit, number)) for number in range(20)),
            "`find_symbol` through MCP, yes": ask("find_symbol", "name", names),
            "The same, no with near names": ask("find_symbol", "name", (f"{name}Qx" for name in names)),
            "The same, a missing member": ask("find_symbol", "name", (f"{name}.absent" for name in names)),
            "`find_symbol` from Python": spread(seconds(partial(client.call, FindSymbol(name))) for name in names),
            "`simulate_change` through MCP": ask("simulate_change", "file_path", others),
            f"The same for `{file.name}`": ask("simulate_change", "file_path", [file] * 10),
            "`get_context_for_action` through MCP": ask("get_context_for_action", "file_path", others),
        }


def measure(project: Path, copies: int, changed: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as scratch, Box(scratch) as box:
        root = box.root / "project"
        for number in range(copies):
            shutil.copytree(project, root / f"copy{number}", symlinks=True, ignore=shutil.ignore_patterns(".git"))
        git(root, "init", "-q")
        files, names, chance = sorted(root.rglob("*.py")), [], random.Random(0)
        started = time.process_time()
        bare = seconds(partial(parse_all, files, names))
        bare_cpu = time.process_time() - started
        box.cli("daemon", "start")
        seeding = seconds(partial(box.cli, "seed", cwd=root))
        cpu = sum(sum(worker.cpu_times()[:4]) for worker in psutil.Process(box.pid).children())
        size = sum(file.stat().st_size for file in (box.state / "index").glob("*.db"))
        rows = {
            "Python files": f"{len(files):,}",
            "A bare `ast.parse` of them": f"{bare:.1f} s",
            "`worldmodel seed`": f"{seeding:.1f} s ({seeding / bare:.1f}x)",
            "CPU time of its workers": f"{cpu:.1f} s ({cpu / bare_cpu:.1f}x)",
            "The index on disk": f"{size >> 20} MB",
        }
        rows |= questions(
            box, root, root / "copy0" / changed, chance.choices(names, k=500), chance.choices(files, k=200)
        )
        return rows | seed_under_checks(box, root)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--copies", type=int, nargs="+", default=[1])
    parser.add_argument("--file", default="django/db/models/query.py", help="the file to edit")
    options = parser.parse_args()
    columns = [measure(options.project, copies, options.file) for copies in options.copies]
    print(f"| | {' | '.join(f'{copies}x' for copies in options.copies)} |\n{'|---' * (len(columns) + 1)}|")
    for label in columns[0]:
        print(f"| {label} | {' | '.join(column[label] for column in columns)} |")


if __name__ == "__main__":
    main()
