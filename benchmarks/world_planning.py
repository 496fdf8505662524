"""`worldmodel plan` beside pyperplan and Fast Downward on competition tasks, whole process against whole process.

    python benchmarks/world_planning.py TASKS --peers VENV [--tasks 3,9] [--cap 1] [--domains blocks,depot]

TASKS is the `benchmarks` folder of github.com/aibasel/pyperplan. VENV holds pyperplan, up-fast-downward and
unified-planning, which validates each plan of ours. Times are CPU seconds, and a run that fails counts as the cap.
"Either" and "both" mean us and pyperplan.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

VALIDATE = """
import json, sys
from unified_planning.engines.plan_validator import SequentialPlanValidator
from unified_planning.io import PDDLReader
from unified_planning.shortcuts import get_environment
get_environment().error_used_name = False
for domain, task, plans in json.load(sys.stdin):
    reader = PDDLReader()
    try:
        problem = reader.parse_problem(domain, task)
    except Exception:
        print("UNPARSED " * len(plans))
        continue
    for plan in plans:
        print(SequentialPlanValidator().validate(problem, reader.parse_plan_string(problem, plan)).status.name)
"""


class Run(NamedTuple):
    seconds: float
    plan: list[str] | None


def command(planner, mode, peers):
    """The arguments, and the file in which the plan is left."""
    files, optimal = ["domain.pddl", "task.pddl"], mode == "optimal"
    if planner == "ours":
        return [Path(sys.executable).with_name("worldmodel"), "plan", *files, *["--optimal"] * optimal], "stdout"
    if planner == "pyperplan":
        # Its release and its repository spell the greedy search differently.
        greedy = "gbfs" if b"gbfs" in subprocess.check_output([peers / "bin/pyperplan", "--help"]) else "gbf"
        search, heuristic = ("astar", "lmcut") if optimal else (greedy, "hff")
        return [peers / "bin/pyperplan", "-s", search, "-H", heuristic, *files], "task.pddl.soln"
    driver = next(peers.glob("lib/*/site-packages/up_fast_downward/downward/fast-downward.py"))
    return [peers / "bin/python", driver, "--alias", "seq-opt-lmcut" if optimal else "lama-first", *files], "sas_plan"


def run(arguments, plan_file, files, cap):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for source, target in zip(files, ("domain.pddl", "task.pddl"), strict=True):
            shutil.copy(source, folder / target)
        with (folder / "stdout").open("w") as stdout:
            process = subprocess.Popen(
                arguments,
                cwd=folder,
                stdout=stdout,
                stderr=subprocess.DEVNULL,
                env={"HOME": name, "PATH": os.defpath, "PYTHONHASHSEED": "0"},
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (cap, cap)),
            )
            _, status, usage = os.wait4(process.pid, 0)
        seconds = usage.ru_utime + usage.ru_stime
        if status and seconds < cap / 2:
            print(f"{arguments[0]} failed on {files[1]} long before the cap", file=sys.stderr)
        if status or seconds > cap or not (folder / plan_file).exists():
            return Run(cap, None)
        return Run(seconds, [line for line in (folder / plan_file).read_text().splitlines() if line.startswith("(")])


def select(options):
    for folder in sorted(path for path in options.folder.iterdir() if path.is_dir()):
        if options.domains and folder.name not in options.domains.split(","):
            continue
        for task in sorted(folder.glob("task*.pddl")):
            if options.tasks == "all" or str(int(task.stem[4:])) in options.tasks.split(","):
                own = task.with_name(task.name.replace("task", "domain"))
                yield own if own.exists() else folder / "domain.pddl", task


def row(name, results, planners):
    cells = [name, str(len(results))]
    for planner in planners:
        runs = [result[planner] for result in results]
        cells.append(f"{sum(run.seconds for run in runs):.2f} ({sum(run.plan is not None for run in runs)})")
    ratio = sum(result["pyperplan"].seconds for result in results) / sum(result["ours"].seconds for result in results)
    return f"| {' | '.join(cells)} | {ratio:.1f}x |"


def report(mode, results, planners):
    print(f"\n{mode}: CPU seconds (tasks solved)\n\n| Domain | Tasks | {' | '.join(planners)} | pyperplan / ours |")
    print("|---" * (len(planners) + 3) + "|")
    for domain in sorted({task.parent for _, task in results}):
        print(row(domain.name, [result for (_, task), result in results.items() if task.parent == domain], planners))
    print(row("**all**", list(results.values()), planners))
    for name, test in (("either", any), ("both", all)):
        solved = [each for each in results.values() if test(each[planner].plan is not None for planner in planners[:2])]
        if solved:
            print(row(f"**solved by {name}**", solved, planners))
    for peer in planners[1:]:
        pairs = [(result["ours"].plan, result[peer].plan) for result in results.values()]
        lengths = [(len(ours), len(theirs)) for ours, theirs in pairs if None not in (ours, theirs)]
        print(
            f"\nOf {len(lengths)} plans, {sum(a != b for a, b in lengths)} differ in length from {peer}'s:"
            f" {sum(ours for ours, _ in lengths)} steps against {sum(theirs for _, theirs in lengths)}."
        )


def validate(plans, peers):
    rows = [(str(domain), str(task), texts) for (domain, task), texts in plans.items()]
    arguments = [peers / "bin/python", "-W", "ignore", "-c", VALIDATE]
    words = subprocess.run(
        arguments, input=json.dumps(rows), stdout=subprocess.PIPE, text=True, check=True
    ).stdout.split()
    print("\nunified-planning on our plans:", ", ".join(f"{words.count(word)} {word.lower()}" for word in set(words)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peers", type=Path, required=True)
    parser.add_argument("--tasks", default="5", help="task numbers in each domain, or 'all'")
    parser.add_argument("--domains", default="")
    parser.add_argument("--modes", default="greedy,optimal")
    parser.add_argument("--cap", type=int, default=1, help="CPU seconds for each run")
    parser.add_argument("--no-downward", action="store_true")
    parser.add_argument("--no-validation", action="store_true")
    options = parser.parse_args()
    planners = ["ours", "pyperplan", "Fast Downward"][: 3 - options.no_downward]
    plans = {}
    for mode in options.modes.split(","):
        commands = {planner: command(planner, mode, options.peers.absolute()) for planner in planners}
        results = {
            files: {planner: run(*commands[planner], files, options.cap) for planner in planners}
            for files in select(options)
        }
        report(mode, results, planners)
        for files, result in results.items():
            if result["ours"].plan is not None:
                plans.setdefault(files, []).append("\n".join(result["ours"].plan))
    if not options.no_validation:
        validate(plans, options.peers)


if __name__ == "__main__":
    main()
