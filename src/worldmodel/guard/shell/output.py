"""What a program prints, where its arguments settle that."""

import os
import re
from collections.abc import Callable
from itertools import takewhile

from worldmodel.guard.actions import Run
from worldmodel.guard.programs.find import ANY_DEPTH, found_paths
from worldmodel.guard.programs.git import checkout_of
from worldmodel.guard.programs.invocation import UNKNOWN
from worldmodel.guard.shell.ledger import Ledger, absolute
from worldmodel.guard.shell.words import unescape

_ECHO_FLAGS = re.compile(r"-[neE]+")
_CONVERSION = re.compile(r"(%[-+ #0-9.]{0,9}[a-zA-Z%])")


def output_of(run: Run, ledger: Ledger) -> str:
    printer = _PRINTERS.get(run.program)
    return printer(run, ledger) if printer else UNKNOWN


def _unescaped(text: str, ledger: Ledger) -> str:
    ledger.budget.spend(text.count("\\") // 16)
    return unescape(text)


def _echo(run: Run, ledger: Ledger) -> str:
    count = len(list(takewhile(_ECHO_FLAGS.fullmatch, run.args)))
    flags, text = "".join(run.args[:count]), " ".join(run.args[count:])
    return (_unescaped(text, ledger) if "e" in flags else text) + "\n" * ("n" not in flags)


def _printf(run: Run, ledger: Ledger) -> str:
    template, *values = run.args[run.args[:1] == ("--",) :] or [""]
    pieces = _CONVERSION.split(_unescaped(template, ledger))
    values.reverse()
    output = []
    while True:  # The template is used again until the values run out.
        ledger.budget.spend(len(pieces), text=len(template))
        remaining = len(values)
        for index, piece in enumerate(pieces):
            output.append(piece if index % 2 == 0 else "%" if piece == "%%" else values.pop() if values else "")
        if len(values) in (0, remaining):
            return "".join(output)


def _cat(run: Run, ledger: Ledger) -> str:
    texts = [run.stdin if path == "-" else ledger.content(path, run.cwd) for path in run.invocation.operands or "-"]
    ledger.budget.spend(0, text=sum(map(len, texts)))
    return UNKNOWN if set(texts) == {UNKNOWN} else "".join(texts)


def _git(run: Run, _: Ledger) -> str:
    if run.invocation.command == ("git", "ls-files") and not run.invocation.flags.keys() - {"-z"}:
        return _some_under(run.invocation.targets, run)
    return checkout_of(run.cwd) or UNKNOWN if run.args == ("rev-parse", "--show-toplevel") else UNKNOWN


def _ls(run: Run, _: Ledger) -> str:
    """Only where it echoes the files that it is given."""
    paths = run.invocation.operands
    is_echo = paths and run.invocation.flags.keys() <= {"-1", "-d"} and all("*" in path for path in paths)
    return "".join(path + "\n" for path in paths) if is_echo else UNKNOWN


def _grep(run: Run, _: Ledger) -> str:
    flags = run.invocation.flags
    if "--files-with-matches" not in flags:
        return UNKNOWN
    paths = run.invocation.operands["code" not in flags :] or ["."]
    # rg passes over what git ignores.
    skips_none = run.program != "rg" and flags.keys().isdisjoint(("--exclude", "--exclude-dir", "--include"))
    return _some_under(paths, run, ANY_DEPTH if skips_none else "/")


def _some_under(paths: list[str], run: Run, between: str = "/") -> str:
    folders = (path for path in paths[:16] if os.path.isdir(absolute(path, run.cwd)))
    return "".join(f"{folder}{between}{UNKNOWN}\n" for folder in folders) or UNKNOWN


def _of_operand(change: Callable[[str, str], str]) -> Callable[[Run, Ledger], str]:
    return lambda run, _: change(run.args[-1], run.cwd) + "\n" if len(run.invocation.operands) == 1 else UNKNOWN


_PRINTERS: dict[str, Callable[[Run, Ledger], str]] = {
    "echo": _echo,
    "printf": _printf,
    "cat": _cat,
    "git": _git,
    "ls": _ls,
    **dict.fromkeys(("grep", "egrep", "fgrep", "rg"), _grep),
    "tee": lambda run, _: run.stdin,
    "pwd": lambda run, _: run.cwd + "\n",
    "mktemp": lambda *_: f"/tmp/{UNKNOWN}\n",
    "find": lambda run, _: "".join(path + "\n" for path in found_paths(run.args)),
    "dirname": _of_operand(lambda path, _: UNKNOWN if path == UNKNOWN else os.path.dirname(path) or "."),
    "basename": _of_operand(lambda path, _: os.path.basename(path)),
    **dict.fromkeys(("which", "command"), _of_operand(lambda name, _: name)),
    **dict.fromkeys(("realpath", "readlink"), _of_operand(absolute)),
    **dict.fromkeys((":", "true", "false", "cd", "export", "set", "mkdir", "[", "test"), lambda *_: ""),
}
