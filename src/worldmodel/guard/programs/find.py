"""What `find` would find and run, told from its arguments. The tree is searched only if a rule on paths needs it."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from worldmodel.guard.programs.invocation import UNKNOWN

_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_KEEP_EVERYTHING = frozenset({*_RUNS, "-delete", "-print", "-print0", "-depth", "-mindepth", "-xdev"})
_ONLY_NAMES = _KEEP_EVERYTHING | {"-name", "-iname", "-type", "-o", "-or", "-a", "-and"}
_MOST_NAMES = 16
ANY_DEPTH = f"/{UNKNOWN * 2}/"
"""In a path, any number of folders or none: all that have the name after it are meant."""


def readable(text: str) -> str:
    """With signs that people know in place of the marks for what is not known."""
    return text.replace(ANY_DEPTH[1:], "**/").replace(UNKNOWN, "…")


def found_paths(args: Sequence[str]) -> list[str]:
    """Paths that stand for the results: `find src -name '*.ts'` gives `src`, `ANY_DEPTH` and `*.ts`."""
    args = args[args[:1] in (("-L",), ("-H",), ("-P",), ("-E",)) :]
    roots = list(takewhile(lambda arg: arg[:1] not in "-(!", args))
    tests = list(takewhile(lambda arg: arg not in _RUNS, args[len(roots) :]))
    options = {test for test in tests if test[:1] in ("-", "!")}
    if options <= _KEEP_EVERYTHING:
        return roots or ["."]
    names = [
        name
        for (before, test), name in zip(pairwise(["", *tests]), tests[1:], strict=False)
        if test in ("-name", "-iname") and before not in ("!", "-not") and "-prune" not in tests[:256]
    ]
    if not names and options - _KEEP_EVERYTHING == {"-type"} and "f" in tests:
        return [f"{root}{ANY_DEPTH}?*" for root in roots or ["."]]
    if not names and options - _KEEP_EVERYTHING - {"-type"} == {"-path"} and tests[-1] != "-path":
        return [tests[tests.index("-path") + 1]]
    names = names if len(names) <= _MOST_NAMES else []
    # Another test, such as `-not -path`, may spare any file below the top.
    between = ANY_DEPTH if names and options <= _ONLY_NAMES else "/"
    return [f"{root}{between}{name}" for root in roots or ["."] for name in names or [UNKNOWN]]


def commands_run(args: Sequence[str]) -> list[list[str]]:
    """The commands of `-exec` and its kin, with `{}` still in them."""
    rest = iter(args)
    return [list(takewhile(lambda word: word not in (";", "+"), rest)) for arg in rest if arg in _RUNS]
