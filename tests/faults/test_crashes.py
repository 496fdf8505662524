"""kill -9, at any moment and of any process: nothing acknowledged is lost, and no call slips through."""

import os
import signal

from tests.support import crashes
from tests.support.box import eventually
from tests.support.processes import linux
from tests.support.stores import SAMPLE_FORMAT
from worldmodel.store import schema

pytestmark = linux


def test_kills_during_writes_checks_and_backups_lose_nothing(own_box):
    assert crashes.kills_while_writing(own_box, kills=2)


def test_a_kill_during_the_stores_upgrade_leaves_it_in_one_format_or_the_other(own_box):
    assert set(crashes.kills_while_upgrading_the_store(own_box, kills=1, events=10_000)) <= {
        SAMPLE_FORMAT,
        schema.latest(),
    }


def test_an_upgrade_a_kill_and_a_stop_leave_no_orphans_and_the_newest_version_stays(own_box):
    assert crashes.cycles(own_box, 3)


def test_a_job_whose_worker_dies_is_done_by_another(own_box):
    crashes.workers_killed_in_their_jobs(own_box, rounds=1)


def test_a_crash_of_the_interpreter_leaves_a_trace_and_the_next_call_is_checked(own_box):
    with own_box.agent(own_box.project({"AGENTS.md": "Never use `npm`."})) as agent:
        assert agent.bash("npm i").decision == "deny"
        crashed = own_box.pid
        os.kill(crashed, signal.SIGSEGV)
        eventually(lambda: own_box.pid != crashed)
        assert agent.bash("npm i").decision == "deny"
    assert "Segmentation fault" in (own_box.state / "crash.log").read_text()
