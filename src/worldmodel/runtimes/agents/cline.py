"""Cline. A plugin can refuse one call. The editor extension takes hook scripts, whose refusal ends the whole run."""

from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from worldmodel.runtimes import hooks, plugged
from worldmodel.runtimes.described import Outcome, Places, moved
from worldmodel.runtimes.fields import Fields
from worldmodel.runtimes.setup import SERVER, Setup, Wire
from worldmodel.runtimes.tools import Patches, Reads, Runs, Writes
from worldmodel.runtimes.wires import JsonMember, OwnFile

_SCRIPTS: dict[str, type[hooks.Hook]] = {
    "UserPromptSubmit": hooks.PromptSubmitted,
    "PreToolUse": hooks.BeforeCall,
    "PostToolUse": hooks.AfterCall,
    "TaskComplete": hooks.TurnEnded,
}
# What the CLI calls them in a payload.
_RENAMED = dict(zip(("prompt_submit", "tool_call", "tool_result", "agent_end"), _SCRIPTS, strict=True))


class Cline(plugged.Plugged):
    name = "cline"
    title = "Cline"
    program = "cline"
    tested = "CLI 3.0.65"
    carriers = (hooks.PromptSubmitted, hooks.AfterCall)
    blocks = ()
    sources = ("pipe.js", "cline.js")
    events: ClassVar = {**plugged.EVENTS, **_SCRIPTS}
    places = Places(
        event="hook_event_name hookName",
        session="session_id taskId",
        subagent="parent_agent_id",
        cwd="cwd workspaceRoots.0",
        prompt="prompt userPromptSubmit.prompt",
        tool="tool_name tool_call.name tool_result.name preToolUse.toolName postToolUse.toolName",
        arguments="tool_input tool_call.input tool_result.input preToolUse.parameters postToolUse.parameters",
        call="tool_use_id tool_call.id tool_result.id",
        mcp_server="preToolUse.parameters.server_name",
        mcp_tool="preToolUse.parameters.tool_name",
        output="tool_response tool_result.output postToolUse.result",
        error="error tool_result.error",
    )
    mcp_spellings = ("{server}__{tool}",)
    tools: ClassVar = {
        "run_commands": Runs(". command cmd", each="commands"),
        "editor": Writes("path", "new_text", "old_text", "new_text", inserts="insert_line"),
        "apply_patch": Patches(". input"),
        "read_files": Reads(". path file_path filePath", each="files file_paths paths"),
        "execute_command": Runs(),
        "write_to_file": Writes("path", "content"),
        "replace_in_file": Writes("path"),
        "read_file": Reads("path"),
    }

    def __init__(self) -> None:
        self._plugged_sessions: deque[str] = deque(maxlen=100)

    def event(self, fields: Fields, about: Mapping[str, str]) -> str:
        """Where both run, the plugin speaks first, and the scripts are then ignored."""
        name, session = super().event(fields, about), fields.text(self.places.session)
        if session in self._plugged_sessions:
            return name if name in plugged.EVENTS else ""
        if name in plugged.EVENTS:
            self._plugged_sessions.append(session)
        return _RENAMED.get(name, name)

    def result(self, fields: Fields, is_command: bool) -> tuple[Outcome, str]:
        """Each command of a call has a result of its own."""
        parts = [part for part in fields.each(self.places.output) if part.find("success", bool) is not None]
        if not parts:
            return super().result(fields, is_command)
        output = "\n".join(part.text("result error" if is_command else "error") for part in parts)
        return "succeeded" if all(part.find("success") for part in parts) else "failed", output

    def folder(self, home: Path) -> Path:
        return moved("CLINE_DIR", home / ".cline")

    def plugin_file(self, setup: Setup) -> Path:
        return (setup.project / ".cline" if setup.project else self.folder(setup.home)) / f"plugins/{SERVER}.js"

    def wires(self, setup: Setup) -> Sequence[Wire]:
        """Scripts are for those who have the extension, which makes that folder. It has no MCP for one project."""
        wires: list[Wire] = [self.plugin(setup)]
        documents = setup.home / "Documents/Cline"
        scripts = setup.project / ".clinerules/hooks" if setup.project else documents / "Hooks"
        if documents.is_dir() or scripts.is_dir() or setup.hooks == "command":
            script = f"#!/bin/sh\nexec {setup.hook_command(self.name)}\n"
            wires += [OwnFile(scripts / name, script) for name in _SCRIPTS]
        data = moved("CLINE_DATA_DIR", self.folder(setup.home) / "data")
        server = JsonMember(data / "settings/cline_mcp_settings.json", ("mcpServers", SERVER), setup.server(self.name))
        return wires if setup.project else [*wires, server]


RUNTIME = Cline()
