"""Show what is enforced and remembered here, what was stopped, and what waits for you."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, say, show
from worldmodel.cli.overview import status_lines
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.overview import GetOverview, Overview

GROUP = "Start here"


def arguments(parser: ArgumentParser) -> None:
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        show(args, client.call(GetOverview()), _render)


def _render(overview: Overview) -> None:
    for line in status_lines(overview):
        say(*line)
