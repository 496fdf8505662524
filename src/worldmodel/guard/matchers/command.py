"""Rules on the programs that a call runs."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from msgspec.structs import replace

from worldmodel.errors import UserError
from worldmodel.guard.actions import Action, Opaque, Run, Shell
from worldmodel.guard.globs import GlobIndex
from worldmodel.guard.matchers.base import BasePattern, Hit
from worldmodel.guard.programs import git, tables
from worldmodel.guard.programs.invocation import UNKNOWN, Invocation, names_of, read_invocation
from worldmodel.guard.regex import are_valid, compile_regex
from worldmodel.guard.scene import Scene
from worldmodel.guard.unfold import unfold

_PLACEHOLDER = re.compile(r"<[\w][^<>]*>|(?<!\S)(?:\.\.\.|…|\[[^][]*]|\{\w+})(?!\S)|…")
_SYSTEM_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/opt/", "/snap/", "/nix/")
_PROJECT_RUNNERS = ("npx", "bunx", "pnpm", "yarn", "bun", "npm", "bundle", "uv", "poetry", "pipenv", "composer")
_MOST_WORDS = 50
_EVERYTHING = (".", "...")


class CommandPattern(BasePattern, frozen=True, tag="command"):
    """A run of a program that meets every condition given.

    Both the pattern and the run are brought to one spelling first, so `pip` covers `pip3` and `python -m pip`,
    `npm install` covers `npm i`, `pnpm dev` covers `pnpm run dev`, and `--force` covers `-f`, `-uf` and `+main`.
    """

    program: str
    """The name without its folder (`gradlew` for `./gradlew`), or `*` for any program."""
    words: tuple[str, ...] = ()
    """The subcommand: the first arguments that are not flags. Each may hold `*`."""
    flags: tuple[str, ...] = ()
    """All of these are given: `--force`, or with a value, `--format=json`."""
    operands: tuple[str, ...] = ()
    """All of these stand somewhere after the subcommand. Each may hold `*`."""
    paths: tuple[str, ...] = ()
    """It names, or is run inside, a path under one of these globs. For `git add` and `git commit`: it stages one."""
    branches: tuple[str, ...] = ()
    """It pushes to one of these branches or, if it is no push, runs while one is checked out. Each may hold `*`."""
    env: tuple[str, ...] = ()
    """All of these are set for it: `HUSKY`, or with a value, `HUSKY=0`."""
    message: str = ""
    """A regex found in its commit message, or in the title and body of its pull request."""
    arguments: str = ""
    """A regex found in its arguments, joined by spaces."""
    wrappers: tuple[str, ...] = ()
    """It is started through all of these: `sudo`, `npx`, `python -m`."""
    after: tuple[str, ...] = ()
    """One of these programs runs shortly before it in the same call: `curl` in `curl URL | sh`."""
    folder: str = ""
    """Only the copy in a folder of this name: `bin` for `bin/rails`, and `.` for `./rails` or any other."""
    system: bool = False
    """Only the system's copy: `phpunit` and `/usr/bin/phpunit`, but not `vendor/bin/phpunit`."""

    without_flags: tuple[str, ...] = ()
    """None of these is given: "always pass `-s`"."""
    without_operands: bool = False
    """Nothing but flags follows the subcommand: "always give `rspec` a file"."""
    without_wrappers: tuple[str, ...] = ()
    """It is started through none of these: "always through `bundle exec`"."""
    without_env: tuple[str, ...] = ()
    """None of these is set for it."""
    without_message: str = ""
    """It has a message that can be read, and this regex is not found there. `^` is the start of the subject."""
    without_branch_name: str = ""
    """It creates or renames a branch, in whatever way, and this regex is not found in the name."""
    unless: "tuple[CommandPattern, ...]" = ()
    """Exceptions: a run that fits one of these is let through."""

    def describe(self) -> str:
        name = "any program" if self.program == "*" else self.program
        name = f"{self.folder}/{name}" if self.folder else name
        clauses = (
            (True, "running " + " ".join((*self.env, *self.wrappers, name, *self.words, *self.flags, *self.operands))),
            (self.system, "from the system"),
            (self.after, f"after {' or '.join(self.after)}"),
            (self.paths, f"on {' or '.join(self.paths)}"),
            (self.branches, f"on the branch {' or '.join(self.branches)}"),
            (self.message, f"with a message that matches /{self.message}/"),
            (self.arguments, f"with arguments that match /{self.arguments}/"),
            (self.without_flags, f"without {' or '.join(self.without_flags)}"),
            (self.without_operands, "with no operand"),
            (self.without_wrappers, f"other than through {' or '.join(self.without_wrappers)}"),
            (self.without_env, f"without {' or '.join(self.without_env)} set"),
            (self.without_message, f"with a message that does not match /{self.without_message}/"),
            (self.without_branch_name, f"to make a branch whose name does not match /{self.without_branch_name}/"),
            (self.unless, f"(except {' or '.join(exception.describe() for exception in self.unless)})"),
        )
        return " ".join(text for applies, text in clauses if applies)


