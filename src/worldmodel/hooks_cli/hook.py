"""`worldmodel-hook RUNTIME`: pass the payload on stdin to the daemon, and its reply to stdout."""

import posix
import sys

from worldmodel.hooks_cli import wire

_QUICK_SECONDS = 0.75


def _ask(folder: str, runtime: str, payload: bytes, options: dict[str, str]) -> tuple[int, bytes, bytes]:
    if len(payload) > wire.BODY_LIMIT:
        from worldmodel.hooks_cli import fallback

        return fallback.oversized(folder, runtime, payload, wire.BODY_LIMIT)
    request = wire.hello(**{**options, "runtime": runtime, "cwd": _cwd()}) + wire.frame(wire.HOOK, payload)
    link = None
    try:
        link = wire.Link(folder)
        link.sock.settimeout(_QUICK_SECONDS)
        link.sock.sendall(request)
    except OSError:
        link = None
    try:
        kind, body = link.receive() if link else (wire.STALE, b"")
    except OSError:
        kind = wire.STALE
    if kind == wire.STALE:
        kind, body = _persist(folder, link, request)
    if kind != wire.HOOK:
        raise ValueError(body.decode())
    out, _, err = body[1:].partition(b"\0")
    return body[0], out, err


def _cwd() -> str:
    """For a payload that names no folder."""
    try:
        return posix.getcwd()
    except OSError:
        return "/"


def _persist(folder: str, link: wire.Link | None, request: bytes) -> tuple[int, bytes]:
    """Go on waiting for a slow daemon, or start or replace it and ask again."""
    from worldmodel.hooks_cli import fallback, launch

    attempt = launch.Attempt(folder, fallback.settings(folder)[0])
    if link:
        try:
            attempt.replace_if_frozen()
            return attempt.receive(link)
        except OSError:
            link.close()
    return attempt.exchange(request)[1:]


def main() -> None:
    words = sys.argv[1:]
    if not words or words[0].startswith("-"):
        posix.write(2, b"usage: worldmodel-hook RUNTIME < payload.json\n")
        return
    runtime, options = words[0], wire.options(words)
    folder = options.get("home") or wire.state_folder()
    payload = b""
    try:
        payload = sys.stdin.buffer.read()
        code, out, err = _ask(folder, runtime, payload, options)
    except Exception as error:  # noqa: BLE001 - the last resort: no fault of ours may lock the user out
        from worldmodel.hooks_cli import fallback

        code, out, err = fallback.unavailable(folder, runtime, payload, str(error) or repr(error))
    for stream, text in ((sys.stdout.buffer, out), (sys.stderr.buffer, err)):
        stream.write(text)
        stream.flush()
    posix._exit(code)  # Tearing the interpreter down would cost more than the check did.
