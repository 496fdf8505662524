"""How each runtime is answered. The daemon words its replies here, and so does a client that finds no daemon.

No reply means "no opinion" everywhere, and none of these ever says "allow".
"""

import json
from collections.abc import Callable, Mapping
from typing import NamedTuple

Answer = tuple[int, bytes, bytes]
"""An exit code, stdout and stderr."""

_CLINE_SCRIPTS = ("PreToolUse", "PostToolUse", "UserPromptSubmit", "TaskStart", "TaskResume", "TaskComplete")


class Said(NamedTuple):
    event: str = ""
    """The runtime's own name for it."""
    stop: str = ""
    """Why a call is stopped."""
    asks: bool = False
    """The user may let it go on."""
    context: str = ""
    notice: str = ""
    block: str = ""
    """Shown in place of the answer to a prompt, or sends the agent back at the end of a turn."""


def _json(fields: Mapping[str, object], *, empty: bytes = b"", err: str = "") -> Answer:
    given = {name: value for name, value in fields.items() if value != "" and value is not None}
    return 0, json.dumps(given, separators=(",", ":")).encode() if given else empty, err.encode(errors="replace")


def _permission(said: Said) -> dict[str, str]:
    decision = "ask" if said.asks else "deny"
    return {"permissionDecision": decision, "permissionDecisionReason": said.stop} if said.stop else {}


def _context(said: Said) -> dict[str, str]:
    return {"additionalContext": said.context} if said.context else {}


def _specific(said: Said, fields: Mapping[str, str]) -> dict[str, object]:
    return {"hookSpecificOutput": {"hookEventName": said.event, **fields}} if fields else {}


def claude(said: Said) -> Answer:
    return _json({"systemMessage": said.notice, **_specific(said, _permission(said) | _context(said))})


def copilot(said: Said) -> Answer:
    """The CLI reads these fields at the top, and VS Code one level down.

    The CLI shows no notice, so one that comes with a prompt goes through the model.
    """
    if said.notice and said.event in ("SessionStart", "UserPromptSubmit") and said.notice not in said.context:
        said = said._replace(context=f"{said.context}\nTell the user: {said.notice}".lstrip())
    fields = _permission(said) | _context(said) | ({"decision": "block", "reason": said.block} if said.block else {})
    return _json({**fields, **_specific(said, fields), "systemMessage": said.notice})


def gemini(said: Said) -> Answer:
    reason = said.stop or said.block
    specific = _specific(said, _context(said))
    return _json({"decision": reason and "deny", "reason": reason, **specific, "systemMessage": said.notice})


def cursor(said: Said) -> Answer:
    """Empty output blocks a call. Of the two messages, it is the user's that reaches the model."""
    fields: dict[str, object] = {"user_message": said.notice, "additional_context": said.context}
    if said.stop:
        fields = {"permission": "ask" if said.asks else "deny", "user_message": said.stop, "agent_message": said.stop}
    elif said.block and said.event == "stop":
        fields = {"followup_message": said.block}
    elif said.event == "beforeSubmitPrompt":
        fields = {"continue": not said.block, "user_message": said.block or said.notice}
    return _json(fields, empty=b"{}")


def windsurf(said: Said) -> Answer:
    reason = said.stop or said.block
    return (2, b"", reason.encode(errors="replace")) if reason else (0, said.notice.encode(errors="replace"), b"")


def antigravity(said: Said) -> Answer:
    """Any object with no decision denies a call, even `{}`, so a notice cannot go in one."""
    fields: dict[str, object] = {"injectSteps": [{"ephemeralMessage": said.context}]} if said.context else {}
    if said.stop:
        fields = {"decision": "force_ask" if said.asks else "deny", "reason": said.stop}
    elif said.block:
        fields = {"decision": "continue", "reason": said.block}
    return _json(fields, err=said.notice)


def plugin(said: Said) -> Answer:
    """What our own plugins read. It is also the form of a shell hook's reply in Hermes."""
    reason = said.stop or said.block
    decision = reason and ("ask" if said.asks else "block")
    return _json({"decision": decision, "reason": reason, "context": said.context, "notice": said.notice})


def cline(said: Said) -> Answer:
    if said.event not in _CLINE_SCRIPTS:
        return plugin(said)
    fields = {"cancel": bool(said.stop), "errorMessage": said.stop, "contextModification": said.context}
    return _json(fields if said.stop or said.context else {}, err=said.notice)


DIALECTS: Mapping[str, Callable[[Said], Answer]] = {
    "antigravity": antigravity,
    "cline": cline,
    "copilot": copilot,
    "cursor": cursor,
    "gemini": gemini,
    "windsurf": windsurf,
    **dict.fromkeys(("hermes", "openclaw", "opencode", "pi"), plugin),
}


def answer(runtime: str, said: Said) -> Answer:
    return DIALECTS.get(runtime, claude)(said)


def fields_of(payload: bytes) -> Mapping[str, object]:
    """Nothing, if it cannot be read."""
    try:
        fields = json.loads(payload)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def sender(runtime: str, payload: bytes) -> str:
    """Cursor, VS Code and Copilot CLI run Claude Code's hooks too. Only the last two stamp a time on the payload."""
    if runtime != "claude-code" or (b'"cursor_version"' not in payload and b'"timestamp"' not in payload):
        return runtime
    fields = fields_of(payload)
    if "cursor_version" in fields:
        return "cursor"
    is_claude = "permission_mode" in fields or "/.claude/" in str(fields.get("transcript_path"))
    return "copilot" if "timestamp" in fields and not is_claude else runtime