def command_pattern(text: str, *, exact: bool = False) -> CommandPattern:
    """Read a command as a rule spells it: `git push --force`, `./gradlew clean`, `HUSKY=0 git commit`, `--no-verify`.

    A rule on `npx prisma db push` or `bin/rails db:reset` is about the subcommand, however that is started, so the
    wrapper and the folder are dropped. With `exact` they are kept, as for either side of "use this, not that".
    Placeholders such as `<file>` and `...` stand for anything. Raises `UserError` if it is not one simple command.
    """
    source = _PLACEHOLDER.sub("*", text).strip().removeprefix("$ ")
    # `npm install <package>` needs an operand. After a flag, a placeholder only completes the example.
    needs_operand = text.rstrip().endswith(">") and " -" not in source
    source = re.sub(r"(?: +\*)+$", " *" * needs_operand, source)
    source = "* " + source if source.startswith("-") else source
    actions = unfold([Shell(source, "/" + UNKNOWN)], "~")
    runs = [action for action in actions if isinstance(action, Run)]
    is_simple = all(len(run.wrappers) == depth for depth, run in enumerate(runs))
    if (
        not runs
        or not is_simple
        or len(runs[0].args) > _MOST_WORDS
        or any(isinstance(action, Opaque) for action in actions)
    ):
        raise UserError(f"`{text}` is not one simple command")
    run = runs[-1] if runs[-1].program != "*" else runs[max(len(runs) - 2, 0)]
    if runs[0].program in (*tables.SCRIPT_RUNNERS, "find", "xargs") and runs[0].invocation.command[1:] in (
        (),
        ("run",),
    ):
        run = runs[0]
    words, flags = _words_and_flags(run)
    if run.program in ("*", "", UNKNOWN) and not flags:
        raise UserError(f"`{text}` names no program")
    exact = exact or not (words or flags)
    folder = os.path.basename(os.path.dirname(run.executable)) if not run.executable.startswith("/") else ""
    pattern = CommandPattern(
        run.program,
        words,
        flags,
        env=tuple(setting.replace(UNKNOWN, "*") for setting in run.env),
        wrappers=run.wrappers if exact else tuple(name for name in run.wrappers if name == "sudo"),
        folder=folder if exact or run.program in tables.TEXT_TOOLS else "",
    )
    return _as_git_means_it(pattern, run) if run.program == "git" else pattern


def _as_git_means_it(pattern: CommandPattern, run: Run) -> CommandPattern:
    match pattern.words:
        case ("push", _, branch) if ":" not in branch:
            return replace(pattern, words=("push",), branches=(branch,))
        case ("reset", "HEAD") if pattern.flags:
            return replace(pattern, words=("reset",))
        case ("checkout",) if "--" in run.args:
            return replace(pattern, arguments=" -- ")
    return pattern


