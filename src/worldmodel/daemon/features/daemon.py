"""The daemon's own state, its mode and its events, and telling the user when something is wrong."""

import os
from contextlib import suppress
from inspect import cleandoc
from pathlib import Path

import anyio

from worldmodel import __version__
from worldmodel.daemon import control
from worldmodel.daemon.context import Context
from worldmodel.daemon.fronts.hook_front import Route
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.table import WORDS, operation, reaction, word
from worldmodel.ipc.messages.daemon import DaemonState, DaemonStatus, Events, GetEvents
from worldmodel.runtimes.hooks import Reply, SessionStarted, TurnEnded
from worldmodel.runtimes.registry import runtime_named
from worldmodel.store import events
from worldmodel.text import counted, one_line
from worldmodel.workers.events import EventLog
from worldmodel.workers.telemetry import Telemetry
from worldmodel.workers.upkeep import Upkeep

UNGUARDED = (
    "worldmodel is not checking this session's tool calls: the agent runs without the worldmodel MCP server. "
    "Enable it, or run `worldmodel install --hooks command`."
)


@operation(read_only=True)
async def daemon_status(context: Context, request: DaemonStatus) -> DaemonState:
    daemon, telemetry = context.daemon, context.daemon.service(Telemetry)
    return DaemonState(
        pid=os.getpid(),
        version=__version__,
        mode=daemon.mode,
        started_at=daemon.started_at,
        state_folder=str(daemon.store.path.parent),
        counts=dict(telemetry.counts),
        latency=telemetry.latency(),
        loaded=daemon.service(Upkeep).sweep(),
        problems=daemon.problems,
        ignored=context.project.ignored,
    )


@operation(read_only=True)
async def get_events(context: Context, request: GetEvents) -> Events:
    await context.daemon.service(EventLog).catch_up()
    project = None if request.all_projects else context.project.id
    return Events(
        await context.daemon.store.read(
            lambda db: events.latest(
                db, project, request.kind, limit=request.limit, after=request.after, outcomes=request.outcomes
            )
        )
    )


@word("help")
async def list_words(context: Context, rest: str) -> str:
    """help: list these commands"""
    return "\n".join(f"world-model {cleandoc(run.__doc__ or name)}" for name, run in sorted(WORDS.items()))


@reaction()
async def report_problems(context: Context, hook: SessionStarted) -> Reply | None:
    daemon = context.daemon
    books = await daemon.service(Guard).books(context.checkout)
    if hook.source == "compact":
        return None
    notices = [f"worldmodel: {problem}" for problem in daemon.problems]
    broken = [
        (p.name, line) for b in books for p in b.pages for line in p.source.reading.lines if line.status == "broken"
    ]
    if broken:
        name, line = broken[0]
        first = one_line(f"{name}:{line.number}: {line.why}", 200)
        notices.append(
            f"worldmodel cannot enforce {counted(len(broken), 'rule')} ({first}). See `worldmodel constraints list`."
        )
    if daemon.mode == "observing":
        notices.append(control.MODE_NOTICES["observing"])
    if relayed := context.peer.about.get("relayed"):
        lacks_relay = runtime_named(context.peer.runtime).lacks_relay
        where = Path(daemon.home), Path(hook.cwd), _ancestry(context.peer.pid)
        if relayed != "plugin" and await anyio.to_thread.run_sync(lacks_relay, *where):  # A plugin brings its server.
            notices.append(UNGUARDED)
        else:
            context.session.state(Route).awaits_relay = True
    return Reply(notice="\n".join(notices))


@reaction()
async def report_missing_relay(context: Context, hook: TurnEnded) -> Reply | None:
    """Every turn begins with a prompt, and the prompt would have come through the relay."""
    route = context.session.state(Route)
    missing, route.awaits_relay = route.awaits_relay, False
    return Reply(notice=UNGUARDED) if missing else None


def _ancestry(pid: int) -> list[list[str]]:
    """The command lines of the hook's parent and, if that is a shell, the shell's. Empty where there is no /proc."""
    lines = []
    with suppress(OSError):
        for _ in range(2):
            pid = int(Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()[1])
            lines.append(Path(f"/proc/{pid}/cmdline").read_text(errors="replace").split("\0"))
            if lines[-1][1:2] != ["-c"]:
                break
    return lines
