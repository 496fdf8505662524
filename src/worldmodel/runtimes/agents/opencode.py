"""opencode. Its two major versions have different plugin interfaces, and one file serves both."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from worldmodel.runtimes import hooks
from worldmodel.runtimes.described import Places, moved
from worldmodel.runtimes.plugged import Plugged
from worldmodel.runtimes.tools import Patches, Reads, Runs, Writes
from worldmodel.runtimes.wiring.setup import SERVER, Setup, Wire
from worldmodel.runtimes.wiring.wires import Absent, JsonMember

_PATH = "filePath path"


class Opencode(Plugged):
    name = "opencode"
    title = "opencode"
    program = "opencode"
    tested = "1.19.5, 2.2.5"
    blocks = (hooks.TurnEnded,)
    sources = ("pipe.js", "opencode.js")
    places = Places(exit_code="exit_code", prompt_words='"([^"]*)"')  # `opencode run` adds the quotes.
    mcp_spellings = ("{server}_{tool}",)
    tools: ClassVar = {
        **dict.fromkeys(("bash", "shell"), Runs(cwd="workdir")),
        **dict.fromkeys(("apply_patch", "patch"), Patches("patchText")),
        "write": Writes(_PATH, "content"),
        "edit": Writes(_PATH, old="oldString", new="newString", everywhere="replaceAll"),
        "read": Reads(_PATH),
    }

    def folder(self, home: Path) -> Path:
        return moved("XDG_CONFIG_HOME", home / ".config") / "opencode"

    def _scope(self, setup: Setup) -> Path:
        return setup.project / ".opencode" if setup.project else self.folder(setup.home)

    def plugin_file(self, setup: Setup) -> Path:
        return self._scope(setup) / f"plugins/{SERVER}.js"

    def wires(self, setup: Setup) -> Sequence[Wire]:
        """It merges the two files, so the one that the user already has takes the server."""
        plain, commented = (self._scope(setup) / f"opencode.{suffix}" for suffix in ("json", "jsonc"))
        config, other = (commented, plain) if commented.exists() else (plain, commented)
        server = {"type": "local", "command": setup.server_argv(self.name)}
        entry, stale = (JsonMember(file, ("mcp", SERVER), server) for file in (config, other))
        return [self.plugin(setup), entry, Absent(stale)]


RUNTIME = Opencode()
