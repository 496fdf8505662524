import pytest

from worldmodel.ipc.messages.daemon import Event
from worldmodel.store import days, events, journal, schema
from worldmodel.store.days import DAY
from worldmodel.store.journal import Change
from worldmodel.store.sql import Sql

pytestmark = pytest.mark.anyio

TODAY = 20_000


@pytest.fixture
async def db(tmp_path):
    async with await Sql.open(tmp_path / "db", busy_seconds=1) as opened:
        await schema.migrate(opened, tmp_path / "db")
        await opened.run("PRAGMA synchronous = OFF")
        yield opened


async def live(db, *dates):
    """On each of these dates something happens, and events are kept for three days. Returns those that are left."""
    for date in dates:
        await days.note(db, now := (TODAY + date) * DAY + 60)
        await events.prune(db, now, keep_days=3, keep=100, at_most=100)
        await events.append(db, [Event("p", now + 60, "verdict", "", "", str(date), "pass")])
    return [int(event.summary) for event in await events.latest(db, "p", "verdict", limit=100)]


@pytest.mark.parametrize(
    ("dates", "left"),
    [
        ((0, 1, 2, 3, 4, 5), [2, 3, 4, 5]),
        ((0, 1, 900, 900, 900, 2), [0, 1, 900, 900, 900, 2]),
        ((0, -900, 1), [0, -900, 1]),
        ((0, 900, -900, 1, 2, 3, 4), [1, 2, 3, 4]),
    ],
)
async def test_an_event_goes_after_its_days_whatever_the_clock_did(db, dates, left):
    assert await live(db, *dates) == left


async def test_a_jump_ahead_does_not_move_a_cutoff_ahead(db):
    await live(db, 0, 1, 2, 3, 4, 900)
    assert await days.ago(db, 3, (TODAY + 900) * DAY) // DAY == TODAY + 2


async def test_of_a_rules_old_comings_and_goings_the_last_stay_and_so_does_all_else(db):
    story = ["appeared", "disappeared", "muted", "appeared", "disappeared", "appeared", "disappeared"]
    changes = [
        Change(project="p", entity="constraint", entity_id="r", change=change, at=at, author="")
        for at, change in enumerate(story)
    ]
    await journal.append(db, changes)
    await journal.prune(db, before=4)
    assert [change.at for change in await journal.history(db, "r")] == [2, 4, 5, 6]
