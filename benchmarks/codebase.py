"""Time all that a user can ask of the code index, through the installed product, on a copy of a Python project.

    python -m benchmarks.codebase PROJECT [--copies 1 10] [--file PATH] [--peer VENV]

Several copies side by side make a larger project. VENV holds world-model-mcp, which gets a column on one copy.
A pair of times is the median and the 99th percentile. Checks are sent one every 5 ms.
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
from typing import NamedTuple

import psutil

from tests.support.box import BIN, Box, Mcp
from worldmodel.ipc.messages.codebase import FindSymbol
from worldmodel.runtimes import rpc
from worldmodel.workers.codebase import indexing

SEED, YES, NO = "`seed`", "`find_symbol`: yes", "`find_symbol`: no, with near names"
ABOUT_A_FILE = ("simulate_change", "get_context_for_action", "get_co_edit_suggestions", "get_related_bugs")


class Sample(NamedTuple):
    root: Path
    names: list[str]
    files: list[str]
    central: str
    """The file that is edited, and that much depends on."""


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def spread(times: Iterable[float]) -> str:
    ordered = sorted(times)
    low, high = median(ordered) * 1000, ordered[int(len(ordered) * 0.99)] * 1000
    return f"{low:.1f} / {high:.1f} ms" if low < 10 else f"{low:,.0f} / {high:,.0f} ms"


def each(call: Callable[[str], object], values: Iterable[str]) -> str:
    return spread(seconds(partial(call, value)) for value in values)


def prepare(box: Box, project: Path, copies: int, central: str) -> tuple[Sample, float]:
    """Also gives the time of a bare `ast.parse` of every file."""
    root, names, chance = box.root / "project", [], random.Random(0)
    shutil.copytree(project, root, symlinks=True)
    for number in range(1, copies):
        shutil.copytree(project, root / f"copy{number}", symlinks=True, ignore=shutil.ignore_patterns(".git"))
    files, started = sorted(root.rglob("*.py")), time.perf_counter()
    for file in files:
        with suppress(SyntaxError):
            body = ast.parse(file.read_bytes()).body
            names += [node.name for node in body if isinstance(node, ast.ClassDef | ast.FunctionDef)]
    paths = [str(file.relative_to(root)) for file in chance.choices(files, k=200)]
    return Sample(root, chance.choices(names, k=300), paths, central), time.perf_counter() - started


def questions(box: Box, sample: Sample) -> dict[str, str]:
    root, names, files, central = sample
    with box.mcp(root, "default,code") as mcp, box.client(root) as client:

        def find(name: str) -> dict[str, object]:
            return mcp.call("find_symbol", name=name)

        def about(tool: str) -> Callable[[str], object]:
            return lambda path: mcp.call(tool, file_path=path)

        find(names[0])
        return {
            YES: each(find, names),
            NO: each(find, (f"{name}Qx" for name in names)),
            "`find_symbol`: a missing member": each(find, (f"{name}.absent" for name in names)),
            "`find_symbol` from Python": each(lambda name: client.call(FindSymbol(name)), names),
            "`worldmodel symbol`": each(lambda name: box.run("symbol", name, cwd=root), names[:10]),
            **{f"`{tool}`": each(about(tool), files) for tool in (*ABOUT_A_FILE, "predict_regression")},
            "`predict_test_failures`": each(lambda path: mcp.call("predict_test_failures", file_paths=[path]), files),
            "`simulate_change`, central file": each(about("simulate_change"), [central] * 10),
        }


def edits(box: Box, sample: Sample) -> dict[str, str]:
    with box.mcp(sample.root) as mcp:

        def edit(path: str) -> None:
            with (sample.root / path).open("a") as file:
                file.write(f"\ndef {(name := f'added_{time.time_ns()}')}(): pass\n")
            assert mcp.call("find_symbol", name=name)["answer"] == "yes"

        def cold(path: str) -> float:
            for worker in psutil.Process(box.pid).children():
                worker.kill()
            time.sleep(0.2)
            return seconds(partial(edit, path))

        mcp.call("find_symbol", name=sample.names[0])
        return {
            "From an edit to the right answer": each(edit, sample.files[:30]),
            "The same, central file": each(edit, [sample.central] * 10),
            "The same, when the worker has left": spread(map(cold, sample.files[:5])),
        }


def under_checks(box: Box, root: Path) -> dict[str, str]:
    daemon, largest = psutil.Process(box.pid), 0
    with box.agent(root) as agent:

        def during(*command: object) -> str:
            nonlocal largest
            times, running = [], subprocess.Popen(command, cwd=root, env=box.env, stdout=subprocess.DEVNULL)
            while running.poll() is None:
                time.sleep(0.005)
                times.append(seconds(partial(agent.bash, "git status")))
                with suppress(psutil.NoSuchProcess):
                    workers = daemon.children() if len(times) % 50 == 0 else []
                    largest = max([largest, *(worker.memory_info().rss for worker in workers)])
            return spread(times)

        during("sleep", "1")
        return {
            "A check at rest": during("sleep", "4"),
            "A check while every file is touched": during("sh", "-c", "find . -name '*.py' | xargs touch; sleep 1"),
            "A check during `seed`": during(BIN / "worldmodel", "seed", "--force"),
            "Memory: the daemon, its largest worker": f"{daemon.memory_info().rss >> 20} and {largest >> 20} MB",
        }


def ours(box: Box, sample: Sample, bare: float) -> dict[str, str]:
    box.cli("daemon", "start")
    seeding = seconds(partial(box.cli, "seed", cwd=sample.root))
    (index,) = (box.state / "index").glob("*.db")
    sweep = partial(indexing.begin, index, str(sample.root), [], [""])
    rows = {
        "Python files": f"{len(list(sample.root.rglob('*.py'))):,}",
        SEED: f"{seeding:.1f} s",
        "A bare `ast.parse` of the files": f"{bare:.1f} s",
        "The index on disk": f"{index.stat().st_size >> 20} MB",
        **questions(box, sample),
        "What a question adds without inotify": spread([seconds(sweep) for _ in range(6)][1:]),
    }
    return rows | edits(box, sample) | under_checks(box, sample.root)


def theirs(box: Box, sample: Sample, peer: Path) -> dict[str, str]:
    """It looks a name up with `query_fact`."""
    rpc.TIMEOUT_SECONDS = 3600
    with Mcp([peer / "bin/python", "-m", "world_model_server.server"], sample.root, box.env) as mcp:

        def call(tool: str, **arguments: object) -> None:
            assert not mcp.request("tools/call", name=tool, arguments=arguments).get("isError")

        def about(tool: str) -> Callable[[str], object]:
            return lambda path: call(tool, file_path=path, change_description="edit", action_type="edit")

        files = sample.files[:30]
        return {
            SEED: f"{seconds(partial(call, 'seed_project', project_dir=str(sample.root))):.1f} s",
            YES: each(lambda name: call("query_fact", query=name), sample.names[:30]),
            NO: each(lambda name: call("query_fact", query=f"{name}Qx"), sample.names[:30]),
            **{f"`{tool}`": each(about(tool), files) for tool in (*ABOUT_A_FILE, "predict_regression")},
            "`predict_test_failures`": each(lambda path: call("predict_test_failures", file_paths=[path]), files),
            "`simulate_change`, central file": each(about("simulate_change"), [sample.central] * 10),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--copies", type=int, nargs="*", default=[1])
    parser.add_argument("--file", default="django/db/models/query.py", help="a file that much depends on")
    parser.add_argument("--peer", type=Path)
    options, columns = parser.parse_args(), {}
    for copies in options.copies:
        with tempfile.TemporaryDirectory() as scratch, Box(scratch) as box:
            columns[f"{copies}x"] = ours(box, *prepare(box, options.project, copies, options.file))
    if options.peer:
        with tempfile.TemporaryDirectory() as scratch, Box(scratch) as box:
            columns["world-model-mcp"] = theirs(box, prepare(box, options.project, 1, options.file)[0], options.peer)
    print(f"| | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for label in next(iter(columns.values())):
        print(f"| {label} | {' | '.join(column.get(label, '') for column in columns.values())} |")


if __name__ == "__main__":
    main()
