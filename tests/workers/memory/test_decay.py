import anyio
import trio.testing

from worldmodel.memory.dates import DAY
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
