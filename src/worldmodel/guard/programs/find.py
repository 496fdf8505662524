"""What `find` would find and run, told from its arguments. The tree is not searched."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from worldmodel.guard.programs.invocation import UNKNOWN

_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_KEEP_EVERYTHING = frozenset({*_RUNS, "-delete", "-print", "-print0", "-depth", "-mindepth", "-xdev"})
_MOST_NAMES = 16


def found_paths(args: Sequence[str]) -> list[str]:
    """Paths that stand for the results: `find src -name '*.ts'` gives `src/*.ts`."""
    args = args[args[:1] in (("-L",), ("-H",), ("-P",), ("-E",)) :]
    roots = list(takewhile(lambda arg: arg[:1] not in "-(!", args))
    tests = list(takewhile(lambda arg: arg not in _RUNS, args[len(roots) :]))
    if all(test in _KEEP_EVERYTHING for test in tests if test[:1] == "-"):
        return roots or ["."]
    names = [
        name
        for (before, test), name in zip(pairwise(["", *tests]), tests[1:], strict=False)
        if test in ("-name", "-iname") and before not in ("!", "-not") and "-prune" not in tests[:256]
    ]
    if len(names) > _MOST_NAMES:
        names = []
    return [f"{root}/{name}" for root in roots or ["."] for name in names or [UNKNOWN]]


def commands_run(args: Sequence[str]) -> list[list[str]]:
    """The commands of `-exec` and its kin, with `{}` still in them."""
    rest = iter(args)
    return [list(takewhile(lambda word: word not in (";", "+"), rest)) for arg in rest if arg in _RUNS]
