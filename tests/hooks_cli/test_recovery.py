"""Starting, crashing, freezing and upgrading: no call slips through, and nobody is locked out."""

import json
import os
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import patch

import psutil
import pytest

from tests.support.box import Box, eventually
from tests.support.processes import Copy, linux
from worldmodel.hooks_cli import launch, wire
from worldmodel.ipc.messages.daemon import DaemonStatus
from worldmodel.ipc.messages.guard import AddConstraint
from worldmodel.workers.events import BATCH_SECONDS

RULES = {"AGENTS.md": "- Use `pnpm`, not `npm`.\n- Never edit files under `generated/`.\n"}


def check(cwd, tool="Bash", **arguments):
    call = {"tool_name": tool, "tool_input": arguments or {"command": "npm install"}}
    return {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(cwd), **call}


def said(done):
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or "{}")


def decision(done):
    return said(done).get("hookSpecificOutput", {}).get("permissionDecision")


def starts(box):
    return (box.state / "daemon.log").read_text().count('"started"')


def test_twelve_racing_agents_start_one_daemon_and_none_slips_through(own_box):
    payload = check(own_box.project(RULES))
    for round_ in (1, 2):
        with ThreadPoolExecutor(12) as agents:
            assert (
                list(agents.map(lambda _: decision(own_box.hook("claude-code", payload)), range(12))) == ["deny"] * 12
            )
        assert starts(own_box) == round_
        os.kill(own_box.pid, signal.SIGKILL)


def test_both_routes_recover_from_a_stop_a_kill_and_a_freeze(own_box):
    project = own_box.project(RULES)
    with own_box.agent(project, handshake=True) as agent:
        agent.bash("ls")
        for trouble in (signal.SIGTERM, signal.SIGKILL, signal.SIGSTOP):
            for attempt in (
                lambda: agent.bash("npm i").decision,
                lambda: decision(own_box.hook("codex", check(project))),
            ):
                os.kill(old := own_box.pid, trouble)
                assert attempt() == "deny"
                eventually(lambda old=old: own_box.pid != old)
                agent.bash("ls")
        assert agent.server.request("tools/call", name="get_constraints")["structuredContent"]["constraints"]


@linux
def test_a_write_that_a_dying_daemon_never_read_goes_to_its_successor(own_box):
    with own_box.client(own_box.project()) as client, patch.dict(os.environ, own_box.env):
        client.call(DaemonStatus())
        os.kill(pid := own_box.pid, signal.SIGSTOP)  # The client will take it for frozen, and kill it.
        eventually(lambda: psutil.Process(pid).status() == psutil.STATUS_STOPPED)
        assert client.call(AddConstraint("Never run `make`.")).constraints


def test_a_stopped_daemon_stays_stopped_and_a_relay_leaves_with_its_agent(own_box):
    with own_box.mcp(own_box.root) as mcp:
        own_box.cli("daemon", "stop")
        assert own_box.run("daemon", "status").returncode == 1
    assert (mcp.process.returncode, own_box.pid) == (0, None)


def test_a_stale_pid_and_socket_are_replaced_and_the_pids_new_owner_is_left_alone(own_box):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        (own_box.state / launch.LOCK).write_text(f"{bystander.pid} ready\n")
        launch.bind(str(own_box.state)).close()
        assert "not running" in own_box.cli("daemon", "stop")
        assert decision(own_box.hook("claude-code", check(own_box.project(RULES)))) == "deny"
        assert bystander.poll() is None


def test_an_upgrade_replaces_the_daemon_once_and_stays_until_its_own_files_are_downgraded(own_box):
    def running():
        return own_box.json("daemon", "status")["version"], starts(own_box)

    newer = Copy(own_box, "99.0.0")
    with own_box.agent(own_box.project(RULES)) as old_agent:
        assert old_agent.bash("npm i").decision == "deny"
        newer.run("daemon", "start")
        assert (old_agent.bash("npm i").decision, running()) == ("deny", ("99.0.0", 2))
        own_box.stop()
        assert (old_agent.bash("npm i").decision, running()) == ("deny", ("99.0.0", 3))
        newer.become("98.0.0")
        newer.run("daemon", "start")
        assert (old_agent.bash("npm i").decision, running()) == ("deny", ("98.0.0", 4))


