"""What a program starts in its turn: the command behind a wrapper, or shell text handed to it."""

import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence

from msgspec import Struct

from worldmodel.guard.actions import Run
from worldmodel.guard.programs import tables
from worldmodel.guard.programs.find import commands_run, found_paths
from worldmodel.guard.programs.invocation import UNKNOWN
from worldmodel.guard.shell.inline import INTERPRETERS, follow_inline
from worldmodel.guard.shell.ledger import Ledger

_ASSIGNMENT = re.compile(r"\w+=")
_SHELL_SCRIPT = re.compile(r"(?!#!)|.*\b(?:ba|z|da)?sh\b")
_VERSION = re.compile(r"(?<=\w)(?:@|==)[^/]*\Z")
_FETCHERS = frozenset({"npx", "pnpx", "bunx", "uvx", "npm", "pnpm", "yarn", "bun", "uv", "pipx"})
_MAY_LAUNCH = frozenset(
    {program for key in tables.WRAPPERS for program in key.split()[0].split("|")}
    | {*tables.WRAPPERS_AFTER_MARK, *INTERPRETERS, "su", "script", "nix-shell"}
)


class Launch(Struct, frozen=True):
    argv: Sequence[str]
    cwd: str
    wrappers: tuple[str, ...]
    env: Mapping[str, str]
    stdin: str


class Source(Struct, frozen=True):
    """Shell text to be run."""

    text: str
    cwd: str
    wrappers: tuple[str, ...]
    env: Mapping[str, str]
    stdin: str
    args: Sequence[str] = ()
    shares_scope: bool = False


class _Parent(Struct, frozen=True):
    """A run, with ways to describe its children."""

    run: Run
    env: Mapping[str, str]
    ledger: Ledger

    def launch(self, argv: Sequence[str], label: str = "") -> list[Launch | Source]:
        count = next((i for i, word in enumerate(argv) if word != "-" and not _ASSIGNMENT.match(word)), len(argv))
        env = {**self.env, **dict(word.split("=", 1) for word in argv[:count] if word != "-")} if count else self.env
        run = self.run
        return [Launch(argv[count:], run.folder, self._wrappers(label), env, run.stdin)] if argv[count:] else []

    def source(self, text: str, args: Sequence[str] = (), *, shares_scope: bool = False) -> list[Launch | Source]:
        run = self.run
        stdin = UNKNOWN if text is run.stdin else run.stdin
        source = Source(text, run.folder, self._wrappers(""), self.env, stdin, args, shares_scope)
        return [] if text == UNKNOWN else [source]

    def _wrappers(self, label: str) -> tuple[str, ...]:
        return (*self.run.wrappers, label or " ".join(self.run.invocation.command))


def launches_of(run: Run, env: Mapping[str, str], ledger: Ledger, declared: Collection[str]) -> list[Launch | Source]:
    """`declared` names further wrappers, each a program or a program and its subcommand."""
    may_launch = run.program in _MAY_LAUNCH or run.program.startswith(tables.VERSIONED)
    if not (may_launch or declared or run.executable or run.program in _SPECIAL):
        return []
    parent = _Parent(run, env, ledger)
    for wrapper in declared:
        program, *words = wrapper.split() or [""]
        if program.rpartition("/")[2] == run.program and list(run.args[: len(words)]) == words:
            return _declared(parent, run.args[len(words) :], " ".join((run.program, *words)))
    if special := _SPECIAL.get(run.program):
        return special(parent)
    if run.executable and (script := ledger.content(run.executable, run.cwd)) != UNKNOWN:
        return parent.source(script, run.args) if _SHELL_SCRIPT.match(script) else []
    return _wrapped(parent) if may_launch else []


