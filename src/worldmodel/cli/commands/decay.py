"""Archive the unsettled facts that have faded. The daemon does this daily by itself."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.facts import say_fact
from worldmodel.cli.output import add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import Retired, RunDecay
from worldmodel.text import counted

GROUP = "Upkeep"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="only say which")
    add_json(parser)


def run(args: Namespace) -> None:
    def render(retired: Retired) -> None:
        for fact in retired.facts:
            say_fact(fact)
        say("Would archive" if args.dry_run else "Archived", f"{counted(retired.count, 'fact')}.")

    with Client() as client:
        show(args, client.call(RunDecay(args.dry_run)), render)
