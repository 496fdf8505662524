from types import SimpleNamespace

import anyio
import pytest

from worldmodel.ipc.messages.daemon import Event
from worldmodel.store import events
from worldmodel.store.actor import Store, StoreError
from worldmodel.workers.events import BATCH_SIZE, EventLog

pytestmark = pytest.mark.anyio


@pytest.fixture
async def running(tmp_path):
    log = EventLog(SimpleNamespace(store=(store := Store(tmp_path / "db"))))
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(store.run)
        tasks.start_soon(log.run)
        yield log, store
        tasks.cancel_scope.cancel()


def add(log, summaries):
    for summary in summaries:
        log.add(Event("p", 1.0, "verdict", "", "", summary, "pass"))


async def stored(store):
    return [event.summary for event in await store.read(lambda db: events.latest(db, "p", "verdict", limit=10_000))]


async def test_a_job_or_an_event_that_crashes_is_dropped_alone(running):
    log, store = running
    summaries = [str(number) for number in range(BATCH_SIZE + 50)]
    add(log, summaries[:7])
    log.along(lambda db: db.run("nonsense"))
    add(log, ["half an emoji \ud83d", *summaries[7:]])
    await log.flush()
    assert await stored(store) == summaries


async def test_what_the_store_refused_is_stored_later_in_order_even_if_no_one_waited(running):
    log, store = running
    await store.write(lambda db: db.run("PRAGMA max_page_count = 1"))
    add(log, summaries := [f"{number} {'x' * 400}" for number in range(300)])
    with anyio.move_on_after(0):
        await log.flush()
    with pytest.raises(StoreError, match="disk"):
        await log.flush()
    assert "disk" in store.problem
    await store.write(lambda db: db.run("PRAGMA max_page_count = 100000"))
    await log.flush()
    assert (await stored(store), store.problem) == (summaries, "")


async def test_the_oldest_go_in_steps_when_there_are_too_many(running):
    log, store = running
    add(log, map(str, range(10)))
    await log.flush()
    steps = [await store.write(lambda db: events.prune(db, 2e9, keep_days=1, keep=3, at_most=5)) for _ in range(2)]
    assert (steps, await stored(store)) == ([True, False], ["7", "8", "9"])
