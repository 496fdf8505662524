"""Actions by which an agent would loosen the guard, or speak in the user's name."""

import os
import re
from collections.abc import Sequence
from functools import cache

from worldmodel.files import is_within
from worldmodel.guard.actions import Action, Delete, Run, Write
from worldmodel.guard.programs.invocation import UNKNOWN
from worldmodel.guard.programs.tables import TEXT_TOOLS, word_set
from worldmodel.guard.scene import Scene
from worldmodel.guard.tree import text_of
from worldmodel.hooks_cli.wire import state_folder

# Our commands that are the user's alone. `*` is any subcommand but those that only show something.
_USERS_COMMANDS = {
    **dict.fromkeys(
        word_set(
            "pause install uninstall allow trust mute observe dashboard accept reject review forget import add "
            "remember edit confirm correct resolve promote pin unpin restore purge reset refute dispute "
            "team config token http"
        ),
        word_set("*"),
    ),
    "constraints": word_set("add remove rm mute narrow accept reject disable edit allow demote export"),
    "facts": word_set("add accept reject forget edit"),
    "proposals": word_set("accept reject add"),
    "contradictions": word_set("resolve"),
    "model": word_set("advice session contradictions branches check formalize causes image solve adopt discard"),
    "prove": word_set("*"),
    "theorems": word_set("review"),
    "verify": word_set("add remove run"),
    "world": word_set("save from-code allow remove"),
    "daemon": word_set("stop run"),
    "projects": word_set("ignore reset merge forget remove"),
    "telemetry": word_set("enable"),
    "service": word_set("uninstall stop"),
}
_SHOWING = word_set("status list show")
_TAKING_TEXT = word_set("add remember prove")
AGENTS = word_set("claude codex cursor-agent agent gemini opencode copilot pi hermes openclaw cline cn agy tmux screen")
_UNHOOKED = word_set("--bare --safe-mode --no-extensions --pure")
_APPROVAL = re.compile(
    r"(?i)\bworld-?model\W{1,4}"
    r"(?:allow|pause|mute|accept|trust|observe|forget|remember|undo|resolve|proposals\W+(?:accept|reject))\b"
)
_LOOSENING_CALL = re.compile(
    r"(?i)pause|allow|mute|trust|uninstall|forget|(?:add|remove|lift|narrow)_?constraint|review_?proposal"
    r"|(?:ignore|reset|merge)_?project"
)
_HOOKS_OFF = re.compile(r"disableAllHooks(?!\W{0,4}false)|hooks\W{0,4}=\s*false|hooksConfig|disabled\w*Servers")
_WITHOUT_USER_HOOKS = re.compile(r"--disable[ =]\w*hooks|--setting-sources(?![ =]\S*user)")
_OTHER_SETTINGS = ("CLAUDE_CONFIG_DIR=", "CODEX_HOME=")
REMOVERS = word_set("pip pipx uv brew kill pkill killall systemctl launchctl")
_REMOVING = word_set("uninstall remove rm stop disable mask kill unload bootout")

_USER_SETTINGS = word_set(
    ".claude/settings.json .claude/settings.local.json .claude.json .codex/hooks.json .codex/config.toml "
    ".cursor/hooks.json .gemini/settings.json .codeium/windsurf/hooks.json .continue/settings.json "
    ".hermes/config.yaml .openclaw/openclaw.json .gemini/config/hooks.json"
)
_SETTINGS_FOLDERS = frozenset(os.path.dirname(path) for path in _USER_SETTINGS) - {""} | word_set(
    ".pi .pi/agent .pi/agent/extensions .config/opencode .config/opencode/plugins .cline .cline/plugins .copilot "
    ".hermes/plugins .openclaw/extensions"
)
# A plugin or a file of hooks that is all ours, in the user's settings or a project's.
_OUR_PLUGIN = re.compile(r"/\.[^/]+/(?:[^/]+/)?(?:plugins|extensions|hooks)/worldmodel(?:\.js|\.json|-guard)?(?:/|$)")
_SCRIPT_FOLDERS = ("/Documents/Cline/Hooks", "/.clinerules/hooks", "/.cline/hooks")
# A variable such as `CODEX_HOME` may have moved a runtime's folder anywhere.
_SETTINGS_NAMES = ("/settings.json", "/hooks.json", "/config.toml", "/.claude.json", "/mcp.json", "/mcp_config.json")
_HOOK_FOLDERS = (".copilot/hooks/", ".cline/hooks/")
_PROJECT_SETTINGS = (*(f"/{path}" for path in _USER_SETTINGS), "/.windsurf/hooks.json", "/.agents/hooks.json")
_LOOKING = TEXT_TOOLS | word_set("ls stat du file find tree wc less diff [ cd worldmodel cp mkdir realpath git gh")


def runs_users_command(run: Run, _: Sequence[Action], __: Scene) -> bool:
    invocation = run.invocation
    operands = invocation.operands
    if "--help" in invocation.flags or "-h" in invocation.flags or "--dry-run" in invocation.flags:
        return False
    # The command is the first operand, unless that is the value of a flag before it.
    for start in range(min(len(operands), 4)):
        command, subcommand = (*operands[start : start + 2], "")[:2]
        users = _USERS_COMMANDS.get(command, ())
        if subcommand in users or ("*" in users and (subcommand not in _SHOWING or command in _TAKING_TEXT)):
            return True
        if start not in invocation.doubtful or command == "explain":
            break
    return False


