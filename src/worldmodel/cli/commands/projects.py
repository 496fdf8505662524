"""List, merge, ignore and reset projects."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, say, show
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.projects import IgnoreProject, ListProjects, MergeProject, ProjectViews, ResetProject
from worldmodel.ipc.request import Done, Request
from worldmodel.text import counted

GROUP = "Upkeep"

_ACTIONS = {
    "list": "those that have been seen (the default)",
    "merge": "move all of PROJECT into this one, as after moving a folder",
    "ignore": "check and remember nothing there",
    "unignore": "undo that",
    "reset": "erase all that is stored about it, in backups too",
}


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = "actions:\n" + "\n".join(f"  {name:<10}{meaning}" for name, meaning in _ACTIONS.items())
    parser.add_argument("action", nargs="?", choices=_ACTIONS, default="list")
    parser.add_argument("project", nargs="?", default="", help="an id, a name or a folder; by default this project")
    parser.add_argument("--yes", action="store_true", help="confirm a reset")
    add_json(parser)


def _change(args: Namespace) -> Request[Done]:
    if args.action == "merge":
        return MergeProject(args.project)
    if args.action != "reset":
        return IgnoreProject(args.project, ignored=args.action == "ignore")
    if not args.yes:
        raise UserError("A reset erases the project's facts, learned rules and log for good. Add --yes to go on.")
    return ResetProject(args.project)


def run(args: Namespace) -> None:
    with Client() as client:
        if args.action == "list":
            show(args, client.call(ListProjects()), _render)
        else:
            show(args, client.call(_change(args)), lambda done: say(done.message))


def _render(found: ProjectViews) -> None:
    for each in found.projects:
        project = each.project
        place = (project.remote or project.root) + (" (ignored)" if project.ignored else "")
        say(
            "*" if each.current else " ",
            ("dim", project.id),
            f"{project.name:<20}",
            f"{counted(each.facts, 'fact'):>13}",
            place,
        )
