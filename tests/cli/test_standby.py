"""A brief command behaves the same in the standby as in a process of its own."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.box import BIN, eventually
from worldmodel.cli import handover
from worldmodel.hooks_cli import launch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="there is a standby only on Linux")


def standby_of(box):
    """Its pid, once it listens."""
    box.cli("status")
    eventually((box.state / handover.FOLDER / "daemon.sock").exists)
    return eventually(lambda: launch.holder(str(box.state / handover.FOLDER)))[0]


def run(box, cwd, line, **env):
    """The exit code and both streams, and whether the process imported the command for itself."""
    env = box.env | env | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([BIN / "worldmodel", *line.split()], cwd=cwd, env=env, input=b"", capture_output=True)
    errors = [line for line in done.stderr.splitlines() if not line.startswith(b"import time:")]
    return (done.returncode, done.stdout, errors), b"worldmodel.cli.dispatch" in done.stderr


def test_it_answers_as_the_command_would_is_done_without_when_frozen_and_leaves_with_the_daemon(own_box):
    project = own_box.project({"AGENTS.md": "Never run `tox`."})
    own_box.cli("add", "Café opens at nine", cwd=project)
    pid = standby_of(own_box)
    cases = [("explain tox", {}), ("timeline", {"TZ": "XYZ-11"}), ("forget nothing", {}), ("query", {"COLUMNS": "50"})]
    cases.append(("query opens", {"PYTHONIOENCODING": "latin-1"}))
    handed = [
        eventually(lambda case=case: not (done := run(own_box, project, case[0], **case[1]))[1] and done[0])
        for case in cases
    ]
    assert [code for code, _, _ in handed] == [0, 0, 1, 2, 0]
    os.kill(pid, signal.SIGSTOP)
    try:
        assert [run(own_box, project, line, **env) for line, env in cases] == [(each, True) for each in handed]
    finally:
        os.kill(pid, signal.SIGCONT)
    own_box.stop()
    eventually(lambda: not launch.holder(str(own_box.state / handover.FOLDER)))
