import json
import plistlib
import shutil
import subprocess
import sys

import psutil

from tests.support.agents import require
from tests.support.box import BIN, Box, eventually, write_files
from worldmodel import service
from worldmodel.guard.canary import CANARY_COMMAND


def verify(folder, tmp_path):
    require(shutil.which("systemd-analyze"), "systemd")
    units = sorted(folder.glob("worldmodel.*"))
    command = ["systemd-analyze", "--user", "--man=no", "--recursive-errors=no", "verify", *units]
    env = {"HOME": "/home/user", "XDG_RUNTIME_DIR": str(tmp_path), "PATH": "/usr/bin:/bin"}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (len(units), done.returncode, done.stderr) == (2, 0, "")


def test_the_shipped_units_are_valid(tmp_path):
    verify(service.UNITS / "systemd", tmp_path)


def test_the_installed_units_are_valid_for_an_awkward_home(tmp_path):
    write_files(tmp_path / "units", service.systemd_units(service.Path("/home/a b#100%/.worldmodel")))
    verify(tmp_path / "units", tmp_path)


def test_the_launchd_job_names_this_interpreter_and_the_socket(tmp_path):
    job = plistlib.loads(service.launchd_job(tmp_path))
    assert job["ProgramArguments"][0] == sys.executable
    assert job["Sockets"]["Listener"]["SockPathName"] == str(tmp_path / "daemon.sock")


def test_socket_activation_serves_the_hook_that_woke_it(tmp_path_factory):
    require(shutil.which("systemd-socket-activate"), "systemd")
    with Box(tmp_path_factory.mktemp("s"), home="h") as box:
        socket = box.state / "daemon.sock"
        command = ["systemd-socket-activate", "-l", socket, "-E", "HOME", BIN / "worldmodel", "daemon", "run"]
        manager = psutil.Popen(command, env=box.env, stderr=subprocess.DEVNULL)
        try:
            eventually(socket.exists)
            call = {"tool_name": "Bash", "tool_input": {"command": CANARY_COMMAND}}
            reply = json.loads(box.hook("claude-code", {"hook_event_name": "PreToolUse", **call}).stdout)
            assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
            assert box.pid == manager.pid
        finally:
            manager.terminate()
            manager.wait()


def test_a_scratch_home_never_reaches_the_service_manager(box):
    done = box.run("service", "install")
    assert done.returncode == 1
    assert "not this account's own home" in done.stderr
    assert not (box.home / ".config").exists()
