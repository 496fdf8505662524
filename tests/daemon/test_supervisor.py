import anyio
from trio.testing import MockClock

from worldmodel.daemon.supervisor import Supervisor


def starts_of(lifetimes):
    """When an actor is started, in virtual time, if it fails after each of these lifetimes and then returns."""
    starts, remaining = [], iter(lifetimes)

    async def actor():
        starts.append(anyio.current_time())
        if (lifetime := next(remaining, None)) is not None:
            await anyio.sleep(lifetime)
            raise RuntimeError

    async def main():
        async with anyio.create_task_group() as tasks:
            Supervisor(tasks).supervise("actor", actor)

    anyio.run(main, backend="trio", backend_options={"clock": MockClock(autojump_threshold=0)})
    return starts


def test_the_pause_doubles_up_to_a_minute():
    assert starts_of([0] * 8) == [0, 1, 3, 7, 15, 31, 63, 123, 183]


def test_a_long_healthy_run_resets_the_pause():
    assert starts_of([0, 0, 100]) == [0, 1, 3, 104]
