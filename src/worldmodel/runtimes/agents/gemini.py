"""Gemini CLI. It has an `ask`, but that would turn a denial by the user's own policy into a question."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from worldmodel.runtimes import hooks
from worldmodel.runtimes.described import Described, Places, moved, setting
from worldmodel.runtimes.fields import Fields
from worldmodel.runtimes.hook_json import TIMEOUT_SECONDS
from worldmodel.runtimes.tools import Reads, Runs, Writes
from worldmodel.runtimes.wiring.setup import SERVER, Setup, Wire
from worldmodel.runtimes.wiring.wires import JsonItem, JsonMember


class Gemini(Described):
    name = "gemini"
    title = "Gemini CLI"
    program = "gemini"
    tested = "0.61.0"
    carriers = (hooks.SessionStarted, hooks.PromptSubmitted, hooks.AfterCall)
    events: ClassVar = {
        "SessionStart": hooks.SessionStarted,
        "BeforeAgent": hooks.PromptSubmitted,
        "BeforeTool": hooks.BeforeCall,
        "AfterTool": hooks.AfterCall,
        "PreCompress": hooks.Compacting,
        "AfterAgent": hooks.TurnEnded,
        "SessionEnd": hooks.SessionEnded,
    }
    places = Places(
        prompt_words=r"<hook_context>[^<]*</hook_context>\s*(.*)",
        mcp_server="mcp_context.server_name",
        mcp_tool="mcp_context.tool_name",
        output="tool_response.llmContent",
        error="tool_response.error.message tool_response.error",
        exit_words=r"(?m)^Exit Code: (\d{1,3})$",
        message="prompt_response",
    )
    mcp_spellings = ("mcp_{server}_{tool}",)
    tools: ClassVar = {
        "run_shell_command": Runs(cwd="dir_path"),
        "write_file": Writes("file_path", "content"),
        "replace": Writes("file_path", old="old_string", new="new_string", everywhere="allow_multiple"),
        "read_file": Reads("file_path"),
        "read_many_files": Reads(".", each="include"),
    }

    def event(self, fields: Fields, about: Mapping[str, str]) -> str:
        """It announces an automatic compression before every request, and only then sees whether one is due."""
        return "" if fields.text("trigger") == "auto" else super().event(fields, about)

    def folder(self, home: Path) -> Path:
        return moved("GEMINI_CLI_HOME", home) / ".gemini"

    def wires(self, setup: Setup) -> Sequence[Wire]:
        file = (setup.project / ".gemini" if setup.project else self.folder(setup.home)) / "settings.json"
        # Any other failing code blocks the call, as the shell's would once our interpreter had gone.
        command = f"{setup.hook_command(self.name)} || exit 1"
        group = {"hooks": [{"name": SERVER, "type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000}]}
        narrowed = {"PreCompress": {"matcher": "manual"}}
        return [
            *(JsonItem(file, ("hooks", event), {**narrowed.get(event, {}), **group}) for event in self.events),
            JsonMember(file, ("mcpServers", SERVER), setup.server(self.name)),
        ]

    def warnings(self, home: Path, cwd: Path, root: Path) -> Sequence[str]:
        return [
            f"{file} turns our hooks off, so no rule is enforced here."
            for file in {cwd / ".gemini/settings.json", self.folder(home) / "settings.json"}
            if setting(file, "hooksConfig.enabled") is False or SERVER in (setting(file, "hooksConfig.disabled") or ())
        ]


RUNTIME = Gemini()
