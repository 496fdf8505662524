"""Open a local page with your rules, live verdicts, the review queue, memory and trends."""

import sys
from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.overview import OpenDashboard

GROUP = "Start here"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--no-open", action="store_true", help="only print the URL")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        dashboard = client.call(OpenDashboard())
    show(args, dashboard, lambda _: say(dashboard.url))
    if not args.no_open:
        import webbrowser

        sys.stdout.flush()  # Some browsers do not return until they are closed.
        webbrowser.open(dashboard.single_use_url)
