import json

import anyio
import trio.testing

from worldmodel.memory.dates import DAY
from worldmodel.store import facts
from worldmodel.store.direct import read_directly
from worldmodel.workers.memory.decay import LOOK_SECONDS, daily


def test_the_schedule_follows_the_wall_clock_across_restarts_and_sleep():
    runs, slept = [DAY * 99.5], [DAY * 100]

    def clock():
        return slept[0] + anyio.current_time()

    async def last_run():
        return runs[-1]

    async def job():
        runs.append(clock())

    async def awake_for(seconds):
        with anyio.move_on_after(seconds):
            await daily(last_run, job, clock)
        return len(runs) - 1

    async def story():
        slept[0] -= anyio.current_time()
        assert await awake_for(DAY / 4) == 0
        assert await awake_for(DAY / 2) == 1
        slept[0] += 30 * DAY
        assert await awake_for(LOOK_SECONDS) == 2

    anyio.run(story, backend="trio", backend_options={"clock": trio.testing.MockClock(autojump_threshold=0)})


def test_only_a_workers_old_and_archived_episodes_are_spent(box):
    def row(id_, role="worker", **more):
        said = {"assertions": [{"at": 9, "source": {"role": role}}], "created_at": 9, "observed_at": 9}
        return json.dumps({"id": id_, "text": id_, "kind": "turn", "lifecycle": "archived"} | said | more)

    kept = [row("said", "agent"), row("lesson", kind="lesson"), row("recent", created_at=11)]
    box.cli("import", "-", cwd=box.project(), input="\n".join([row("spent"), *kept, row("held", lifecycle="accepted")]))
    assert read_directly(box.state / "worldmodel.db", lambda db: facts.spent(db, 10, 100)) == ["spent"]
