"""Find a plan, for a PDDL domain and problem or for a world file. No daemon is needed.

Prints one `(operator arguments)` a line. Exits with 3 if no plan exists, with 4 if the budget ran out first, and
with 5 if every plan is vetoed.
"""

import gc
import sys
from argparse import ArgumentParser, Namespace
from typing import NamedTuple

from worldmodel.errors import UserError
from worldmodel.text import printable
from worldmodel.world.strips.budget import DEFAULT_SECONDS, DEFAULT_STATES, Budget, OutOfBudget
from worldmodel.world.strips.pddl import read_pddl
from worldmodel.world.strips.sexpr import Source
from worldmodel.world.strips.solver import solve
from worldmodel.world.strips.sources import FORMATS, read_text

GROUP = "Code and plans"

EXIT_CODES = {"solved": 0, "unsolvable": 3, "exhausted": 4, "vetoed": 5}


class _Answer(NamedTuple):
    status: str
    steps: list[str]
    remarks: list[str]


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("domain", help="a PDDL domain, or a world in TOML, YAML or JSON")
    parser.add_argument("problem", nargs="?", help="a PDDL problem, or a second file to merge into the world")
    parser.add_argument("--optimal", action="store_true", help="the fewest steps, which takes longer to find")
    parser.add_argument("--seconds", type=float, default=DEFAULT_SECONDS, help="give up after (default %(default)g)")
    parser.add_argument("--states", type=int, default=DEFAULT_STATES, help="give up after (default %(default)s)")
    parser.add_argument("--goal", action="append", default=[], help="a condition, in place of the world's goal")
    parser.add_argument("--allow", action="append", default=[], metavar="NAME", help="override a forbidden state")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def _plan_pddl(args: Namespace, budget: Budget) -> _Answer:
    if not args.problem:
        raise UserError("A PDDL domain needs a problem file after it. A world's file ends in .toml, .yaml or .json.")
    if args.goal or args.allow:
        raise UserError("--goal and --allow are for worlds, not for PDDL.")
    problem = read_pddl(*(Source(path, read_text(path)) for path in (args.domain, args.problem)))
    try:
        actions = solve(problem, budget, optimal=args.optimal)
    except OutOfBudget as stop:
        return _Answer("exhausted", [], [f"{stop}, so a plan may still exist"])
    if actions is None:
        return _Answer("unsolvable", [], ["no plan exists"])
    return _Answer("solved", [" ".join(map(str, (action.name, *action.arguments))) for action in actions], [])


def _plan_world(args: Namespace, budget: Budget) -> _Answer:
    # Importing the engine takes longer than solving most PDDL tasks.
    from worldmodel.world.files import load_world
    from worldmodel.world.planning.planner import plan
    from worldmodel.world.planning.vetoes import Warden
    from worldmodel.world.slips import warnings

    world = load_world(*filter(None, (args.domain, args.problem)))
    for name in args.allow:
        if name not in world.definition.forbidden:
            raise UserError(f"{args.domain} has no forbidden state {name!r}.")
    found = plan(world, args.goal, optimal=args.optimal, budget=budget, warden=Warden(world, args.allow))
    doubts = [f"warning: {each}" for each in (*warnings(world), *(() if found.reason else found.vetoes))]
    return _Answer(found.status, found.steps, [*doubts, *filter(None, [found.reason])])


def run(args: Namespace) -> int:
    # A search makes millions of objects and next to no cycles, so collecting only slows it down.
    gc.disable()
    is_world = args.domain.lower().endswith(tuple(FORMATS))
    answer = (_plan_world if is_world else _plan_pddl)(args, Budget(args.seconds, args.states))
    if args.json:
        import json

        print(json.dumps(answer._asdict()))
    else:
        sys.stdout.writelines(f"({printable(step)})\n" for step in answer.steps)
        sys.stderr.writelines(f"worldmodel: {printable(remark)}\n" for remark in answer.remarks)
    return EXIT_CODES[answer.status]
