"""List facts, newest first."""

import os
from argparse import ArgumentParser, Namespace

from worldmodel.cli.facts import KINDS, LAYERS, show_facts
from worldmodel.cli.output import add_json
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import MAX_LIMIT, ListFacts, Selection
from worldmodel.memory.facts import EPISODES

GROUP = "Memory"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-n", "--limit", type=int, default=50, help=f"how many (default 50, at most {MAX_LIMIT})")
    parser.add_argument("--offset", type=int, default=0, help="skip this many")
    parser.add_argument("--kind", choices=KINDS, action="append", default=[], help="default: all but turn and outcome")
    parser.add_argument("--layer", choices=LAYERS, action="append", default=[])
    parser.add_argument("--tag", default="", help="only those with this tag")
    parser.add_argument("--topic", default="", help="only those under this topic of `worldmodel tree`")
    parser.add_argument("--file", action="append", default=[], help="only those about this file")
    parser.add_argument("--history", action="store_true", help="include those that no longer hold")
    add_json(parser)


def run(args: Namespace) -> None:
    selection = Selection(
        lifecycles=() if args.history else ("accepted",),
        kinds=tuple(args.kind or (kind for kind in KINDS if kind not in EPISODES)),
        layers=tuple(args.layer),
        tag=args.tag,
        topic=args.topic,
        files=tuple(map(os.path.abspath, args.file)),
        limit=args.limit,
        offset=args.offset,
    )
    with Client() as client:
        found = client.call(ListFacts(selection, args.history))
    show_facts(args, found, 'No facts. Add one with: worldmodel add "Staging is deployed on Fridays"')