def _wrapped(parent: _Parent) -> list[Launch | Source]:
    run, invocation = parent.run, parent.run.invocation
    program, argv = invocation.names[-1], [*invocation.flags.get("--module", ()), *invocation.wrapped]
    if "inquiry" in invocation.flags:
        return []
    if program in INTERPRETERS:
        if commands := follow_inline(run, parent.ledger):
            return [launch for command in commands for launch in parent.source(command)]
        if "code" in invocation.flags or argv[:1] == ["-"]:
            return []
    elif "code" in invocation.flags:
        return parent.source(" ".join((*invocation.flags["code"], shlex.join(argv))))
    if program in tables.WRAPPERS_AFTER_MARK:
        mark = next((i for i, arg in enumerate(run.args) if arg in ("--", "-c", "--command")), len(run.args))
        return parent.launch(run.args[mark + 1 :], " ".join(run.args[:1] and (program, run.args[0])))
    if invocation.command[1:] == ("run",) and program != "npm" and not argv:
        script = next(iter(invocation.targets), "")
        is_program = script in tables.PACKAGE_PROGRAMS and script in run.args
        return parent.launch(run.args[run.args.index(script) :], program) if is_program else []
    if argv and program in _FETCHERS:
        argv[0] = _VERSION.sub("", argv[0][:256])
    elif argv and program == "dotenv" and argv[0] == "run":
        argv = argv[1 + (argv[1:2] == ["--"]) :]
    elif argv and program == "flock":
        return parent.source(" ".join(argv[argv[0] == "-c" :]))
    return parent.launch(argv, "python -m" if program == "python" and "--module" in invocation.flags else "")


def _declared(parent: _Parent, args: Sequence[str], label: str) -> list[Launch | Source]:
    """Its flags are not known, so the command may start at the first operand or after any flag's value."""
    if "--" in args[:8] and args[0].startswith("-"):
        return parent.launch(args[args.index("--") + 1 :], label)
    launches = []
    for index, arg in enumerate(args):
        if not arg.startswith("-"):
            launches += parent.launch(args[index:], label)
            if index == 0 or not args[index - 1].startswith("-"):
                break
    return launches


def _shell(parent: _Parent) -> list[Launch | Source]:
    run, invocation = parent.run, parent.run.invocation
    argv = invocation.wrapped
    if "inquiry" in invocation.flags:
        return []
    if "-c" in invocation.flags:
        return parent.source(argv[0], argv[2:]) if argv else []
    if not argv or "-s" in invocation.flags or argv[0] in ("-", "/dev/stdin"):
        return parent.source(run.stdin, argv)
    return parent.launch(argv) + parent.source(parent.ledger.content(argv[0], run.cwd), argv[1:])


def _sourced(parent: _Parent) -> list[Launch | Source]:
    run = parent.run
    path = next(iter(run.args), "")
    text = run.stdin if path == "/dev/stdin" else parent.ledger.content(path, run.cwd)
    return parent.source(text, shares_scope=True)


def _each(parent: _Parent, argv: Sequence[str], mark: str, items: Sequence[str]) -> list[Launch | Source]:
    size = sum(map(len, argv))
    parent.ledger.budget.spend(len(items) * len(argv), text=size * sum(map(len, items)) // 2)
    return [launch for item in items for launch in parent.launch([word.replace(mark, item) for word in argv])]


def _xargs(parent: _Parent) -> list[Launch | Source]:
    flags, argv = parent.run.invocation.flags, list(parent.run.invocation.wrapped)
    parent.ledger.budget.spend(len(parent.run.stdin) // 64)
    items = parent.run.stdin.split()
    if ":::" in argv:
        argv, items = argv[: argv.index(":::")], argv[argv.index(":::") + 1 :]
    mark = next(iter(flags.get("-I") or flags.get("--replace") or ()), "") or "{}"
    if any(mark in word for word in argv):
        return _each(parent, argv, mark, items or [UNKNOWN])
    return parent.launch([*argv, *items]) if argv else []


def _git(parent: _Parent) -> list[Launch | Source]:
    invocation = parent.run.invocation
    if not (invocation.wrapped or "code" in invocation.flags) or invocation.only_looks:
        return []
    return [
        each for text in invocation.flags.get("code", [" ".join(invocation.wrapped)]) for each in parent.source(text)
    ]


def _find(parent: _Parent) -> list[Launch | Source]:
    args = parent.run.args
    return [launch for argv in commands_run(args) for launch in _each(parent, argv, "{}", found_paths(args))]


_SPECIAL: dict[str, Callable[[_Parent], list[Launch | Source]]] = {
    **dict.fromkeys(tables.SHELLS, _shell),
    **dict.fromkeys(("source", "."), _sourced),
    **dict.fromkeys(("xargs", "parallel"), _xargs),
    "find": _find,
    "git": _git,
    "concurrently": lambda parent: [each for text in parent.run.invocation.operands for each in parent.source(text)],
    "eval": lambda parent: parent.source(" ".join(parent.run.args), shares_scope=True),
    "trap": lambda parent: parent.source(next(iter(parent.run.invocation.operands), "")),
    "watch": lambda parent: parent.source(" ".join(parent.run.invocation.wrapped)),
}
