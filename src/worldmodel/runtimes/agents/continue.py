"""Continue. It loads hooks in Claude Code's form and never fires one, so it gets the MCP server alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from worldmodel.errors import UserError
from worldmodel.guard.canary import CANARY_COMMAND
from worldmodel.runtimes import hooks
from worldmodel.runtimes.described import Described, moved
from worldmodel.runtimes.stand_in import StandIn
from worldmodel.runtimes.tools import Reads, Runs, Writes
from worldmodel.runtimes.wiring.setup import SERVER, Finding, Setup, Wire
from worldmodel.runtimes.wiring.wires import Absent, JsonMember, YamlEntry, read_json, read_yaml

_CHANGES = Writes("file_path filepath", "content", "old_string", "new_string", "replace_all", each="edits")


class Continue(Described):
    name = "continue"
    title = "Continue"
    program = "cn"
    way = "MCP only"
    tested = "CLI 1.5.47"
    carriers = ()
    blocks = ()
    events: ClassVar = {"PreToolUse": hooks.BeforeCall}
    tools: ClassVar = {
        "Bash": Runs(),
        "Read": Reads("file_path filepath"),
        **dict.fromkeys(("Write", "Edit", "MultiEdit"), _CHANGES),
    }

    def folder(self, home: Path) -> Path:
        return moved("CONTINUE_GLOBAL_DIR", home / ".continue")

    def wires(self, setup: Setup) -> Sequence[Wire]:
        """The CLI reads only `config.yaml`, which we cannot make valid alone. The editors read a folder too."""
        folder = setup.project / ".continue" if setup.project else self.folder(setup.home)
        server = setup.server(self.name)
        block = JsonMember(folder / f"mcpServers/{SERVER}.json", ("mcpServers", SERVER), server)
        listed = YamlEntry(folder / "config.yaml", ("mcpServers", SERVER), server, listed=True)
        return [listed, Absent(block)] if listed.file.exists() else [block]

    def canary(self, setup: Setup) -> str:
        if (file := self.wires(setup)[0].file).suffix == ".json":
            servers = read_json(file, "mcpServers")
        else:
            servers = {SERVER: read_yaml(file, "mcpServers", SERVER)}
        with StandIn({}, servers, setup.cwd) as agent:
            result = agent.server.request("tools/call", name="validate_change", arguments={"command": CANARY_COMMAND})
        if result.get("structuredContent", {}).get("decision") != "deny":
            raise UserError("The MCP server did not object to a call that is always denied.")
        return f"The MCP server, as it is configured, objected to a test call, `{CANARY_COMMAND}`."

    def examine(self, setup: Setup) -> Sequence[Finding]:
        return [Finding("note", "Continue runs no hooks, so nothing is blocked. Its agent gets the MCP tools.")]


RUNTIME = Continue()
