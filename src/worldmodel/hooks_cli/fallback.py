"""What a client says by itself, when the daemon cannot be asked. It never stays silent."""

import json
import os
import tomllib
from contextlib import suppress

from worldmodel.hooks_cli.spooling import spool_in_background
from worldmodel.hooks_cli.wire import MODE

CONFIG = "config.toml"
WAIT_SECONDS = 3.0

Answer = tuple[int, bytes, bytes]
"""An exit code, stdout and stderr."""


def settings(folder: str) -> tuple[float, bool]:
    """`wait_seconds` and `fail_closed`. The daemon reports a faulty file; here it means the defaults."""
    with (
        suppress(OSError, ValueError, TypeError, AttributeError),
        open(f"{folder}/{CONFIG}", encoding="utf-8-sig") as file,
    ):
        section = tomllib.loads(file.read()).get("client", {})
        return float(section.get("wait_seconds", WAIT_SECONDS)), section.get("fail_closed") is True
    return WAIT_SECONDS, False


def unavailable(folder: str, runtime: str, payload: bytes, why: str) -> Answer:
    message = f"worldmodel could not check this: {why}. Run `worldmodel doctor`."
    paused = os.path.exists(f"{folder}/{MODE}")
    if not paused:
        spool_in_background(folder, runtime, payload)
    return _answer(runtime, payload, message, "deny" if settings(folder)[1] and not paused else "")


def oversized(folder: str, runtime: str, payload: bytes, limit: int) -> Answer:
    message = f"worldmodel cannot check an input of more than {limit >> 20} MB."
    if os.path.exists(f"{folder}/{MODE}"):
        return _answer(runtime, payload, message, "")
    return _answer(runtime, payload, message, "ask" if runtime == "claude-code" else "deny")


def _answer(runtime: str, payload: bytes, message: str, decision: str) -> Answer:
    said: dict[str, object] = {"systemMessage": message}
    if decision and _event_name(payload) == "PreToolUse":
        said["hookSpecificOutput"] = {
            "hookEventName": "PreToolUse",
            "permissionDecision": decision,
            "permissionDecisionReason": message,
        }
    return 0, json.dumps(said).encode(), b""


def _event_name(payload: bytes) -> object:
    with suppress(ValueError, AttributeError, RecursionError):
        return json.loads(payload).get("hook_event_name")
    return None
