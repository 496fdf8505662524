"""Share this project's facts and constraints with a team, through PostgreSQL.

Facts that a person added or confirmed are shared as they come. Constraints, and facts that an agent wrote, wait for
`share`. Your user layer, sessions, turns, events, candidates and overrides never leave this machine.
"""

import os
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from worldmodel.cli.output import add_json, moment, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.team import (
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
from worldmodel.text import counted

GROUP = "Sharing"


def arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(action="status")
    add_json(parser)
    actions = parser.add_subparsers(metavar="ACTION", dest="action")
    join = actions.add_parser("join", help="start sharing this project")
    join.add_argument("url", help="postgresql://ROLE:PASSWORD@HOST/DATABASE, or - to read it from stdin")
    join.add_argument("--name", default="", help="what teammates see as the author; by default git's user.name")
    actions.add_parser("status", help="the connection, and what is or would be shared (the default)")
    share = actions.add_parser("share", help="share constraints, and facts that an agent wrote")
    share.add_argument("ids", nargs="*", metavar="ID")
    share.add_argument("--all", action="store_true", help="all that this project holds now")
    actions.add_parser("sync", help="push and pull now, and return when done")
    grant = actions.add_parser("grant", help="let a PostgreSQL role join this project")
    grant.add_argument("role")
    grant.add_argument("--read-only", action="store_true", help="it may only pull, as suits CI")
    actions.add_parser("leave", help="stop sharing, and drop teammates' constraints")
    for action in actions.choices.values():
        add_json(action)


def run(args: Namespace) -> None:
    with Client() as client:
        match args.action:
            case "join":
                url = sys.stdin.readline() if args.url == "-" else args.url
                variables = {name: value for name, value in os.environ.items() if name.startswith("PG")}
                request = JoinTeam(url, args.name or _git_name(), variables)
                show(args, client.call(request), _render_joined)
            case "share":
                show(args, client.call(ShareWithTeam(tuple(args.ids), args.all)), _render_done)
            case "sync":
                show(args, client.call(SyncTeam()), _render_synced)
            case "grant":
                show(args, client.call(GrantTeamAccess(args.role, args.read_only)), _render_done)
            case "leave":
                show(args, client.call(LeaveTeam()), _render_done)
            case _:
                show(args, client.call(GetTeam()), _render_status)


def _git_name() -> str:
    with suppress(OSError):
        return subprocess.run(["git", "config", "user.name"], capture_output=True, text=True).stdout.strip()
    return ""


def _render_done(done: Done) -> None:
    say(done.message)


def _render_synced(synced: Synced) -> None:
    moved = f" Sent {counted(synced.pushed, 'change')} and received {synced.pulled:,}."
    say("In step with the team." + (moved if synced.pushed or synced.pulled else ""))


def _render_joined(team: Team) -> None:
    say(f"Joined {team.remote} at {team.server} as {team.name}.")
    _render_sharing(team)
    say("Never shared: your user layer, sessions, turns, events, candidates and overrides.")


def _render_status(team: Team) -> None:
    if team.state == "not joined":
        say("This project has not joined a team. After `worldmodel team join URL`:")
    else:
        last = f", last in step at {moment(team.synced_at)}" if team.synced_at else ""
        say(("yellow" if team.problem else "green", team.state), f"{team.server} as {team.name}{last}")
    if team.problem:
        say(team.problem)
    _render_sharing(team)
    if team.teammates_constraints:
        say(f"From teammates: {counted(team.teammates_constraints, 'constraint')}.")


def _render_sharing(team: Team) -> None:
    if team.read_only:
        say("This role may only read, so nothing leaves this machine.")
        return
    shared = f"{counted(team.shared_facts, 'fact')} and {counted(team.shared_constraints, 'constraint')}"
    private = f"{counted(team.private_facts, 'fact')} and {counted(team.private_constraints, 'constraint')}"
    say(f"Shared: {shared}, and from now on each project fact that you add or confirm.")
    say(f"Private until `worldmodel team share`: {private}.")
