"""Rules on the MCP tools that an agent calls."""

import json
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from worldmodel.guard.actions import Action, UseTool
from worldmodel.guard.matchers.base import BasePattern, Hit
from worldmodel.guard.regex import are_valid, compile_regex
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


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")


def _is_server(given: str, glob: str) -> bool:
    # A runtime puts its own words before the name of a plugin's or a connector's server: `claude_ai_Slack`.
    return fnmatchcase(given, glob) or (given.startswith(("plugin_", "claude_ai_")) and fnmatchcase(given, f"*_{glob}"))


class ToolMatcher:
    sees = frozenset[type]({UseTool})

    def __init__(self, patterns: Sequence[ToolPattern]) -> None:
        self._filed: dict[str, list[tuple[int, ToolPattern]]] = {}
        for index, pattern in enumerate(patterns):
            if are_valid(pattern.arguments):
                self._filed.setdefault("*" if "*" in pattern.tool else _plain(pattern.tool), []).append(
                    (index, pattern)
                )

    def hits(self, actions: Sequence[Action], scene: Scene) -> Iterator[Hit]:
        for action in actions:
            if not isinstance(action, UseTool):
                continue
            server, tool = _plain(action.server), _plain(action.tool)
            for index, pattern in (*self._filed.get(tool, ()), *self._filed.get("*", ())):
                if (
                    fnmatchcase(tool, _plain(pattern.tool))
                    and _is_server(server, _plain(pattern.server))
                    and not any(fnmatchcase(tool, _plain(name)) for name in pattern.unless)
                    and (not pattern.arguments or _has_arguments(action, pattern.arguments))
                ):
                    yield Hit(index, action, f"calls `{action.tool}` of `{action.server}`")


def _has_arguments(action: UseTool, regex: str) -> bool:
    return compile_regex(regex)(json.dumps(action.arguments, ensure_ascii=False))
