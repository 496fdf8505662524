"""Cline. Its plugin can refuse one call, while a hook script's refusal ends the whole run.

Both are installed. The editor extension may not load plugins, and the CLI goes on without them, in silence, when they
take four seconds to load.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from worldmodel.runtimes import hooks, plugged
from worldmodel.runtimes.described import Outcome, Places, moved
from worldmodel.runtimes.fields import Fields
from worldmodel.runtimes.tools import Patches, Reads, Runs, Writes
from worldmodel.runtimes.wiring.setup import SERVER, Setup, Wire
from worldmodel.runtimes.wiring.wires import Absent, JsonMember, OwnFile

_SCRIPTS: dict[str, type[hooks.Hook]] = {
    "UserPromptSubmit": hooks.PromptSubmitted,
    "PreToolUse": hooks.BeforeCall,
    "PostToolUse": hooks.AfterCall,
    "TaskComplete": hooks.TurnEnded,
}
# What the CLI calls them. It reads the replies of the first two alone.
_RENAMED = {"tool_call": "PreToolUse", "tool_result": "PostToolUse"}
_UNAWAITED: dict[str, type[hooks.Hook]] = {"prompt_submit": hooks.PromptSubmitted, "agent_end": hooks.TurnEnded}


class Cline(plugged.Plugged):
    name = "cline"
    title = "Cline"
    program = "cline"
    tested = "CLI 3.0.65"
    carriers = (hooks.PromptSubmitted, hooks.AfterCall)
    blocks = ()
    sources = ("pipe.js", "cline.js")
    events: ClassVar = {
        **{name: kind for name, kind in plugged.EVENTS.items() if kind is not hooks.Compacting},
        **_SCRIPTS,
        **_UNAWAITED,
    }
    places = Places(
        event="hook_event_name hookName",
        session="session_id taskId",
        subagent="parent_agent_id",
        cwd="cwd workspaceRoots.0",
        prompt="prompt userPromptSubmit.prompt",
        prompt_words=r"<user_input[^>]*>(.*)</user_input>\s*",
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

    def carries(self, hook: hooks.Hook) -> bool:
        return super().carries(hook) and hook.name not in _UNAWAITED

    def folder(self, home: Path) -> Path:
        return moved("CLINE_DIR", home / ".cline")

    def plugin_file(self, setup: Setup) -> Path:
        return (setup.project / ".cline" if setup.project else self.folder(setup.home)) / f"plugins/{SERVER}.js"

    def _scripts(self, setup: Setup) -> list[Wire]:
        """The extension makes its folder and reads only that. The CLI reads both, so just one may hold them."""
        script, documents = f"#!/bin/sh\nexec {setup.hook_command(self.name)}\n", setup.home / "Documents/Cline"
        shared = setup.project / ".clinerules/hooks" if setup.project else documents / "Hooks"
        own = self.plugin_file(setup).parents[1] / "hooks"
        used, unused = ([OwnFile(folder / name, script) for name in _SCRIPTS] for folder in (shared, own))
        if not documents.is_dir():
            used, unused = unused, used
        return [*used, *map(Absent, unused)]

    def wires(self, setup: Setup) -> Sequence[Wire]:
        """It has no MCP settings for one project."""
        wires = [self.plugin(setup), *self._scripts(setup)]
        data = moved("CLINE_DATA_DIR", self.folder(setup.home) / "data")
        entry = {**setup.server(self.name), "timeout": 60}  # Without one, a server has three seconds to start.
        server = JsonMember(data / "settings/cline_mcp_settings.json", ("mcpServers", SERVER), entry)
        return wires if setup.project else [*wires, server]


RUNTIME = Cline()
