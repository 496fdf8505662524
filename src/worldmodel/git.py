"""The one place that runs git.

A checkout's own configuration can name programs for git to start: a file-system monitor, hooks, filters, diff drivers,
a signature checker, a transport. All are switched off here, and git takes no lock that the user's own git could meet.
"""

import os
import subprocess
from collections.abc import Mapping
from functools import cached_property

from worldmodel.errors import UserError

TIMEOUT_SECONDS = 30.0

_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "log.showSignature": "false",
    "diff.autoRefreshIndex": "false",
}
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "",  # a partial clone would otherwise fetch what it lacks
    "GIT_NO_LAZY_FETCH": "1",
    "LC_ALL": "C",
}
_NO_DRIVERS = ("--no-ext-diff", "--no-textconv", "--ignore-submodules=all")
_FLAGS = {
    "status": ("--ignore-submodules=all",),
    "blame": ("--no-textconv",),
    **dict.fromkeys(("diff", "diff-index", "diff-files", "diff-tree", "log", "show"), _NO_DRIVERS),
}
_READS_WORK_TREE = frozenset({"status", "diff", "diff-index", "diff-files", "ls-files", "blame", "hash-object"})


class GitError(UserError):
    """git is missing, took too long, or refused."""


class Git:
    """Read-only git commands in one folder. They block, so the daemon calls them in a thread. Make one per job."""

    def __init__(self, folder: str | os.PathLike[str], *, index_file: str | None = None) -> None:
        self._folder = os.fspath(folder)
        # GIT_DIR and the like belong to whoever started this process, which may have been in another repository.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self._environment = inherited | _ENVIRONMENT | ({"GIT_INDEX_FILE": index_file} if index_file else {})

    def run(self, command: str, *args: str, stdin: bytes = b"", timeout: float = TIMEOUT_SECONDS) -> bytes:
        """Give what `git COMMAND ARGS` prints."""
        settings = _SETTINGS | self._no_filters if command in _READS_WORK_TREE else _SETTINGS
        return self._run((command, *_FLAGS.get(command, ()), *args), settings, stdin, timeout)

    def names(self, command: str, *args: str, timeout: float = TIMEOUT_SECONDS) -> list[str]:
        """Give the fields that `git COMMAND -z ARGS` prints."""
        return os.fsdecode(self.run(command, "-z", *args, timeout=timeout)).split("\0")[:-1]

    @cached_property
    def _no_filters(self) -> dict[str, str]:
        keys = os.fsdecode(self._run(("config", "-z", "--list", "--name-only"), {}, b"", TIMEOUT_SECONDS)).split("\0")
        drivers = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
        return {f"{driver}.{key}": "" for driver in drivers for key in ("clean", "smudge", "process", "required")}

    def _run(self, args: tuple[str, ...], settings: Mapping[str, str], stdin: bytes, timeout: float) -> bytes:
        # Unlike `-c`, these variables can name a key that holds "=".
        environment = self._environment | {"GIT_CONFIG_COUNT": str(len(settings))}
        for number, (key, value) in enumerate(settings.items()):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        argv = ("git", "-C", self._folder, "--no-pager", *args)
        try:
            done = subprocess.run(argv, input=stdin, env=environment, capture_output=True, timeout=timeout, check=False)
        except OSError as error:
            raise GitError(f"Cannot run git ({error.strerror}). Install it, or put it on PATH.") from error
        except subprocess.TimeoutExpired as error:
            raise GitError(f"`git {args[0]}` took over {timeout:.0f} s in {self._folder}.") from error
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise GitError(f"`git {args[0]}` failed in {self._folder}: {reason or f'exit status {done.returncode}'}")
        return done.stdout
