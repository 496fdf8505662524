"""pi, through an extension."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from worldmodel.runtimes.described import moved
from worldmodel.runtimes.plugged import Plugged
from worldmodel.runtimes.tools import Reads, Runs, Writes
from worldmodel.runtimes.wiring.setup import SERVER, Setup, Wire
from worldmodel.runtimes.wiring.wires import JsonMember


class Pi(Plugged):
    name = "pi"
    title = "pi"
    program = "pi"
    tested = "1.11.0"
    asks = True
    sources = ("pipe.js", "pi.js")
    tools: ClassVar = {
        "bash": Runs(),
        "write": Writes("path", "content"),
        "edit": Writes("path", old="oldText", new="newText", each="edits"),
        "read": Reads("path"),
    }

    def folder(self, home: Path) -> Path:
        return moved("PI_CODING_AGENT_DIR", home / ".pi/agent")

    def _scope(self, setup: Setup) -> Path:
        return setup.project / ".pi" if setup.project else self.folder(setup.home)

    def plugin_file(self, setup: Setup) -> Path:
        return self._scope(setup) / f"extensions/{SERVER}.js"

    def wires(self, setup: Setup) -> Sequence[Wire]:
        server = {**setup.server(self.name), "exposure": "direct"}  # Otherwise the model is not shown the tools.
        return [self.plugin(setup), JsonMember(self._scope(setup) / "mcp.json", ("mcpServers", SERVER), server)]


RUNTIME = Pi()
