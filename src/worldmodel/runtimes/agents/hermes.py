"""Hermes Agent, through a plugin. Its question to the user is skipped in yolo mode, so we never rely on it."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from worldmodel.runtimes import hooks
from worldmodel.runtimes.described import Places, moved
from worldmodel.runtimes.plugged import Plugged, plugin_text
from worldmodel.runtimes.tools import Either, Patches, Reads, Runs, Writes
from worldmodel.runtimes.wiring.setup import SERVER, Setup, Wire
from worldmodel.runtimes.wiring.wires import OwnFile, YamlEntry

PLUGIN = f"{SERVER}-guard"
"""The plain name is the memory provider's, which does nothing until the user selects it."""
_MANIFEST = f"name: {PLUGIN}\nkind: standalone\ndescription: Checks each tool call against the project's rules.\n"


class Hermes(Plugged):
    name = "hermes"
    title = "Hermes Agent"
    program = "hermes"
    tested = "0.19.0"
    carriers = (hooks.PromptSubmitted, hooks.AfterCall)
    blocks = ()
    sources = ("hermes.py",)
    # A shell hook gets these under `extra`, and the plugin follows it.
    places = Places(
        prompt="extra.user_message",
        call="extra.tool_call_id",
        output="extra.result.output",
        error="extra.result.error",
        exit_code="extra.result.exit_code",
        message="extra.assistant_response",
    )
    tools: ClassVar = {
        "terminal": Runs(cwd="workdir"),
        "execute_code": Runs("code", interpreter="python -c"),
        "write_file": Writes("path", "content"),
        "patch": Either(Writes("path", old="old_string", new="new_string", everywhere="replace_all"), Patches("patch")),
        "read_file": Reads("path"),
    }

    def folder(self, home: Path) -> Path:
        return moved("HERMES_HOME", home / ".hermes")

    def plugin_file(self, setup: Setup) -> Path:
        return self.folder(setup.home) / f"plugins/{PLUGIN}/__init__.py"

    def wires(self, setup: Setup) -> Sequence[Wire]:
        if setup.project:
            return []
        plugin, config = self.plugin(setup), self.folder(setup.home) / "config.yaml"
        server = [*setup.server_argv("hermes-memory"), "--tools=default,loop"]
        return [
            plugin,
            OwnFile(
                config.parent / f"plugins/{SERVER}/__init__.py", plugin_text(["hermes_memory.py"], {"server": server})
            ),
            OwnFile(plugin.file.with_name("plugin.yaml"), _MANIFEST),
            YamlEntry(config, ("plugins", "enabled", PLUGIN), listed=True),
            YamlEntry(config, ("mcp_servers", SERVER), setup.server(self.name)),
        ]


RUNTIME = Hermes()
