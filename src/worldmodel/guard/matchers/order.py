"""Rules on what must come first. `worldmodel.guard.order` does the matching."""

from typing import Literal

from worldmodel.guard.matchers.base import BasePattern

Task = Literal["test", "lint", "format", "typecheck", "build"]


class OrderPattern(BasePattern, frozen=True, kw_only=True, tag="order"):
    """A step that is due at some moment. Two steps that are both due are two patterns.

    The step is one of `run` (with or without `task`), `read` and `change`. The moment is any of `before`,
    `before_editing` and `before_finishing`. Globs are as in .gitignore, from the checkout's root.
    """

    run: tuple[str, ...] = ()
    """Commands as a person writes them, of which any one will do: `("npm test",)`."""
    task: Task | None = None
    """For a rule that names no command ("run the tests"): any well-known command that does this will do."""
    read: tuple[str, ...] = ()
    """Files, of which any one must have been read."""
    change: tuple[str, ...] = ()
    """Files, of which any one must have been changed too."""

    before: tuple[str, ...] = ()
    """Commands that wait for the step: `("git commit", "git push", "gh pr create")`."""
    before_editing: tuple[str, ...] = ()
    """Files whose change waits for the step."""
    before_finishing: bool = False
    """The step is due when the turn ends ("after making changes", "before you finish")."""

    if_changed: tuple[str, ...] = ()
    """The step is due only once one of these files has changed, and only these make a run stale."""

    def __post_init__(self) -> None:
        if sum(map(bool, (self.run or self.task, self.read, self.change))) != 1:
            raise ValueError("an order needs exactly one step: `run` or `task`, `read`, or `change`")
        if not (self.before or self.before_editing or self.before_finishing):
            raise ValueError("an order needs a moment: `before`, `before_editing` or `before_finishing`")

    @property
    def step(self) -> str:
        """The step in words: "running `npm test`"."""
        if self.read:
            return f"reading {' or '.join(self.read)}"
        if self.change:
            return f"changing {' or '.join(self.change)}"
        return "running " + (" or ".join(f"`{command}`" for command in self.run) or f"a {self.task} command")

    def describe(self) -> str:
        moments = [f"`{command}`" for command in self.before]
        moments += [f"editing {glob}" for glob in self.before_editing]
        moments += ["finishing"] * self.before_finishing
        condition = f" after a change to {', '.join(self.if_changed)}" if self.if_changed else ""
        return f"{' or '.join(moments)} without {self.step}{condition}"
