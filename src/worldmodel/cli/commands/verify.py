"""Test a fact with a command, now and whenever the fact's files or symbols change.

  worldmodel verify add ID 'grep -q "^PORT = 8080" app/settings.py'

Exit code 0 supports the fact and 1 refutes it. Anything else, or a time-out, leaves it unknown. `add` and `run`
themselves exit 0 only if every fact was supported.
"""

import os
from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import Colour, add_json, say, show
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.verifiers import AddVerifier, ListVerifiers, RemoveVerifier, RunVerifiers, Verifiers

GROUP = "Memory"

_COLOURS: dict[str, Colour] = {"supported": "green", "refuted": "red", "unknown": "yellow"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", choices=("list", "add", "run", "remove"))
    parser.add_argument("fact", nargs="?", default="", metavar="ID")
    parser.add_argument("command", nargs="?", default="", help="for the shell, run at the checkout's root")
    parser.add_argument("--refuted-by", type=int, action="append", metavar="CODE", help="in place of 1; make's is 2")
    parser.add_argument("--seconds", type=float, default=120, help="its time limit")
    add_json(parser)


def run(args: Namespace) -> int:
    if args.action in ("add", "remove") and not (args.fact and (args.command.strip() or args.action == "remove")):
        raise UserError("Usage: worldmodel verify add ID COMMAND, or worldmodel verify remove ID")
    with Client() as client:
        if args.action == "remove":
            show(args, client.call(RemoveVerifier(args.fact)), lambda done: say(done.message))
            return 0
        if args.action == "add":
            codes, path = tuple(args.refuted_by or [1]), os.environ.get("PATH", "")
            found = client.call(AddVerifier(args.fact, args.command, path, codes, args.seconds))
        else:
            found = client.call(RunVerifiers(args.fact) if args.action == "run" else ListVerifiers())
    show(args, found, _render)
    return args.action != "list" and any(each.result != "supported" for each in found.verifiers)


def _render(found: Verifiers) -> None:
    if not found.verifiers:
        say("No fact here has a verifier. Declare one with `worldmodel verify add ID COMMAND`.")
    for each in found.verifiers:
        say(each.fact, (_COLOURS[each.result], f"{each.result:<9}"), each.command, ("dim", f"({each.detail})"))
