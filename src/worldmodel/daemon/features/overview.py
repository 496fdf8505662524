"""Seeing a project at a glance, over time, and in the dashboard."""

from functools import partial

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import load
from worldmodel.daemon.features.questions import open_proposals
from worldmodel.daemon.features.review import get_health_report
from worldmodel.daemon.services.guard import Guard
from worldmodel.daemon.table import operation
from worldmodel.ipc.messages.memory import GetHealthReport
from worldmodel.ipc.messages.overview import (
    Dashboard,
    GetOverview,
    GetTimeline,
    GetTrends,
    OpenDashboard,
    Overview,
    Period,
    Timeline,
    Trends,
)
from worldmodel.store import activity, events
from worldmodel.workers.events import EventLog


async def _periods(context: Context, since: float, hours: int, count: int = 1) -> list[Period]:
    await context.daemon.service(EventLog).catch_up()
    query = partial(activity.periods, project=context.project.id, since=since, hours=hours, count=count)
    return await context.daemon.store.read(query)


@operation(read_only=True)
async def get_overview(context: Context, request: GetOverview) -> Overview:
    daemon, project = context.daemon, context.project
    (last_day,) = await _periods(context, context.now - 23 * 3600, 24)
    health = await get_health_report(context, GetHealthReport())
    compactions = await daemon.store.read(lambda db: events.latest(db, project.id, "compaction", limit=1))
    return Overview(
        project=project,
        mode=daemon.mode,
        rules=len(await daemon.service(Guard).in_force(context, [context.cwd])),
        facts=health.facts,
        candidates=health.candidates,
        contradictions=health.contradictions,
        proposals=len(await open_proposals(context)),
        last_day=last_day,
        compacted_at=compactions[0].at if compactions else None,
        problems=daemon.problems,
    )


@operation(read_only=True)
async def get_trends(context: Context, request: GetTrends) -> Trends:
    (total,) = await _periods(context, request.since, request.hours * request.count)
    return Trends(await _periods(context, request.since, request.hours, request.count), total)


@operation(read_only=True)
async def get_timeline(context: Context, request: GetTimeline) -> Timeline:
    await context.daemon.service(EventLog).catch_up()
    project = context.project.id
    return Timeline(await context.daemon.store.read(lambda db: activity.happenings(db, project, request.limit)))


@operation()
async def open_dashboard(context: Context, request: OpenDashboard) -> Dashboard:
    site = context.daemon.service((await load("worldmodel.web.dashboard")).Site)
    return Dashboard(site.invite(context.cwd), site.invite(context.cwd, single_use=True))
