"""Following a script through every branch, keeping track of its folder, its variables and what flows through pipes."""

from collections.abc import Collection, Sequence
from functools import partial

from msgspec import Struct

from worldmodel.guard.actions import Opaque, Run
from worldmodel.guard.programs import tables
from worldmodel.guard.programs.invocation import UNKNOWN
from worldmodel.guard.shell.effects import note_effects
from worldmodel.guard.shell.expansion import Expander
from worldmodel.guard.shell.launches import Launch, Source, launches_of
from worldmodel.guard.shell.ledger import Ledger, absolute
from worldmodel.guard.shell.output import output_of
from worldmodel.guard.shell.reader import read_script
from worldmodel.guard.shell.syntax import Command, Compound, Redirect, Script, Word
from worldmodel.guard.shell.words import ITEM_SEPARATOR

_DECLARATIONS = frozenset({"export", "declare", "typeset", "local", "readonly"})
_STATEFUL = _DECLARATIONS | {"cd", "pushd", "popd", "unset", "read", "set", "shift"}


class _Scope(Struct):
    """What a subshell gets a copy of."""

    variables: dict[str, str]
    """`PWD` is the working folder, and `@` the arguments."""
    exported: dict[str, str] = {}
    functions: dict[str, Script] = {}
    folders: tuple[str, ...] = ()
    wrappers: tuple[str, ...] = ()

    def copy(self) -> "_Scope":
        return _Scope(self.variables.copy(), self.exported.copy(), self.functions.copy(), self.folders, self.wrappers)

    def set_arguments(self, args: Sequence[str]) -> None:
        self.variables["@"] = self.variables["*"] = ITEM_SEPARATOR.join(args) or ITEM_SEPARATOR
        self.variables.update(zip("123456789", (*args, *[""] * 9), strict=False))

    def assign(self, name: str, value: str) -> None:
        if name.endswith("+"):
            name = name[:-1]
            value = self.variables.get(name, UNKNOWN) + value
        if name != "PWD":
            self.variables[name] = value


