"""Handing a brief command to the standby, a process that has done the importing already.

Imports are three quarters of such a command's time. The standby forks, takes over our streams, folder and environment,
and runs the same code. Whenever it cannot be had, the command runs here, so nothing depends on it.
"""

import _socket
import marshal
import os
import sys

from worldmodel.hooks_cli import wire

BRIEF = frozenset(
    {
        *("status", "statusline", "log", "timeline", "tree", "heatmap", "health", "completion"),
        *("constraints", "explain", "allow", "proposals", "pause", "resume", "projects", "symbol", "impact", "predict"),
        *("add", "query", "list", "show", "history", "forget", "candidates", "contradictions", "resolve"),
        *("accept", "reject", "dispute", "refute"),
    }
)
"""Commands that ask the daemon and print its answer: they start no program and read no keyboard."""
FOLDER = "standby"
GREETING_SECONDS = 0.2


def identity() -> bytes:
    """A standby serves only the copy of the package that it was started from."""
    return wire.encoded(f"{__file__}\0{wire.build()}\0{sys.getfilesystemencoding()}")


def _is_brief(words: list[str]) -> bool:
    """Only Linux is known to fork safely without exec."""
    return sys.platform == "linux" and bool(words) and words[0] in BRIEF


def run(words: list[str]) -> int | None:
    """The command's exit code, or None if it has not been run."""
    if not _is_brief(words):
        return None
    try:
        link = _send(words)
    except OSError:
        return None
    try:
        return link.receive()[1][0]
    except KeyboardInterrupt:
        return 130
    except OSError:
        print("worldmodel: the command was cut short, so its outcome is unknown. Try again.", file=sys.stderr)
        return 1


def _send(words: list[str]) -> wire.Link:
    link = wire.Link(f"{wire.state_folder()}/{FOLDER}")
    link.sock.settimeout(GREETING_SECONDS)
    if link.receive()[1] != identity() or not (sys.stdin and sys.stdout and sys.stderr):
        raise wire.Hangup("the standby cannot stand in for this process")
    job = marshal.dumps((words, os.getcwd(), dict(os.environb), sys.stdout.encoding))
    streams = b"".join(stream.to_bytes(4, sys.byteorder) for stream in (0, 1, 2))
    link.sock.settimeout(None)
    link.sock.sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    link.sock.sendall(wire.frame(wire.CALL, job))
    return link


def prepare_for_next(words: list[str]) -> None:
    """Start a standby after a brief command that had none. If one is there already, the new one leaves."""
    if _is_brief(words):
        silenced = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
        env = {name: value for name, value in os.environ.items() if name.startswith(("LANG", "LC_", "LD_"))}
        argv = [sys.executable, "-P", "-m", "worldmodel.cli.standby", wire.state_folder()]
        try:
            os.posix_spawn(sys.executable, argv, env, file_actions=silenced, setsid=True)
        except (OSError, NotImplementedError):
            return