def test_neither_a_projects_python_path_nor_an_empty_path_matters(own_box):
    project = own_box.project(RULES | {"anyio.py": "raise ImportError"})
    own_box.env |= {"PYTHONPATH": str(project), "PATH": ""}
    assert decision(own_box.hook("claude-code", check(project))) == "deny"


def test_a_long_awkward_home_works_and_only_its_owner_can_reach_it(tmp_path):
    with (
        Box(tmp_path, home="a #1 'home' $x " + "é" * 100, handshakes=False) as box,
        box.agent(box.project(RULES, name="c# app")) as agent,
    ):
        assert agent.start().notice == ""
        assert agent.bash("npm install").decision == "deny"
        assert {path.stat().st_mode & 0o077 for path in (box.state, box.state / "daemon.sock")} == {0}


def test_a_broken_daemon_warns_and_lets_calls_go_on_unless_told_to_fail_closed(own_box):
    copy = Copy(own_box, "0.0.1")
    copy.run("install", "claude-code")
    own_box.stop()
    (copy.package / "daemon/main.py").write_text("raise ImportError('half an upgrade')")
    with own_box.agent(own_box.project(RULES), handshake=True) as agent:
        for reply in (agent.prompt("hello"), agent.bash("npm i"), agent.start()):
            assert (reply.decision, reply.block, "half an upgrade" in reply.notice) == ("pass", "", True)
        own_box.configure("[client]\nfail_closed = true\nwait_seconds = 60")
        assert (agent.bash("ls").decision, agent.prompt("hello").block) == ("deny", "")
        own_box.cli("pause")
        assert agent.bash("ls").decision == "pass"


@pytest.mark.parametrize("junk", [b"", b"{bad", b"[]", b"\xff\xfe\x00", b'{"cwd": 3}', b"[" * 100_000])
def test_junk_gets_no_opinion_a_warning_and_a_log_line(box, junk):
    assert list(said(box.hook("claude-code", junk))) == ["systemMessage"]
    assert "unreadable hook payload" in (box.state / "daemon.log").read_text()


def test_a_byte_order_mark_or_half_an_emoji_hides_nothing(box):
    payload = json.dumps(check(box.project(RULES), command="npm install # \ud83d")).encode()
    assert (
        decision(box.hook("claude-code", payload)) == decision(box.hook("codex", b"\xef\xbb\xbf" + payload)) == "deny"
    )


def test_a_large_write_is_judged_and_one_past_the_limit_asks(box):
    project = box.project(RULES)
    with box.agent(project) as agent:
        for size, path, expected in [
            (5 << 20, "generated/a", "deny"),
            (5 << 20, "a", "pass"),
            (wire.BODY_LIMIT, "a", "ask"),
        ]:
            write = {"file_path": str(project / path), "content": "x" * size}
            assert agent.check("Write", **write).decision == expected
            assert (decision(box.hook("claude-code", check(project, "Write", **write))) or "pass") == expected


def test_checks_go_on_while_the_database_is_locked_and_their_events_follow(own_box):
    project = own_box.project(RULES)
    with own_box.client(project) as client:
        client.call(AddConstraint("Never run `make deploy`."))
    with closing(sqlite3.connect(own_box.state / "worldmodel.db", isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert decision(own_box.hook("claude-code", check(project))) == "deny"
        daemon = psutil.Process(own_box.pid)
        time.sleep(BATCH_SECONDS)  # Now the verdict's event is waiting for the lock.
        assert daemon.cpu_percent(interval=0.5) < 20
        other.execute("ROLLBACK")
        assert "npm install" in own_box.cli("log", cwd=project)
        own_box.stop()
        other.execute("BEGIN EXCLUSIVE")
        assert decision(own_box.hook("claude-code", check(project, command="make deploy"))) == "deny"


def test_a_damaged_database_is_kept_and_reported_while_files_are_still_enforced(own_box):
    (own_box.state / "worldmodel.db").write_bytes(junk := b"junk" * 4000)
    project = own_box.project(RULES)
    with own_box.agent(project) as agent:
        assert "damaged" in agent.start().notice
        assert agent.bash("npm install").decision == "deny"
    doctor = own_box.run("doctor", cwd=project)
    assert (doctor.returncode, "damaged" in doctor.stdout) == (1, True)
    assert ((own_box.state / "worldmodel.db").read_bytes(), starts(own_box)) == (junk, 1)
