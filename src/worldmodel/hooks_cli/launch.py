"""Starting, probing and replacing the daemon.

Whoever holds the lock on `daemon.lock` is the daemon. A client that gets the lock binds the socket and hands both to
the process that it starts, so racing clients queue on that socket and exactly one daemon is ever launched.
The lock file holds the daemon's pid, followed by "ready" once it answers.

These files are in the daemon's working folder. That is the state folder or, while it cannot be written, a spare one.
"""

import _socket
import fcntl
import os
import signal
import sys
import time
from binascii import crc32
from contextlib import suppress

from worldmodel.hooks_cli import __version__, wire

LOCK = "daemon.lock"
NEWEST = "daemon.newest"
START_LOG = "start.log"
CONFIG = "config.toml"
PROBE_SECONDS = 0.75
START_SECONDS = 20
PAUSE_SECONDS = 0.01
DAEMON_ARGUMENTS = ("-P", "-m", "worldmodel", "daemon", "run")


class Unavailable(Exception):
    """No daemon can be had for this call."""


class Stale(wire.Hangup):
    """The daemon has gone or is going, and has not acted on what was last sent."""


def spare_folder(state_folder: str) -> str:
    """Not under TMPDIR, which agents strip from the programs that they start."""
    return f"/tmp/worldmodel-{os.getuid()}-{crc32(os.fsencode(state_folder)):08x}"


def can_write(folder: str) -> bool:
    while not os.path.lexists(folder):
        folder = os.path.dirname(folder) or "."
    return os.access(folder, os.W_OK)


def working_folder(state_folder: str) -> str:
    """Raises OSError if a spare one is needed and cannot be had."""
    if can_write(state_folder) or _holder(state_folder):
        return state_folder
    spare = spare_folder(state_folder)
    with suppress(FileExistsError):
        os.mkdir(spare, 0o700)
        os.symlink(f"{state_folder}/{CONFIG}", f"{spare}/{CONFIG}")
        if os.path.exists(f"{state_folder}/{wire.MODE}"):
            os.symlink(f"{state_folder}/{wire.MODE}", f"{spare}/{wire.MODE}")
    found = os.lstat(spare)
    if (found.st_uid, found.st_mode) != (os.getuid(), 0o40700):
        raise PermissionError(f"{state_folder} cannot be written, and {spare} is not yours alone")
    return spare


def rank(version: str, build: str) -> tuple[list[int], int]:
    """Order two installed copies."""
    return [int(part) if part.isdigit() else -1 for part in version.split(".")], int(build)


