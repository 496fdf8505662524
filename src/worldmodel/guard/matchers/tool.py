"""Rules on the MCP tools that an agent calls."""

from collections.abc import Iterable, Sequence

from worldmodel.guard.actions import Action
from worldmodel.guard.matchers.base import BasePattern, Hit
from worldmodel.guard.scene import Scene


class ToolPattern(BasePattern, frozen=True, tag="tool"):
    """A call to an MCP tool. Names are compared without regard to case, `-` or `_`, and may hold `*`."""

    server: str = "*"
    tool: str = "*"
    arguments: str = ""
    """A regex found in the call's arguments, as JSON."""
    unless: tuple[str, ...] = ()
    """The names of the tools that are let through."""

    def describe(self) -> str:
        tool = "any MCP tool" if self.tool == "*" else f"the MCP tool {self.tool}"
        server = "" if self.server == "*" else f" of {self.server}"
        arguments = f" with arguments that match /{self.arguments}/" if self.arguments else ""
        exceptions = f" (except {', '.join(self.unless)})" if self.unless else ""
        return f"calling {tool}{server}{arguments}{exceptions}"


class ToolMatcher:
    def __init__(self, patterns: Sequence[ToolPattern]) -> None:
        self._patterns = patterns

    def hits(self, actions: Sequence[Action], scene: Scene) -> Iterable[Hit]:
        return ()
