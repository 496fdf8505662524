"""Joining a team, and choosing what it gets. Only the user can do any of this."""

from typing import TYPE_CHECKING

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import load
from worldmodel.daemon.services.constraints import Constraints
from worldmodel.daemon.services.teams import Teams, require_extra
from worldmodel.daemon.table import at_start, operation
from worldmodel.errors import UserError
from worldmodel.ids import new_id
from worldmodel.ipc.messages.team import (
    ExportConstraints,
    GetTeam,
    GrantTeamAccess,
    JoinTeam,
    LeaveTeam,
    ShareWithTeam,
    Synced,
    SyncTeam,
    Team,
)
from worldmodel.ipc.request import Done
from worldmodel.memory.facts import USER
from worldmodel.store import teams
from worldmodel.text import one_line

if TYPE_CHECKING:
    from worldmodel.workers.team.replica import Replica

_SERVER = "worldmodel.store.team_server"
_CHOICES = "worldmodel.workers.team.choices"

at_start(Teams)


async def _replica(context: Context) -> "Replica":
    if replica := await context.daemon.service(Teams).of(context.project.id):
        return replica
    raise UserError("This project has not joined a team. Run `worldmodel team join URL`.")


async def _leave(context: Context) -> None:
    project, stored = context.project.id, context.daemon.service(Constraints)
    await context.daemon.service(Teams).leave(project)
    for constraint in stored.of(project).values():
        if constraint.origin.source == "team":
            await stored.remove(project, constraint.id, context.now, context.author)


@operation()
async def join_team(context: Context, request: JoinTeam) -> Team:
    require_extra()
    if not (remote := context.checkout.remote):
        raise UserError("Teammates find a project by its git remote, and this one has none. Run `git remote add`.")
    servers = await load(_SERVER)
    conninfo = servers.connection_string(request.url, request.variables, context.cwd)
    async with servers.connect(conninfo, remote) as server:
        await server.migrate()
        name, read_only = one_line(request.name, 100).strip() or server.role, not await server.may_write()
    if name == str(USER):
        raise UserError(f"Teammates would take {name!r} for themselves. Choose another name with --name.")
    member = teams.Membership(context.project.id, new_id(), remote, servers.address(conninfo), name)
    if (old := await context.daemon.service(Teams).of(member.project)) and old.member.address != member.address:
        await _leave(context)  # Nobody could withdraw the constraints of a server that we no longer hear.
    await context.daemon.service(Teams).join(member, conninfo)
    (await _replica(context)).read_only = read_only
    return await get_team(context, GetTeam())


@operation(read_only=True)
async def get_team(context: Context, request: GetTeam) -> Team:
    replica = await context.daemon.service(Teams).of(context.project.id)
    team: Team = await (await load(_CHOICES)).describe(context, replica)
    return team


@operation()
async def share_with_team(context: Context, request: ShareWithTeam) -> Done:
    replica = await _replica(context)
    if replica.read_only:
        raise UserError(f"{replica.member.address} may only read this project, so it cannot share.")
    lines = await (await load(_CHOICES)).share(context, request)
    replica.wake()
    return Done("\n".join([*lines, *["It will be sent when the server is back."] * bool(replica.problem)]))


@operation()
async def sync_team(context: Context, request: SyncTeam) -> Synced:
    return await (await _replica(context)).sync()


@operation()
async def grant_team_access(context: Context, request: GrantTeamAccess) -> Done:
    replica = await _replica(context)
    async with (await load(_SERVER)).connect(replica.conninfo, replica.member.remote) as server:
        await server.grant(request.role, read_only=request.read_only)
    return Done(f"{request.role} may now {'only read' if request.read_only else 'read and write'} this project.")


@operation()
async def leave_team(context: Context, request: LeaveTeam) -> Done:
    address = (await _replica(context)).member.address
    await _leave(context)
    return Done(f"Left {address}. Teammates' constraints no longer hold here. Facts stay, here and there.")


@operation()
async def export_constraints(context: Context, request: ExportConstraints) -> Done:
    return Done("\n".join(await (await load(_CHOICES)).export(context, request.ids)))
