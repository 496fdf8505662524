"""The one shape of a runtime."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from worldmodel.hooks_cli.replies import Answer
from worldmodel.runtimes.hooks import Hook, PromptSubmitted, Reply, TurnEnded
from worldmodel.runtimes.wiring.setup import Finding, Setup, Wire


class Runtime:
    name: str
    title: str
    program: str
    """Its executable."""
    way = "command hooks"
    """How its events reach us."""
    tested = ""
    """The version that has been run for real. Without one, it was built from documentation."""
    asks = False
    """It can put a call to the user."""
    carriers: tuple[type[Hook], ...] | None = None
    """The hooks whose reply can take context to the model. None if all that have any to give can."""
    blocks: tuple[type[Hook], ...] = (PromptSubmitted, TurnEnded)
    """The hooks at which `Reply.block` works."""
    announces_sessions = True
    """It has an event for the start of one."""
    echoes = False
    """It runs Claude Code's hooks beside its own, so an event may come twice."""

    def decode(self, payload: bytes, about: Mapping[str, str]) -> Hook | None:
        """None for an event that we do not use. Raises ValueError. `about` is what the client said of itself."""
        raise NotImplementedError

    def encode(self, hook: Hook | None, reply: Reply) -> Answer:
        raise NotImplementedError

    def carries(self, hook: Hook) -> bool:
        return True

    def folder(self, home: Path) -> Path:
        """Where it keeps the user's settings."""
        raise NotImplementedError

    def wires(self, setup: Setup) -> Sequence[Wire]:
        """All that installing adds to its configuration. Nothing, for a scope that it does not have."""
        raise NotImplementedError

    def canary(self, setup: Setup) -> str:
        """Send the canary through the hooks as they are configured, and say what that proved. Raises UserError."""
        raise NotImplementedError

    def warnings(self, home: Path, cwd: Path, root: Path) -> Sequence[str]:
        """Settings that keep our hooks from running in this folder."""
        return ()

    def examine(self, setup: Setup) -> Sequence[Finding]:
        """Whatever else `doctor` should check, and `install` should tell the user to do."""
        return ()

    def has_plugin(self, home: Path) -> bool:
        """Whether the user has enabled our plugin from its marketplace, which takes the place of `install`."""
        return False

    def lacks_relay(self, home: Path, cwd: Path, command_lines: Sequence[Sequence[str]]) -> bool:
        """Whether an agent started like this is known to run without our MCP server."""
        return False
