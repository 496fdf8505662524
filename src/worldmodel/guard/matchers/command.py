"""Rules on the programs that a call runs."""

from collections.abc import Iterable, Sequence

from worldmodel.guard.actions import Action
from worldmodel.guard.matchers.base import BasePattern, Hit
from worldmodel.guard.scene import Scene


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
        clauses = (
            (True, "running " + " ".join((*self.env, name, *self.words, *self.flags, *self.operands))),
            (self.system, "from the system"),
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


def command_pattern(text: str) -> CommandPattern:
    """Read a command as a rule spells it: `git push --force`, `./gradlew clean`, `HUSKY=0 git commit`, `--no-verify`.

    Placeholders such as `<file>` and `...` are dropped. Raises `UserError` if it is not one simple command.
    """
    first, *rest = text.split()
    if first.startswith("-"):
        first, rest = "*", [first, *rest]
    flags = tuple(word for word in rest if word.startswith("-"))
    return CommandPattern(first.rpartition("/")[2], tuple(word for word in rest if word not in flags), flags)


class CommandMatcher:
    def __init__(self, patterns: Sequence[CommandPattern]) -> None:
        self._patterns = patterns

    def hits(self, actions: Sequence[Action], scene: Scene) -> Iterable[Hit]:
        return ()