def _words_and_flags(run: Run) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Split the arguments, keeping their spelling. A flag takes its value along, unless that is a placeholder."""
    words: list[str] = []
    flags: list[str] = []
    args = [arg.replace(UNKNOWN, "*") for arg in run.args]
    for index, arg in enumerate(args):
        before = read_invocation(run.program, args[:index])
        after = read_invocation(run.program, args[: index + 1])
        if arg.startswith("-") and arg not in ("-", "--"):
            flags.append(arg.removesuffix("=*"))
        elif flags and args[index - 1] == flags[-1] and after.flags != before.flags and "=" not in flags[-1]:
            flags[-1] += "" if arg == "*" else f"={arg}"
        elif arg != "--":
            words.append(arg)
    return tuple(words), tuple(flags)


def _plain(operand: str) -> str:
    return operand.removeprefix("./").rstrip("/") or operand[:1]


def _is_like(text: str, glob: str) -> bool:
    return text == glob or ("*" in glob and fnmatchcase(text[:4096], glob))


def _has_wrapper(run: Run, wrappers: Sequence[str]) -> bool:
    started = " ".join(("", *run.wrappers, ""))
    names = (re.sub(r"^\S*/|(?<=python)[\d.]+", "", wrapper) for wrapper in wrappers)
    return any(f" {name} " in started for name in names)


def _has_run(actions: Sequence[Action], programs: Sequence[str]) -> bool:
    return any(isinstance(action, Run) and action.program in programs for action in actions)


def _is_set(run: Run, setting: str) -> bool:
    return any(_is_like(given, setting if "=" in setting else setting + "=*") for given in run.env)


def _flags_of(program: str, words: Sequence[str], flags: Sequence[str]) -> dict[str, list[str]]:
    """The flags by their chosen names, without what they imply: `--force-with-lease` is not any `--force`."""
    found: dict[str, list[str]] = {}
    implicit = read_invocation(program, words).flags
    for flag in flags:
        name, _, value = flag.partition("=")
        attached = flag if name.startswith("--") or not value else None
        given = read_invocation(program, (*words, *([attached] if attached else [name, value]))).flags
        names = [name for name in given if name not in implicit]
        for name in [name for name in names if name.startswith("-")] or names:
            found[name] = [value for value in given[name] if value]
    return found


def _has_flag(invocation: Invocation, name: str, values: Sequence[str]) -> bool:
    given = invocation.flags.get(name)
    return given is not None and all(any(_is_like(each, value) for each in given) for value in values)


class _Test:
    """One pattern, in the spelling that runs are brought to."""

    def __init__(self, pattern: CommandPattern) -> None:
        self.pattern = pattern
        # Bare `yarn` installs, but a rule on bare `yarn` is about all of yarn.
        spelled = read_invocation(pattern.program, pattern.words) if pattern.words else None
        self.words = [_plain(word) for word in spelled.operands] if spelled else []
        self.flags = _flags_of(pattern.program, pattern.words, pattern.flags) if pattern.flags else {}
        if spelled:
            self.flags |= spelled.flags

    @property
    def clue(self) -> str:
        """A word or flag that every run which fits must have."""
        words = [word for word in (*self.words, *map(_plain, self.pattern.operands)) if "*" not in word]
        return next((flag for flag in self.flags if len(flag) > 12), words[-1] if words else next(iter(self.flags), ""))

    @cached_property
    def _excuses(self) -> list[dict[str, list[str]]]:
        return [_flags_of(self.pattern.program, self.pattern.words, [flag]) for flag in self.pattern.without_flags]

    @cached_property
    def _exceptions(self) -> "list[_Test]":
        return [_Test(exception) for exception in self.pattern.unless]

    @cached_property
    def _paths(self) -> GlobIndex:
        return GlobIndex([self.pattern.paths])

    def fits(self, run: Run, earlier: Sequence[Action], scene: Scene) -> bool:
        rest = self._after_words(run.invocation)
        return (
            rest is not None
            and self._fits_arguments(run, rest)
            and self._fits_start(run)
            and self._fits_git(run, earlier)
            and (not self.pattern.after or _has_run(earlier[-2:], self.pattern.after))
            and (not self.pattern.paths or self._fits_paths(run, rest, scene))
            and not any(
                test.pattern.program in ("*", *run.invocation.names) and test.fits(run, earlier, scene)
                for test in self._exceptions
            )
        )

    def _after_words(self, invocation: Invocation) -> list[str] | None:
        """The operands besides the pattern's words, or None if those are not there."""
        rest: list[str] = []
        found = 0
        for index, operand in enumerate(invocation.operands):
            if found == len(self.words):
                return rest + invocation.operands[index:]
            if _is_like(_plain(operand), self.words[found]):
                found += 1
            elif index in invocation.doubtful or (invocation.settled and index >= invocation.depth):
                rest.append(operand)
            else:
                return None
        return rest if found == len(self.words) else None

    def _fits_arguments(self, run: Run, rest: Sequence[str]) -> bool:
        pattern, invocation = self.pattern, run.invocation
        if not all(_has_flag(invocation, name, values) for name, values in self.flags.items()):
            return False
        if not all(any(_is_like(_plain(given), _plain(glob)) for given in rest) for glob in pattern.operands):
            return False
        if pattern.arguments and not compile_regex(pattern.arguments)(" ".join(run.args)):
            return False
        if pattern.without_operands and (
            "filter" in invocation.flags or any(_plain(o) not in _EVERYTHING and not o.isdigit() for o in rest)
        ):
            return False
        passed_on = {operand.partition("=")[0] for operand in rest}  # `dotnet run -- --filter x`
        return passed_on.isdisjoint(pattern.without_flags) and not any(
            all(_has_flag(invocation, name, values) for name, values in excuse.items()) for excuse in self._excuses
        )

    def _fits_start(self, run: Run) -> bool:
        pattern = self.pattern
        if pattern.folder and not run.executable:
            return False
        if pattern.folder not in ("", ".", "..") and not os.path.normpath(
            os.path.join(run.cwd, run.executable)
        ).endswith(f"/{pattern.folder}/{run.program}"):
            return False
        if pattern.system and (
            not (run.executable or "/bin/").startswith(_SYSTEM_FOLDERS) or _has_wrapper(run, _PROJECT_RUNNERS)
        ):
            return False
        return (
            all(_has_wrapper(run, [wrapper]) for wrapper in pattern.wrappers)
            and not _has_wrapper(run, pattern.without_wrappers)
            and all(_is_set(run, setting) for setting in pattern.env)
            and not any(_is_set(run, setting) for setting in pattern.without_env)
        )

    def _fits_git(self, run: Run, earlier: Sequence[Action]) -> bool:
        pattern = self.pattern
        if pattern.branches and not self.branch_met(run, earlier):
            return False
        if pattern.without_branch_name:
            name = git.new_branch(run)
            if not name or UNKNOWN in name or compile_regex(pattern.without_branch_name)(name):
                return False
        if not (pattern.message or pattern.without_message):
            return True
        message = git.message_of(run, earlier)
        if message is None or (pattern.message and not compile_regex(pattern.message)(message)):
            return False
        if pattern.without_message:
            # What is required may stand in the part that cannot be read. A rule on the subject needs only that.
            is_on_subject = re.match(r"(?:\(\?[is]+\))?\^", pattern.without_message)
            judged = message.partition("\n")[0] if is_on_subject else message
            return UNKNOWN not in judged and not any(map(compile_regex(pattern.without_message), {judged, message}))
        return True

    def branch_met(self, run: Run, earlier: Sequence[Action]) -> str:
        names = git.branches_touched(run, earlier) if self.pattern.branches else ()
        return next((name for name in names if any(_is_like(name, glob) for glob in self.pattern.branches)), "")

    def _fits_paths(self, run: Run, rest: Sequence[str], scene: Scene) -> bool:
        values = (value for name, given in run.invocation.flags.items() if name == "--project" for value in given)
        names = [*rest, *values]
        if not (names and run.program == "git"):
            names.append(".")
        paths = (os.path.normpath(os.path.join(run.folder, name)) for name in names)
        return any(self._paths.matching(path + "/" * (not os.path.isfile(path)), scene) for path in paths)

    def covers_looking(self, run: Run) -> bool:
        """Whether it holds for a run that changes nothing: it bans a whole program, or names that very form."""
        pattern, invocation = self.pattern, run.invocation
        if pattern == CommandPattern(pattern.program, unless=pattern.unless):
            return "--help" not in invocation.flags or bool(invocation.operands)
        return read_invocation(run.program, (*pattern.words, *pattern.flags, "x", "x")).only_looks


