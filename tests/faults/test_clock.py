"""A clock that jumps, for the daemon alone, through libfaketime."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest

from tests.support.agents import require
from tests.support.box import eventually
from worldmodel.hooks_cli import launch
from worldmodel.ipc.messages.daemon import GetEvents
from worldmodel.ipc.messages.guard import AddConstraint, LiftConstraint, ValidateChange
from worldmodel.ipc.messages.memory import ListFacts, RecordFact, Selection


@pytest.fixture
def set_clock(own_box):
    """Put the daemon's clock so many days from the truth, and wait until its upkeep has seen the date."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    require(library, "libfaketime")
    (offset := own_box.root / "offset").write_text("+0")
    own_box.configure("[daemon]\nidle_seconds = 0.05")
    faking = {"LD_PRELOAD": str(library), "FAKETIME_TIMESTAMP_FILE": str(offset), "FAKETIME_NO_CACHE": "1"}
    faking |= {"FAKETIME_DONT_FAKE_MONOTONIC": "1", "FAKETIME_FORCE_MONOTONIC_FIX": "0", "NO_FAKE_STAT": "1"}
    with patch.dict(os.environ, own_box.env | faking):
        launch.start(str(own_box.state))

    def days_seen():
        with closing(sqlite3.connect(own_box.state / "worldmodel.db")) as db:
            return db.execute("SELECT count(*) FROM days").fetchone()[0]

    def jump(days):
        before = eventually(days_seen)
        offset.with_name("next").write_text(f"{days:+}d")
        offset.with_name("next").replace(offset)
        eventually(lambda: days_seen() > before)

    return jump


def test_a_wrong_clock_deletes_nothing_and_keeps_no_override_alive(own_box, set_clock):
    project = own_box.project()
    with own_box.client(project) as user, own_box.client(project, "codex") as codex, own_box.agent(project) as agent:

        def lift_for_an_hour():
            user.call(LiftConstraint(rule.id, scope="timed", seconds=3600))
            assert user.call(ValidateChange("make")).decision != "deny"

        (rule,) = user.call(AddConstraint("Never run `make`.")).constraints
        for days in (400, -400, 0):
            lift_for_an_hour()
            codex.call(RecordFact(f"Parcel {days} arrived"))
            set_clock(days)
            assert agent.bash("make").decision == "deny" or days == 0  # The first override's hour is not yet over.
            user.call(GetEvents())
        assert len(user.call(GetEvents()).events) == 3
        assert len(user.call(ListFacts(Selection())).facts) == 3