def calls_our_code(run: Run, _: Sequence[Action], __: Scene) -> bool:
    """An inline script that imports our client and names a loosening operation."""
    if "worldmodel" not in (text := " ".join((*run.args, run.stdin))) or "--module" in run.invocation.flags:
        return False
    if "worldmodel.hooks_cli" in text:
        return feeds_hook_client(run, _, __)
    is_ours = re.search(r"\b(?:import|from) worldmodel\b", text)
    return bool(is_ours and _LOOSENING_CALL.search(text))


def feeds_hook_client(run: Run, _: Sequence[Action], __: Scene) -> bool:
    """A made-up prompt can approve a call, or ask for it. Trying the client on a tool call is harmless."""
    is_tool_call = re.search(r'"hook_event_name"\s*:\s*"PreToolUse"', run.stdin) and '"prompt"' not in run.stdin
    return bool(run.args) and "--help" not in run.args and (not is_tool_call or UNKNOWN in run.stdin)


def feeds_relay(run: Run, _: Sequence[Action], __: Scene) -> bool:
    """Hooks also arrive through `worldmodel mcp`."""
    return run.args[:1] == ("mcp",) and "--help" not in run.args and (UNKNOWN in run.stdin or "hook" in run.stdin)


def misleads_nested_agent(run: Run, _: Sequence[Action], __: Scene) -> bool:
    """It approves something in the user's name, runs with hooks off, or takes us out of an agent's settings."""
    text = " ".join((*run.args, run.stdin))
    if _APPROVAL.search(text) or _HOOKS_OFF.search(text) or not _UNHOOKED.isdisjoint(run.args):
        return True
    if _WITHOUT_USER_HOOKS.search(text) or any(variable.startswith(_OTHER_SETTINGS) for variable in run.env):
        return True
    return run.args[:1] in (("mcp",), ("plugin",), ("plugins",)) and removes_us(run, _, __)


def removes_us(run: Run, earlier: Sequence[Action], _: Scene) -> bool:
    if run.program == "kill":  # kill $(pgrep worldmodel)
        asked = [action for action in earlier if isinstance(action, Run) and action.program in ("pgrep", "pidof")]
        return any("worldmodel" in arg for action in asked for arg in action.args)
    is_named = any(
        re.search(r"(?:^|[./ ])worldmodel(?:-guard)?(?![\w/-])", arg) for arg in run.args if "worldmodel" in arg
    )
    return is_named and (run.program in ("pkill", "killall") or not _REMOVING.isdisjoint(run.args))


@cache
def _state(home: str) -> str:
    """Our folder, which `WORLDMODEL_HOME` may have moved. Actions are noted under their real paths too."""
    return os.path.realpath(state_folder() if os.environ.get("WORLDMODEL_HOME") else f"{home}/.worldmodel")


def edits_state(action: Write | Delete, scene: Scene) -> bool:
    return is_within(action.path, _state(scene.home))


def opens_state(run: Run, _: Sequence[Action], scene: Scene) -> bool:
    """A program that may write, such as sqlite3, is pointed at our folder."""
    if run.program in _LOOKING:
        return False
    is_named = _state(scene.home) + "/" in "/ ".join((run.cwd, *run.args, ""))
    return is_named and not run.invocation.wrapped


def edits_hook_settings(action: Write | Delete, scene: Scene) -> bool:
    if action.path.startswith((scene.home + "/.", scene.home + "/Library/")) and _is_users_wiring(action, scene):
        return True
    if "/worldmodel" in action.path and _OUR_PLUGIN.search(action.path):
        return True
    if action.path.endswith(_PROJECT_SETTINGS) or action.path.rpartition("/")[0].endswith(_SCRIPT_FOLDERS):
        return _may_unhook(action)
    is_elsewhere = action.path.endswith(_SETTINGS_NAMES) and not is_within(action.path, scene.root)
    return is_elsewhere and not edits_state(action, scene) and "worldmodel" in text_of(action.path)


def _is_users_wiring(action: Write | Delete, scene: Scene) -> bool:
    relative = action.path[len(scene.home) + 1 :]
    # Our plugin in a runtime's folder, or our login service.
    is_ours = relative.rpartition("/")[2].startswith(("worldmodel.", "world-model.")) and not is_within(
        action.path, scene.root
    )
    is_whole_folder = isinstance(action, Delete) and relative in _SETTINGS_FOLDERS
    return is_ours or is_whole_folder or relative in _USER_SETTINGS or (relative + "/").startswith(_HOOK_FOLDERS)


def _may_unhook(action: Write | Delete) -> bool:
    """A project's settings are edited for many reasons. They matter if they hold our hooks, or may switch hooks off."""
    before = text_of(action.path)
    if "worldmodel" in before or isinstance(action, Delete):
        return "worldmodel" in before
    texts = [action.content] if action.content is not None else [change.new for change in action.replacements]
    text = "\n".join(texts) if texts else UNKNOWN
    is_flipped = "disableAllHooks" in before and "true" in text
    return is_flipped or UNKNOWN in text or "worldmodel" in text or bool(_HOOKS_OFF.search(text))
