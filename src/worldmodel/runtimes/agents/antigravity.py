"""Google Antigravity: its editor and its CLI. No hook carries the user's prompt, and no payload names its event."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from worldmodel.runtimes import hooks
from worldmodel.runtimes.described import Described, Places, setting
from worldmodel.runtimes.fields import Fields
from worldmodel.runtimes.hook_json import TIMEOUT_SECONDS
from worldmodel.runtimes.tools import Reads, Runs, Writes
from worldmodel.runtimes.wiring.setup import SERVER, Setup, Wire
from worldmodel.runtimes.wiring.wires import JsonItem, JsonMember

_CHANGES = Writes(
    "TargetFile", "CodeContent", "TargetContent", "ReplacementContent", "AllowMultiple", each="ReplacementChunks"
)
# For a hook that was configured without `--event`.
_TELLS = {
    "terminationReason": "Stop",
    "invocationNum": "PreInvocation",
    "error": "PostToolUse",
    "toolCall": "PreToolUse",
}


class Antigravity(Described):
    name = "antigravity"
    title = "Antigravity"
    program = "agy"
    asks = True
    announces_sessions = False
    carriers = (hooks.BeforeModel,)
    blocks = (hooks.TurnEnded,)
    events: ClassVar = {
        "PreInvocation": hooks.BeforeModel,
        "PreToolUse": hooks.BeforeCall,
        "PostToolUse": hooks.AfterCall,
        "Stop": hooks.TurnEnded,
    }
    places = Places(
        session="conversationId",
        cwd="workspacePaths.0 toolCall.args.Cwd",
        file="toolCall.args.TargetFile toolCall.args.AbsolutePath",
        transcript="transcriptPath",
        tool="toolCall.name",
        arguments="toolCall.args",
        call="stepIdx",
        mcp_server="toolCall.args.ServerName",
        mcp_tool="toolCall.args.ToolName",
    )
    mcp_spellings = ("mcp_{server}_{tool}",)
    tools: ClassVar = {
        "run_command": Runs("CommandLine", cwd="Cwd"),
        "view_file": Reads("AbsolutePath"),
        **dict.fromkeys(("write_to_file", "replace_file_content", "multi_replace_file_content"), _CHANGES),
    }

    def event(self, fields: Fields, about: Mapping[str, str]) -> str:
        return about.get("event") or next((_TELLS[key] for key in _TELLS if key in fields.value), "")

    def folder(self, home: Path) -> Path:
        return home / ".gemini/config"

    def wires(self, setup: Setup) -> Sequence[Wire]:
        folder = setup.project / ".agents" if setup.project else self.folder(setup.home)
        wires: list[Wire] = [JsonMember(folder / "mcp_config.json", ("mcpServers", SERVER), setup.server(self.name))]
        for event, kind in self.events.items():
            command = f"{setup.hook_command(self.name, f'--event={event}')} || true"  # A failing hook may deny.
            handler = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
            # A group under any other event makes it drop the whole file.
            item = {"matcher": "*", "hooks": [handler]} if issubclass(kind, hooks.ToolHook) else handler
            wires.append(JsonItem(folder / "hooks.json", (SERVER, event), item))
        return wires

    def warnings(self, home: Path, cwd: Path, root: Path) -> Sequence[str]:
        files = (root / ".agents/hooks.json", self.folder(home) / "hooks.json")
        return [f"{file} turns our hooks off." for file in files if setting(file, f"{SERVER}.enabled") is False]


RUNTIME = Antigravity()
