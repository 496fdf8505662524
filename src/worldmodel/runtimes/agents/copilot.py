"""GitHub Copilot: its CLI, and VS Code, which reads the same hooks."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from worldmodel.runtimes import hooks
from worldmodel.runtimes.described import Described, Places, moved
from worldmodel.runtimes.fields import Fields
from worldmodel.runtimes.hook_json import TIMEOUT_SECONDS
from worldmodel.runtimes.tools import Either, Patches, Reads, Runs, Writes
from worldmodel.runtimes.wiring.setup import SERVER, Setup, Wire
from worldmodel.runtimes.wiring.wires import JsonDefault, JsonItem, JsonMember

_PATH = "path file_path filePath"
_CHANGES = Either(
    Writes(
        _PATH,
        "file_text content code",
        old="old_str old_string oldString",
        new="new_str new_string newString",
        each="replacements",
    ),
    Patches(". input patch"),
)
# Hooks that are registered in camel case get no event name, and each event is known by a field.
_TELLS = {
    "toolResult": "PostToolUse",
    "error": "PostToolUseFailure",
    "toolName": "PreToolUse",
    "source": "SessionStart",
    "prompt": "UserPromptSubmit",
    "stopReason": "Stop",
}


class Copilot(Described):
    name = "copilot"
    title = "GitHub Copilot"
    program = "copilot"
    tested = "CLI 1.0.102"
    asks = True
    echoes = True
    carriers = (hooks.SessionStarted, hooks.PromptSubmitted, hooks.ToolHook)
    blocks = (hooks.TurnEnded,)
    events: ClassVar = {
        "SessionStart": hooks.SessionStarted,
        "UserPromptSubmit": hooks.PromptSubmitted,
        "PreToolUse": hooks.BeforeCall,
        "PostToolUse": hooks.AfterCall,
        "PostToolUseFailure": hooks.AfterCall,
        "PreCompact": hooks.Compacting,
        "Stop": hooks.TurnEnded,
        "SessionEnd": hooks.SessionEnded,
    }
    places = Places(
        event="hook_event_name hookEventName",
        session="session_id sessionId",
        tool="tool_name toolName",
        arguments="tool_input toolArgs",
        output="tool_result.text_result_for_llm toolResult.textResultForLlm tool_response",
        exit_words=r"(?:completed|exited) with (?:exit )?code (\d{1,3})",
    )
    mcp_spellings = ("{server}-{tool}", "mcp_{server}_{tool}")
    tools: ClassVar = {
        **dict.fromkeys(("Bash", "bash", "run_in_terminal"), Runs()),
        **dict.fromkeys(("Read", "view", "read_file"), Reads(_PATH)),
        **dict.fromkeys(("Write", "create", "create_file", "Edit", "edit", "apply_patch"), _CHANGES),
        **dict.fromkeys(("replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file"), _CHANGES),
    }

    def event(self, fields: Fields, about: Mapping[str, str]) -> str:
        return super().event(fields, about) or next((_TELLS[key] for key in _TELLS if key in fields.value), "")

    def folder(self, home: Path) -> Path:
        return moved("COPILOT_HOME", home / ".copilot")

    def wires(self, setup: Setup) -> Sequence[Wire]:
        folder = setup.project / ".github" if setup.project else self.folder(setup.home)
        file = folder / f"hooks/{SERVER}.json"
        servers = folder / ("mcp.json" if setup.project else "mcp-config.json")
        # A hook that fails denies the call, as the shell's would once our interpreter had gone.
        handler = {"type": "command", "bash": f"{setup.hook_command(self.name)} || true", "timeoutSec": TIMEOUT_SECONDS}
        return [
            *(JsonItem(file, ("hooks", event), handler) for event in self.events),
            JsonDefault(file, "version", 1),
            JsonMember(servers, ("mcpServers", SERVER), {"type": "stdio", **setup.server(self.name)}),
        ]


RUNTIME = Copilot()
