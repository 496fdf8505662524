"""OpenClaw. One gateway serves every workspace, so it has no settings for one project."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from worldmodel.runtimes import hooks
from worldmodel.runtimes.described import moved, setting
from worldmodel.runtimes.plugged import Plugged
from worldmodel.runtimes.tools import Patches, Reads, Runs, Writes
from worldmodel.runtimes.wiring.setup import SERVER, Setup, Wire
from worldmodel.runtimes.wiring.wires import JsonMember, OwnFile

_PATH = "path file_path"
_MANIFESTS = {
    "package.json": {"name": SERVER, "version": "1.0.0", "type": "module", "openclaw": {"extensions": ["./index.js"]}},
    "openclaw.plugin.json": {"id": SERVER, "activation": {"onStartup": True}, "configSchema": {"type": "object"}},
}


class Openclaw(Plugged):
    name = "openclaw"
    title = "OpenClaw"
    program = "openclaw"
    tested = "2026.9.6"
    carriers = (hooks.PromptSubmitted, hooks.BeforeModel)
    blocks = ()  # It sends a turn back only if the turn has changed nothing.
    sources = ("pipe.js", "openclaw.js")
    mcp_spellings = ("{server}__{tool}",)
    tools: ClassVar = {
        "exec": Runs(cwd="workdir"),
        "apply_patch": Patches("input"),
        "write": Writes(_PATH, "content"),
        "edit": Writes(_PATH, old="oldText old_string", new="newText new_string", each="edits"),
        "read": Reads(_PATH),
    }

    def folder(self, home: Path) -> Path:
        return moved("OPENCLAW_STATE_DIR", home / ".openclaw")

    def _config(self, home: Path) -> Path:
        return moved("OPENCLAW_CONFIG_PATH", self.folder(home) / "openclaw.json")

    def plugin_file(self, setup: Setup) -> Path:
        return self.folder(setup.home) / f"extensions/{SERVER}/index.js"

    def wires(self, setup: Setup) -> Sequence[Wire]:
        if setup.project:
            return []
        plugin, config = self.plugin(setup), self._config(setup.home)
        entry = {"enabled": True, "hooks": {"allowConversationAccess": True}}
        return [
            plugin,
            *(OwnFile(plugin.file.with_name(name), json.dumps(body) + "\n") for name, body in _MANIFESTS.items()),
            JsonMember(config, ("plugins", "entries", SERVER), entry),
            JsonMember(config, ("mcp", "servers", SERVER), setup.server(self.name)),
        ]

    def warnings(self, home: Path, cwd: Path, root: Path) -> Sequence[str]:
        config = self._config(home)
        enabled, allowed, denied = (setting(config, f"plugins.{key}") for key in ("enabled", "allow", "deny"))
        if enabled is False or (allowed and SERVER not in allowed) or SERVER in (denied or ()):
            return [f"{config} keeps our plugin from loading: see plugins.enabled, plugins.allow and plugins.deny."]
        return []


RUNTIME = Openclaw()
