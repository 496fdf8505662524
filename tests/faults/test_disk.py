"""A real disk that fills up or turns read-only. Each test runs again in a mount namespace of its own to get one."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.box import Box, eventually
from tests.support.processes import linux
from tests.support.stores import clone, old_store
from worldmodel.hooks_cli import launch

RULES = {"AGENTS.md": "- Use `pnpm`, not `npm`.\n"}
UNSHARE = ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else [])]


def mount(*args):
    subprocess.run(["mount", *args], check=True)


def fill(box):
    with suppress(OSError), open(box.home / "filler", "ab", buffering=0) as filler:
        while filler.write(bytes(4096)):
            pass


def kill(box):
    os.kill(box.pid, signal.SIGKILL)
    eventually(lambda: not box.pid)


def assert_rules_hold_and_writes_are_refused(box, project, agent):
    replies = [agent.bash(command) for command in ("npm i", "make deploy", "ls")]
    assert [(reply.decision, reply.notice) for reply in replies] == [("deny", ""), ("deny", ""), ("pass", "")]
    assert not agent.prompt("Carry on").block
    refused = box.run("add", "This is not kept", cwd=project)
    assert refused.returncode and str(box.state) in refused.stderr, refused.stderr
    assert str(box.state) in agent.start().notice
    assert "8080" in box.cli("query", "port", cwd=project)


def assert_it_has_recovered(box, project):
    eventually(lambda: not box.run("add", "This is kept", cwd=project).returncode)
    assert "This is kept" in box.cli("query", "kept", cwd=project)
    assert "not kept" not in box.cli("list", cwd=project)
    assert box.json("daemon", "status")["problems"] == []


def a_full_disk(box):
    project = clone(box, RULES)
    old_store(box.state / "worldmodel.db")
    with box.agent(project) as agent:
        box.cli("add", "There is room", cwd=project)
        fill(box)
        assert_rules_hold_and_writes_are_refused(box, project, agent)
        kill(box)
        fill(box)
        assert_rules_hold_and_writes_are_refused(box, project, agent)
        box.cli("pause")
        assert agent.bash("npm i").decision == "pass"
        box.cli("resume")
        agent.bash("npm run while-it-was-full")
        (box.home / "filler").unlink()
        assert_it_has_recovered(box, project)
        assert "while-it-was-full" in box.cli("log", cwd=project)


def an_upgrade_on_a_full_disk(box):
    project = clone(box, RULES)
    with box.agent(project) as agent:
        box.stop()
        old_store(box.root / "old.db")
        shutil.copy(box.root / "old.db", box.state / "worldmodel.db")
        fill(box)
        assert [agent.bash(command).decision for command in ("npm i", "make deploy")] == ["deny", "deny"]
        assert str(box.state) in agent.start().notice
        (box.home / "filler").unlink()
        assert_it_has_recovered(box, project)


def a_read_only_home(box):
    project = clone(box, RULES)
    old_store(box.state / "worldmodel.db")
    with box.agent(project) as agent:
        box.cli("constraints", "add", "Never run `make latest`.", cwd=project)
        kill(box)  # So that this rule is only in SQLite's log.
        mount("-o", "remount,bind,ro", box.home)
        assert agent.bash("make latest").decision == "deny"
        assert_rules_hold_and_writes_are_refused(box, project, agent)
        box.cli("pause")
        assert agent.bash("npm i").decision == "pass"
        mount("-o", "remount,bind,rw", box.home)
        assert_it_has_recovered(box, project)
        eventually(lambda: agent.bash("npm i").decision == "deny")
        assert not os.path.exists(launch.spare_folder(str(box.state)))


@linux
@pytest.mark.parametrize("trouble", [a_full_disk, an_upgrade_on_a_full_disk, a_read_only_home])
def test_rules_hold_the_user_is_told_and_it_recovers_by_itself(tmp_path, trouble):
    argv = [*UNSHARE, sys.executable, "-m", "tests.faults.test_disk", trouble.__name__, tmp_path]
    done = subprocess.run(argv, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert not done.returncode, done.stderr


def test_a_spare_folder_that_others_can_enter_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "can_write", lambda _: False)
    monkeypatch.setattr(launch, "spare_folder", lambda _: str(tmp_path))
    tmp_path.chmod(0o777)
    with pytest.raises(launch.Unavailable, match="not yours alone"):
        launch.Attempt(str(tmp_path / "state"), 60).connect()


if __name__ == "__main__":
    (home := Path(sys.argv[2], "home")).mkdir()
    mount("-t", "tmpfs", "-o", "size=6m", "small", home)
    with Box(home.parent, handshakes=False) as small_box:
        globals()[sys.argv[1]](small_box)
