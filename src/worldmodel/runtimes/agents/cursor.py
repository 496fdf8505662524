"""Cursor, the editor and its CLI."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from worldmodel.guard.actions import Call, UseTool
from worldmodel.runtimes import hooks
from worldmodel.runtimes.described import Described, Places
from worldmodel.runtimes.fields import Fields
from worldmodel.runtimes.hook_json import TIMEOUT_SECONDS
from worldmodel.runtimes.tools import Deletes, Reads, Runs, Writes
from worldmodel.runtimes.wiring.setup import SERVER, Setup, Wire
from worldmodel.runtimes.wiring.wires import JsonDefault, JsonItem, JsonMember

_PATH = "file_path path"
_WRITES = Writes(_PATH, "content contents", "old_string", "new_string", "replace_all", each="edits")
# These repeat `preToolUse` with the arguments at the top. We do not ask for them, but answer them.
_REPEATS = {"beforeShellExecution": "Shell", "beforeReadFile": "Read"}


class Cursor(Described):
    name = "cursor"
    title = "Cursor"
    program = "cursor-agent"
    echoes = True
    carriers = (hooks.SessionStarted, hooks.AfterCall)
    events: ClassVar = {
        "sessionStart": hooks.SessionStarted,
        "beforeSubmitPrompt": hooks.PromptSubmitted,
        "preToolUse": hooks.BeforeCall,
        "beforeMCPExecution": hooks.BeforeCall,
        "postToolUse": hooks.AfterCall,
        "postToolUseFailure": hooks.AfterCall,
        "preCompact": hooks.Compacting,
        "stop": hooks.TurnEnded,
        "sessionEnd": hooks.SessionEnded,
        **dict.fromkeys(_REPEATS, hooks.BeforeCall),
    }
    places = Places(
        session="conversation_id session_id",
        cwd="cwd workspace_roots.0",
        arguments="tool_input .",
        output="tool_output.output",
        exit_code="tool_output.exitCode",
        error="error_message",
        sent_back="loop_count",
    )
    tools: ClassVar = {
        "Shell": Runs(cwd="working_directory cwd"),
        "Write": _WRITES,
        "StrReplace": _WRITES,
        "Edit": _WRITES,
        "Delete": Deletes(_PATH),
        "Read": Reads(_PATH),
    }

    def event(self, fields: Fields, about: Mapping[str, str]) -> str:
        name = super().event(fields, about)
        return name[:1].lower() + name[1:]

    def calls(self, tool: str, fields: Fields, cwd: str) -> Sequence[Call]:
        event = self.event(fields, {})
        if event == "beforeMCPExecution" or tool.startswith("MCP:"):
            arguments = Fields(fields.find("tool_input")).find(".", dict) or {}
            return [UseTool(fields.text("mcp_server_name"), tool.removeprefix("MCP:"), arguments)]
        return super().calls(_REPEATS.get(event, tool), fields, cwd)

    def carries(self, hook: hooks.Hook) -> bool:
        return super().carries(hook) and hook.name != "postToolUseFailure"

    def folder(self, home: Path) -> Path:
        return home / ".cursor"

    def wires(self, setup: Setup) -> Sequence[Wire]:
        folder = self.folder(setup.project or setup.home)
        handler = {"command": setup.hook_command(self.name), "timeout": TIMEOUT_SECONDS}
        # Only `beforeMCPExecution` names the server, so MCP calls are left to it.
        narrowed = {"preToolUse": {"matcher": f"^({'|'.join(self.tools)})$"}}
        return [
            *(
                JsonItem(folder / "hooks.json", ("hooks", event), handler | narrowed.get(event, {}))
                for event in self.events
                if event not in _REPEATS
            ),
            JsonDefault(folder / "hooks.json", "version", 1),
            JsonMember(folder / "mcp.json", ("mcpServers", SERVER), setup.server(self.name)),
        ]


RUNTIME = Cursor()
