"""Make, list and revoke the tokens that HTTP callers need.

A token has an agent's rights in this project, unless you give it more. It is shown once: only its digest is kept.
"""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, say, show
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.http import CreateToken, ListTokens, RevokeToken, Tokens

GROUP = "Sharing"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("list", "create", "revoke"), default="list")
    parser.add_argument("name", nargs="?", default="", help="who will use it; what they record is credited to this")
    parser.add_argument("--project", action="append", default=[], metavar="FOLDER", help="a project that it reaches")
    parser.add_argument("--all-projects", action="store_true", help="let it reach every project")
    parser.add_argument("--user", action="store_true", help="give it your own rights on the JSON routes")
    add_json(parser)


def run(args: Namespace) -> None:
    if args.action != "list" and not args.name:
        raise UserError(f"Name the token: `worldmodel token {args.action} NAME`.")
    with Client() as client:
        if args.action == "create":
            request = CreateToken(args.name, tuple(args.project), args.all_projects, args.user)
            show(args, client.call(request), lambda made: say(made.token))
        elif args.action == "revoke":
            show(args, client.call(RevokeToken(args.name)), lambda done: say(done.message))
        else:
            show(args, client.call(ListTokens()), _render)


def _render(found: Tokens) -> None:
    for grant in found.tokens:
        reach = "all projects" if grant.all_projects else ", ".join(grant.folders)
        say(f"{grant.name:<20}", "user " if grant.user else "agent", reach)
    if not found.tokens:
        say("There are no tokens. `worldmodel token create NAME` makes one.")
