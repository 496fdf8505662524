"""A runtime that loads a plugin of ours. The plugin only carries events to the daemon's socket, and replies back.

It is written out whole, so that nothing it imports can go missing and take the agent's tools with it.
"""

import json
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import ClassVar

from worldmodel.errors import UserError
from worldmodel.hooks_cli import wire
from worldmodel.runtimes import hooks
from worldmodel.runtimes.described import Described, Places
from worldmodel.runtimes.hooks import Hook
from worldmodel.runtimes.wiring.setup import Setup
from worldmodel.runtimes.wiring.wires import OwnFile, read_text

_SETTINGS = re.compile(r"\bDAEMON(?:: .*)? = (\{.*\})")

# What a plugin sends. The names are those of Hermes's own hooks, so its shell hooks can call us too.
EVENTS: Mapping[str, type[Hook]] = {
    "pre_llm_call": hooks.PromptSubmitted,
    "pre_api_request": hooks.BeforeModel,
    "pre_tool_call": hooks.BeforeCall,
    "post_tool_call": hooks.AfterCall,
    "compacted": hooks.Compacting,
    "post_llm_call": hooks.TurnEnded,
    "on_session_finalize": hooks.SessionEnded,
}


def plugin_text(sources: Sequence[str], settings: Mapping[str, object]) -> str:
    text = "\n".join((files(__package__) / "plugins" / name).read_text("utf-8") for name in sources)
    found = _SETTINGS.search(text)
    assert found
    return text[: found.start(1)] + json.dumps(settings) + text[found.end(1) :]


class Plugged(Described):
    way = "plugin"
    announces_sessions = False
    carriers: tuple[type[Hook], ...] = (hooks.PromptSubmitted, hooks.BeforeModel, hooks.AfterCall)
    events: ClassVar[Mapping[str, type[Hook]]] = EVENTS
    places = Places(exit_code="exit_code")
    sources: tuple[str, ...]
    """Files of `plugins/`, which are joined."""

    def plugin_file(self, setup: Setup) -> Path:
        raise NotImplementedError

    def plugin(self, setup: Setup) -> OwnFile:
        # As version 0 it never displaces a daemon. The MCP server that the agent starts beside it brings upgrades.
        hello = wire.frame(wire.HELLO, b"\0".join([b"0", b"0", b"", f"runtime={self.name}".encode()]))
        settings = {
            "folder": str(setup.state_folder),
            "socket": wire.SOCKET,
            "hello": hello.hex(),
            "hook": bytes((wire.PROTOCOL, wire.HOOK)).hex(),
            "client": setup.hook_argv(self.name),
        }
        return OwnFile(self.plugin_file(setup), plugin_text(self.sources, settings))

    def configured(self, setup: Setup) -> Sequence[str]:
        file = self.plugin_file(setup)
        try:
            client: list[str] = json.loads(_SETTINGS.findall(read_text(file))[0])["client"]
        except (OSError, ValueError, LookupError) as error:
            raise UserError(f"{file} is missing or damaged.") from error
        return client
