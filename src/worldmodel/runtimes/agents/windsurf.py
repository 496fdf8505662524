"""Windsurf's Cascade. A hook can stop a step with its exit code, and can tell the model nothing else."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from worldmodel.runtimes import hooks
from worldmodel.runtimes.described import Described, Places
from worldmodel.runtimes.tools import Reads, Runs, Tool, Writes
from worldmodel.runtimes.wiring.setup import SERVER, Setup, Wire
from worldmodel.runtimes.wiring.wires import JsonItem, JsonMember

_STEPS: dict[str, Tool] = {
    "run_command": Runs("command_line"),
    "write_code": Writes("file_path", old="old_string", new="new_string", each="edits"),
    "read_code": Reads("file_path"),
}


class Windsurf(Described):
    name = "windsurf"
    title = "Windsurf"
    program = "windsurf"
    announces_sessions = False
    carriers = ()
    blocks = (hooks.PromptSubmitted,)
    events: ClassVar = {
        "pre_user_prompt": hooks.PromptSubmitted,
        **{f"pre_{step}": hooks.BeforeCall for step in (*_STEPS, "mcp_tool_use")},
        **{f"post_{step}": hooks.AfterCall for step in (*_STEPS, "mcp_tool_use")},
        "post_cascade_response": hooks.TurnEnded,
    }
    places = Places(
        event="agent_action_name",
        tool="agent_action_name",
        session="trajectory_id",
        cwd="tool_info.cwd",
        file="tool_info.file_path",
        arguments="tool_info.mcp_tool_arguments tool_info",
        mcp_server="tool_info.mcp_server_name",
        mcp_tool="tool_info.mcp_tool_name",
        prompt="tool_info.user_prompt",
        message="tool_info.response",
    )
    tools: ClassVar = {f"{moment}_{step}": tool for moment in ("pre", "post") for step, tool in _STEPS.items()}

    def shell_payload(self, command: str, cwd: str, session: str) -> dict[str, object]:
        info = {"command_line": command, "cwd": cwd}
        return {"agent_action_name": "pre_run_command", "trajectory_id": session, "tool_info": info}

    def folder(self, home: Path) -> Path:
        return home / ".codeium/windsurf"

    def wires(self, setup: Setup) -> Sequence[Wire]:
        """It has no MCP settings for one project."""
        folder = setup.project / ".windsurf" if setup.project else self.folder(setup.home)
        handler = {"command": setup.hook_command(self.name), "show_output": True}
        wires: list[Wire] = [JsonItem(folder / "hooks.json", ("hooks", event), handler) for event in self.events]
        server = JsonMember(folder / "mcp_config.json", ("mcpServers", SERVER), setup.server(self.name))
        return wires if setup.project else [*wires, server]


RUNTIME = Windsurf()
