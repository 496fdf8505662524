"""Every long-lived task's owner."""

from collections.abc import Awaitable, Callable

import anyio
import structlog
from anyio.abc import TaskGroup

from worldmodel.errors import UserError

FIRST_PAUSE_SECONDS = 1
LONGEST_PAUSE_SECONDS = 60

log = structlog.get_logger()


class Supervisor:
    """An actor that raises is restarted, after a pause that doubles while it keeps failing."""

    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks
        self.failing: dict[str, str] = {}
        """The actors that are waiting to be restarted, and why."""

    def supervise(self, name: str, actor: Callable[[], Awaitable[None]]) -> None:
        self._tasks.start_soon(self._keep_running, name, actor, name=name)

    def spawn(self, name: str, job: Callable[[], Awaitable[object]]) -> None:
        """Run something once in the background. Its failure is logged."""
        self._tasks.start_soon(_run, name, job, name=name)

    async def _keep_running(self, name: str, actor: Callable[[], Awaitable[None]]) -> None:
        pause = FIRST_PAUSE_SECONDS
        while True:
            started = anyio.current_time()
            if not (failure := await _run(name, actor)):
                return
            if anyio.current_time() - started > LONGEST_PAUSE_SECONDS:
                pause = FIRST_PAUSE_SECONDS
            self.failing[name] = failure
            await anyio.sleep(pause)
            self.failing.pop(name, None)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


async def _run(name: str, job: Callable[[], Awaitable[object]]) -> str:
    try:
        await job()
    except UserError as error:
        log.warning("task failed", task=name, error=str(error))
        return str(error)
    except Exception as error:
        log.exception("task crashed", task=name)
        return f"The {name} task crashed with {type(error).__name__}. See daemon.log."
    return ""