class CommandMatcher:
    """Patterns are filed by program, and then by a word or flag that a run must have."""

    def __init__(self, patterns: Sequence[CommandPattern]) -> None:
        self._filed: dict[str, dict[str, list[tuple[int, _Test]]]] = {}
        for index, pattern in enumerate(patterns):
            if not are_valid(pattern.arguments, pattern.message, pattern.without_message, pattern.without_branch_name):
                continue
            test = _Test(pattern)
            self._filed.setdefault(pattern.program, {}).setdefault(test.clue, []).append((index, test))

    def hits(self, actions: Sequence[Action], scene: Scene) -> Iterator[Hit]:
        for position, run in enumerate(actions):
            if not isinstance(run, Run):
                continue
            for index, test in self._candidates(run):
                earlier = actions[max(position - git.LOOK_BACK, 0) : position]
                if test.fits(run, earlier, scene) and (not run.invocation.only_looks or test.covers_looking(run)):
                    yield Hit(index, run, f"runs `{run}`", test.branch_met(run, earlier))

    def _candidates(self, run: Run) -> list[tuple[int, _Test]]:
        found: list[tuple[int, _Test]] = []
        for name in (*names_of(run.program), "*"):
            if (shelf := self._filed.get(name)) and (name != "*" or run.program not in tables.TEXT_TOOLS):
                invocation = run.invocation
                for clue in shelf.keys() & {"", *invocation.flags, *map(_plain, invocation.operands)}:
                    found += shelf[clue]
        return [] if run.args in tables.VERSION_QUERIES else found