def take_lock(folder: str) -> int | None:
    os.makedirs(folder, mode=0o700, exist_ok=True)
    lock = os.open(f"{folder}/{LOCK}", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(lock)
        return None
    try:
        os.pwrite(lock, b" " * 32, 0)  # Emptied, it would give up its room, and a full disk would have none for a pid.
    except OSError:
        os.ftruncate(lock, 0)
    return lock


def bind(folder: str) -> _socket.socket:
    """Listen on the socket. The caller holds the lock, so a socket that is already there is dead."""
    os.chmod(folder, 0o700)
    with suppress(FileNotFoundError):
        os.unlink(f"{folder}/{wire.SOCKET}")
    listener = wire.open_socket(folder, listen=True)
    os.chmod(f"{folder}/{wire.SOCKET}", 0o600)
    listener.listen(1024)
    return listener


def holder(state_folder: str) -> tuple[int, bool] | None:
    """The living daemon's pid, and whether it has had its time to start."""
    with suppress(OSError):
        return _holder(working_folder(state_folder))
    return None


def _holder(folder: str) -> tuple[int, bool] | None:
    with suppress(OSError), open(f"{folder}/{LOCK}") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            if words := lock.read().split():
                age = abs(time.time() - os.fstat(lock.fileno()).st_mtime)
                return int(words[0]), "ready" in words or age > START_SECONDS
    return None


def note_newest(folder: str, version: str, build: str, python: str) -> None:
    with suppress(OSError), open(f"{folder}/{NEWEST}", "wb") as file:  # A full disk stops no upgrade.
        file.write(wire.encoded(f"{version}\n{build}\n{python}"))


def take_interpreter(folder: str) -> str:
    """That of the newest copy known, so an old client never brings back an old daemon.

    A daemon notes itself again once it is up. One that is broken is therefore tried only once.
    """
    with suppress(OSError, ValueError), open(f"{folder}/{NEWEST}", "rb") as file:
        version, build, python = os.fsdecode(file.read()).split("\n", 2)
        if rank(version, build) > rank(__version__, wire.build()) and os.access(python, os.X_OK):
            os.unlink(file.name)
            return python
    return sys.executable


def start(state_folder: str) -> bool:
    """Launch a daemon unless one lives. Forking twice leaves it no one's child, so it outlives the agent."""
    folder = working_folder(state_folder)
    lock = take_lock(folder)
    if lock is None:
        return False
    try:
        listener = bind(folder)
        try:
            _spawn(state_folder, folder, lock, listener.fileno())
        finally:
            listener.close()
    finally:
        os.close(lock)
    return True


def _spawn(state_folder: str, folder: str, lock: int, listener: int) -> None:
    import subprocess

    script = 'exec "$@" & echo $! >&0'  # The shell's stdin is the lock file; the daemon's is /dev/null.
    command = [take_interpreter(folder), *DAEMON_ARGUMENTS, f"--inherit={lock},{listener}"]
    # The agent's environment is some project's, and must not decide what the daemon imports.
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")}
    with open(f"{folder}/{START_LOG}", "wb") as log:
        subprocess.run(
            ["/bin/sh", "-c", script, "sh", *command],
            stdin=lock,
            stdout=log,
            stderr=log,
            cwd=folder,
            env=env | {"WORLDMODEL_HOME": state_folder},
            pass_fds=(lock, listener),
            start_new_session=True,
            check=False,
        )


def answers(folder: str) -> bool:
    try:
        link = wire.Link(working_folder(folder))
    except OSError:
        return False
    try:
        link.sock.settimeout(PROBE_SECONDS)
        link.sock.sendall(wire.frame(wire.PING))
        return link.receive()[0] == wire.PING
    except OSError:
        return False
    finally:
        link.close()


def _activity(pid: int) -> tuple[int, bool]:
    """The CPU time that a process has had, and whether it is waiting for more or for the disk. Only Linux tells."""
    threads = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with open(f"/proc/{pid}/task/{thread}/stat", "rb") as file:
                threads.append(file.read().rpartition(b")")[2].split())
    return sum(int(each[11]) + int(each[12]) for each in threads), any(each[0] in b"RD" for each in threads)


def last_words(folder: str) -> str:
    with suppress(OSError, IndexError), open(f"{working_folder(folder)}/{START_LOG}", errors="replace") as log:
        return log.read().strip().splitlines()[-1][:300]
    return "it gave no reason"


class Attempt:
    """One call's effort to reach a daemon, within one deadline and with no loop of restarts."""

    LAUNCHES = 2

    def __init__(self, folder: str, seconds: float) -> None:
        self.folder, self.seconds = folder, seconds
        self.since = self._heard = time.monotonic()
        self.launches = 0

    def connect(self) -> wire.Link:
        while True:
            self.check_deadline()
            with suppress(OSError):
                return wire.Link(working_folder(self.folder))
            if self.launches == self.LAUNCHES:
                raise Unavailable(f"its daemon does not start ({last_words(self.folder)})")
            try:
                started = start(self.folder)
            except OSError as error:
                raise Unavailable(f"its daemon cannot start in {self.folder} ({error})") from error
            self.launches += started
            if not started:
                time.sleep(PAUSE_SECONDS)
                if time.monotonic() - self.since > 2 * PROBE_SECONDS:  # Stuck on its way out, or its socket is gone.
                    self.replace_if_frozen()

    def check_deadline(self) -> None:
        if time.monotonic() - self.since > self.seconds:
            raise Unavailable(f"its daemon did not answer within {self.seconds:g} s")

    def replace_if_frozen(self) -> bool:
        """End a daemon that has started and yet cannot answer a ping. Its clients then see a hangup.

        One that is silent but working, or starved on a loaded machine, gets all of the call's time.
        """
        found = holder(self.folder)
        if not found or not found[1]:
            return False
        ticks = _activity(found[0])[0]
        if answers(self.folder) or holder(self.folder) != found:
            self._heard = time.monotonic()
            return False
        silence = time.monotonic() - max(self.since, self._heard)
        if _activity(found[0]) != (ticks, False) and silence < min(self.seconds, START_SECONDS):
            return False
        with suppress(ProcessLookupError):
            os.kill(found[0], signal.SIGKILL)
        self.since = time.monotonic()
        return True

    def send(self, link: wire.Link, data: bytes) -> None:
        rest = memoryview(data)
        link.sock.settimeout(PROBE_SECONDS)
        while rest:
            try:
                rest = rest[link.sock.send(rest) :]
            except TimeoutError:
                self.replace_if_frozen()
                self.check_deadline()
            except ConnectionError as error:
                raise Stale("the daemon left before it had the whole message") from error

    def receive(self, link: wire.Link) -> tuple[int, bytes]:
        link.sock.settimeout(PROBE_SECONDS)
        while True:
            try:
                kind, body = link.receive()
            except TimeoutError:
                self.replace_if_frozen()
                self.check_deadline()
                continue
            except ConnectionResetError as error:  # A Unix socket is reset only if it is closed with data unread.
                raise Stale("the daemon left before it had read the message") from error
            if kind == wire.STALE:
                raise Stale("the daemon is being replaced")
            return kind, body

    def exchange(self, data: bytes) -> tuple[wire.Link, int, bytes]:
        """Say something that is safe to say twice, until some daemon answers it."""
        while True:
            link = self.connect()
            try:
                self.send(link, data)
                return link, *self.receive(link)
            except OSError:
                link.close()
                time.sleep(PAUSE_SECONDS)  # A daemon on its way out still accepts connections.
            except Unavailable:
                link.close()
                raise
