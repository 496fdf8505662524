"""Starting the daemon at login, through systemd or launchd."""

import os
import plistlib
import pwd
import re
import shutil
import subprocess
import sys
from pathlib import Path

from worldmodel.daemon import control
from worldmodel.errors import UserError
from worldmodel.files import replace_file
from worldmodel.hooks_cli import launch, wire

UNITS = Path(__file__).with_name("units")
LABEL = "dev.worldmodel.daemon"
_COMMAND = (sys.executable, *launch.DAEMON_ARGUMENTS)


def obstacle(home: Path, state_folder: Path) -> str:
    """Why no login service can be registered here, if there is a reason."""
    if home.resolve() != Path(_account_home()).resolve():
        return "HOME is not this account's own home"
    if len(os.fsencode(state_folder / wire.SOCKET)) > wire.ADDRESS_LIMIT:
        return "the socket's path is too long for a service manager"
    if sys.platform == "darwin":
        return ""
    if not shutil.which("systemctl") or _manage("systemctl", "--user", "show-environment"):
        return "systemd does not manage this login"
    return ""


def _account_home() -> str:
    try:
        return pwd.getpwuid(os.getuid()).pw_dir
    except KeyError:
        return os.devnull


def _quoted(word: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%") + '"'


def systemd_units(state_folder: Path) -> dict[str, bytes]:
    start = "ExecStart=" + " ".join(_quoted(word).replace("$", "$$") for word in _COMMAND)
    variables = "Environment=" + " ".join(
        _quoted(f"{name}={value}") for name, value in _variables(state_folder).items()
    )
    listen = "ListenStream=" + str(state_folder / wire.SOCKET).replace("%", "%%")
    units = {}
    for unit in sorted((UNITS / "systemd").iterdir()):
        text = re.sub(r"(?m)^ExecStart=.*", lambda _: f"{start}\n{variables}", unit.read_text("utf-8"))
        units[unit.name] = os.fsencode(re.sub(r"(?m)^ListenStream=.*", lambda _: listen, text))
    return units


def launchd_job(state_folder: Path) -> bytes:
    job = plistlib.loads((UNITS / "launchd" / f"{LABEL}.plist").read_bytes())
    job["ProgramArguments"] = list(_COMMAND)
    job["EnvironmentVariables"] = _variables(state_folder)
    job["Sockets"] = {"Listener": {"SockPathName": str(state_folder / wire.SOCKET), "SockPathMode": 0o600}}
    return plistlib.dumps(job)


def _variables(state_folder: Path) -> dict[str, str]:
    """A service's own PATH would not find the user's git, gh or linters."""
    return {"WORLDMODEL_HOME": str(state_folder), "PATH": os.environ.get("PATH", os.defpath)}


def _files(home: Path, state_folder: Path) -> dict[Path, bytes]:
    if sys.platform == "darwin":
        return {home / f"Library/LaunchAgents/{LABEL}.plist": launchd_job(state_folder)}
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "systemd/user"
    return {folder / name: text for name, text in systemd_units(state_folder).items()}


def _manage(*command: str) -> str:
    """Empty on success."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    return f"`{' '.join(command)}` failed: {done.stderr.strip()}" if done.returncode else ""


def install(home: Path, state_folder: Path) -> None:
    if why := obstacle(home, state_folder):
        raise UserError(f"No login service was set up: {why}. The first hook starts the daemon instead.")
    uninstall(home, state_folder)
    control.stop(str(state_folder))
    state_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    files = _files(home, state_folder)
    for path, content in files.items():
        replace_file(path, content, 0o644)
    if sys.platform == "darwin":
        failure = _manage("launchctl", "bootstrap", f"gui/{os.getuid()}", *map(str, files))
    else:
        failure = _manage("systemctl", "--user", "daemon-reload")
        failure = failure or _manage("systemctl", "--user", "enable", "--now", *(path.name for path in files))
    if failure:
        uninstall(home, state_folder)
        raise UserError(f"No login service was set up: {failure}. The first hook starts the daemon instead.")


def uninstall(home: Path, state_folder: Path) -> bool:
    """Say whether there was one."""
    present = [path for path in _files(home, state_folder) if path.exists()]
    if present and not obstacle(home, state_folder):
        if sys.platform == "darwin":
            _manage("launchctl", "bootout", f"gui/{os.getuid()}/{LABEL}")
        else:
            _manage("systemctl", "--user", "disable", "--now", *(path.name for path in present))
    for path in present:
        path.unlink()
    return bool(present)
