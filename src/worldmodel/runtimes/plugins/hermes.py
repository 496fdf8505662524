"""Written by `worldmodel install`, which replaces this file. It carries Hermes's events to the worldmodel daemon.

It runs in Hermes's own interpreter, which may not have worldmodel.
"""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

DAEMON: dict[str, Any] = {}
ADDRESS_LIMIT = 100
WAIT_SECONDS = 3
CLIENT_SECONDS = 10

_idle: list[socket.socket] = []
_summaries: dict[str, int] = {}


def _connect(link: socket.socket) -> None:
    link.settimeout(WAIT_SECONDS)
    path = f"{DAEMON['folder']}/{DAEMON['socket']}"
    folder = os.open(DAEMON["folder"], os.O_RDONLY)
    try:
        link.connect(path if len(os.fsencode(path)) <= ADDRESS_LIMIT else f"/proc/self/fd/{folder}/{DAEMON['socket']}")
    finally:
        os.close(folder)
    link.sendall(bytes.fromhex(DAEMON["hello"]))


def _via_socket(payload: bytes) -> bytes | None:
    """Tools run in threads, and each takes a link of its own."""
    try:
        link, is_new = _idle.pop(), False
    except IndexError:
        link, is_new = socket.socket(socket.AF_UNIX), True
    kind = bytes.fromhex(DAEMON["hook"])
    with suppress(OSError):
        if is_new:
            _connect(link)
        link.sendall(kind + len(payload).to_bytes(4, "big") + payload)
        with link.makefile("rb") as stream:
            header = stream.read(6)
            body = stream.read(int.from_bytes(header[2:], "big"))
        if header.startswith(kind):
            _idle.append(link)
            return body[1:].partition(b"\0")[0]  # An exit code, stdout, NUL and stderr.
    link.close()
    return None


def _via_client(payload: bytes) -> bytes:
    """The hook client starts or replaces the daemon, and knows what to say when it cannot."""
    done = subprocess.run(DAEMON["client"], input=payload, capture_output=True, timeout=CLIENT_SECONDS, check=True)
    return done.stdout


def _cwd(task: str) -> str:
    """Its terminal remembers a `cd`, and its file tools follow."""
    recorded = getattr(sys.modules.get("tools.terminal_tool"), "get_session_cwd", lambda _: None)(task or "default")
    return os.path.abspath(os.path.expanduser(recorded or os.environ.get("TERMINAL_CWD") or "."))


def _ask(event: str, given: dict[str, Any]) -> dict[str, str]:
    extra = {name: given.get(name) for name in ("user_message", "assistant_response", "tool_call_id", "result")}
    fields = {"hook_event_name": event, "session_id": given.get("session_id"), "extra": extra}
    fields |= {"tool_name": given.get("tool_name"), "tool_input": given.get("args")}
    # A delegate, a schedule and Hermes's own review of a turn all have prompts that the user did not write.
    if given.get("platform") in ("subagent", "cron") or threading.current_thread().name == "bg-review":
        if event == "post_llm_call":
            return {}
        fields["agent_id"] = given.get("task_id") or "background"
    try:
        payload = json.dumps(fields | {"cwd": _cwd(given.get("task_id", ""))}, default=str).encode()
        said = _via_socket(payload)
        reply: dict[str, str] = json.loads((_via_client(payload) if said is None else said) or "{}")
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        reply = {"notice": f"worldmodel could not check this ({type(error).__name__}). Run `worldmodel doctor`."}
    if "notice" in reply:
        print(reply["notice"], file=sys.stderr)
    return reply


def _prompted(**given: Any) -> dict[str, str]:
    """No hook reports a compaction, but it leaves a new summary in the history."""
    summary = hash(str([each["content"] for each in given["conversation_history"] if each.get("_compressed_summary")]))
    if _summaries.setdefault(given["session_id"], summary) != summary:
        _summaries[given["session_id"]] = summary
        _ask("compacted", given)
    return _ask("pre_llm_call", given)


def _before(**given: Any) -> dict[str, str] | None:
    reason = _ask("pre_tool_call", given).get("reason")
    return {"action": "block", "message": reason} if reason else None


def _after(**given: Any) -> str | None:
    context = _ask("post_tool_call", given).get("context")
    return f"{given['result']}\n\n{context}" if context and isinstance(given["result"], str) else None


def register(hermes: Any) -> None:
    hermes.register_hook("pre_llm_call", _prompted)
    hermes.register_hook("pre_tool_call", _before)
    hermes.register_hook("transform_tool_result", _after)
    hermes.register_hook("post_llm_call", lambda **given: _ask("post_llm_call", given))
    hermes.register_hook("on_session_finalize", lambda **given: _ask("on_session_finalize", given))
