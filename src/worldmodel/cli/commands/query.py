"""Search what is remembered, in any words."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.facts import KINDS, LAYERS, show_facts
from worldmodel.cli.output import add_json
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import QueryAllProjects, QueryFact

GROUP = "Memory"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="+")
    parser.add_argument("-n", "--limit", type=int, default=10, help="how many (default 10)")
    parser.add_argument("--kind", choices=KINDS, default=None)
    parser.add_argument("--layer", choices=LAYERS, default=None)
    parser.add_argument("--history", action="store_true", help="include superseded, refuted and expired facts")
    parser.add_argument("--as-of", default="", metavar="DATE", help="what held on that date")
    parser.add_argument("--explain", action="store_true", help="say why each matched")
    parser.add_argument("--all-projects", action="store_true")
    add_json(parser)


def run(args: Namespace) -> None:
    filters = args.kind or "", args.layer or ""
    search = QueryFact(" ".join(args.text), args.limit, *filters, args.history, args.as_of, args.explain)
    with Client() as client:
        found = client.call(QueryAllProjects(search) if args.all_projects else search)
    show_facts(args, found, "Nothing that is remembered bears on that.")