class Interpreter:
    """Each method that follows a piece of script is given its standard input, and gives its standard output."""

    def __init__(self, ledger: Ledger, home: str, wrappers: Collection[str]) -> None:
        self._ledger = ledger
        self._budget = ledger.budget
        self._home = home
        self._wrappers = wrappers

    def follow(self, text: str, cwd: str) -> None:
        cwd = self._ledger.real_folder(cwd) or "/"  # As a new shell has it, and as a checkout's root is known.
        self._text(text.replace("\0", ""), _Scope({"PWD": cwd, "HOME": self._home, "TMPDIR": "/tmp"}), UNKNOWN)

    def _text(self, text: str, scope: _Scope, stdin: str) -> str:
        script, problem = read_script(text, self._budget)
        if problem:
            self._ledger.actions.append(Opaque(f"the command could not be read: {problem}"))
        return self._script(script, scope, stdin)

    def _script(self, script: Script, scope: _Scope, stdin: str) -> str:
        output = [self._step(step, scope, stdin) for step in script]
        self._budget.spend(len(script), text=sum(map(len, output)))
        return "".join(output)

    def _step(self, step: Command | Compound, scope: _Scope, stdin: str) -> str:
        if isinstance(step, Command):
            return self._command(step, scope, stdin)
        with self._budget:
            cwd = scope.variables["PWD"]
            stdin, targets = self._open(step.redirects, scope, stdin)
            return self._deliver(self._compound(step, scope, stdin), targets, cwd, generated=False)

    def _compound(self, compound: Compound, scope: _Scope, stdin: str) -> str:
        match compound.kind:
            case "pipeline":
                self._budget.spend(len(compound.steps))
                for stage in compound.steps:
                    stdin = self._step(stage, self._subshell(scope), stdin)
                return stdin
            case "subshell":
                scope = self._subshell(scope)
            case "loop":
                return self._loop(compound, scope, stdin)
            case "function":
                scope.functions[str(compound.words[0])] = compound.steps
                return ""
        return self._script(compound.steps, scope, stdin)

    def _subshell(self, scope: _Scope) -> _Scope:
        self._budget.spend((len(scope.variables) + len(scope.functions)) // 64)
        return scope.copy()

    def _substitute(self, script: Script, scope: _Scope) -> str:
        with self._budget:
            return self._script(script, self._subshell(scope), UNKNOWN)

    def _expander(self, scope: _Scope) -> Expander:
        return Expander(scope.variables, partial(self._substitute, scope=scope), self._budget)

    def _expanded(self, word: Word, scope: _Scope) -> str:
        return word if isinstance(word, str) else self._expander(scope).text(word)

    def _fields(self, words: list[Word], scope: _Scope) -> list[str]:
        fields = []
        for word in words:
            if isinstance(word, str):
                fields.append(word)
            else:
                fields += self._expander(scope).fields(word)
        return fields

    def _loop(self, loop: Compound, scope: _Scope, stdin: str) -> str:
        fields = self._fields(loop.words, scope)
        values = [match for field in fields[2:] for match in self._ledger.glob(field, scope.variables["PWD"])]
        if len(values) > 8 and all(map(str.isdigit, values)):  # A count of rounds, each like the last.
            values = [UNKNOWN]
        output = []
        for value in values or [UNKNOWN]:
            scope.assign(fields[0] if fields else "", value)
            output.append(self._script(loop.steps, scope, stdin))
        return "".join(output)

    def _command(self, command: Command, scope: _Scope, stdin: str) -> str:
        cwd, env = scope.variables["PWD"], scope.exported
        argv = self._fields(command.words, scope)
        for name, word in command.assignments:
            self._budget.spend(1 + len(env) // 64)
            if argv:
                env = env | {name: self._expanded(word, scope)}
            else:
                scope.assign(name, self._expanded(word, scope))
        if not command.redirects:
            return self._start(Launch(argv, cwd, scope.wrappers, env, stdin), scope) if argv else ""
        stdin, targets = self._open(command.redirects, scope, stdin)
        output = self._start(Launch(argv, cwd, scope.wrappers, env, stdin), scope) if argv else ""
        generated = output == UNKNOWN and argv[0].rpartition("/")[2] not in tables.TEXT_TOOLS
        return self._deliver(output, targets, cwd, generated=generated) if targets or argv else stdin

    def _open(self, redirects: list[Redirect], scope: _Scope, stdin: str) -> tuple[str, list[tuple[str, ...]]]:
        """Give the input after redirects, and the descriptor, operator and path of each that writes."""
        targets: list[tuple[str, ...]] = []
        for redirect in redirects:
            self._budget.spend()
            target = self._expanded(redirect.target, scope)
            if redirect.operator.startswith("<<"):
                stdin = target + "\n" * (redirect.operator == "<<<")
            elif redirect.operator == "<":
                self._ledger.read(target, scope.variables["PWD"])
                stdin = self._ledger.content(target, scope.variables["PWD"])
            elif not (redirect.operator.endswith("&") and (target.rstrip("-").isdigit() or target == "-")):
                targets.append((redirect.descriptor, redirect.operator, target))
        return stdin, targets

    def _deliver(self, output: str, targets: Sequence[tuple[str, ...]], cwd: str, *, generated: bool) -> str:
        for descriptor, operator, path in targets:
            is_stdout = descriptor in ("", "1") and operator != "<>"
            text = output if is_stdout else UNKNOWN
            self._ledger.write(path, cwd, text, append=operator.endswith(">>"), generated=generated)
            output = "" if is_stdout else output
        return output

    def _start(self, launch: Launch, scope: _Scope) -> str:
        first, *args = launch.argv
        if first in scope.functions:
            return self._call(first, args, scope, launch.stdin)
        if first in _STATEFUL:
            self._change(scope, first, args, launch.stdin)
        self._budget.spend(4 + len(args) // 4 + len(launch.env) + len(launch.cwd) // 64)
        program = first.rpartition("/")[2][:256]
        env = tuple(map("=".join, launch.env.items())) if launch.env else ()
        run = Run(program, tuple(args), launch.cwd, launch.wrappers, env, first * (first != program), launch.stdin)
        self._ledger.actions.append(run)
        note_effects(run, self._ledger)
        if launches := launches_of(run, launch.env, self._ledger, self._wrappers):
            with self._budget:
                return "".join([self._launch(inner, scope) for inner in launches])
        return output_of(run, self._ledger)

    def _launch(self, launch: Launch | Source, scope: _Scope) -> str:
        if isinstance(launch, Launch):
            return self._start(launch, scope)
        if not launch.shares_scope:
            scope = self._subshell(scope)
            scope.variables |= {**launch.env, "PWD": launch.cwd}
            scope.exported, scope.wrappers = dict(launch.env), launch.wrappers
            scope.set_arguments(launch.args)
        return self._text(launch.text, scope, launch.stdin)

    def _call(self, name: str, args: Sequence[str], scope: _Scope, stdin: str) -> str:
        # While it runs its name is free, so `git() { command git "$@"; }` and recursion both come to an end.
        body = scope.functions.pop(name)
        outer = {key: scope.variables.get(key, UNKNOWN) for key in "@*123456789"}
        scope.set_arguments(args)
        with self._budget:
            output = self._script(body, scope, stdin)
        scope.variables |= outer
        scope.functions[name] = body
        return output

    def _change(self, scope: _Scope, builtin: str, args: Sequence[str], stdin: str) -> None:
        variables = scope.variables
        operands = [arg for arg in args if arg == "-" or not arg.startswith("-")]
        if builtin in ("cd", "pushd"):
            target = operands[0] if operands else variables["HOME"]
            target = variables.get("OLDPWD", UNKNOWN) if target == "-" else target
            scope.folders += (variables["PWD"],) * (builtin == "pushd")
            variables["OLDPWD"] = variables["PWD"]
            variables["PWD"] = absolute(self._ledger.glob(target, variables["PWD"])[0], variables["PWD"])
        elif builtin == "popd" and scope.folders:
            variables["PWD"], scope.folders = scope.folders[-1], scope.folders[:-1]
        elif builtin == "shift":
            scope.set_arguments(variables.get("@", UNKNOWN).split(ITEM_SEPARATOR)[1:] or [UNKNOWN])
        elif builtin == "set" and args[:1] == ["--"]:
            scope.set_arguments(args[1:])
        elif builtin in ("unset", "read"):
            names = list(filter(None, operands))
            line = stdin.partition("\n")[0] if len(names) == 1 else UNKNOWN  # In a loop, the first stands for all.
            for name in names:
                scope.assign(name, line if builtin == "read" else "")
                scope.exported.pop(name, None)
        elif builtin in _DECLARATIONS:
            for name, equals, value in (operand.partition("=") for operand in operands):
                if equals:
                    scope.assign(name, value)
                if builtin == "export":
                    scope.exported[name] = variables.get(name, UNKNOWN)
