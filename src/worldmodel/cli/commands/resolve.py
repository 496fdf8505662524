"""Settle a contradiction: keep the first fact and supersede the second."""

from argparse import ArgumentParser, Namespace
from typing import get_args

from worldmodel.cli.output import add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import ResolveContradiction, Resolved, StrategyName

GROUP = "Memory"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="KEEP")
    parser.add_argument("b", metavar="DROP")
    parser.add_argument("--strategy", choices=get_args(StrategyName), default="supersede_b", help="decide otherwise")
    parser.add_argument("--reason", default="")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        show(args, client.call(ResolveContradiction(args.a, args.b, args.strategy, args.reason)), _render)


def _render(resolved: Resolved) -> None:
    say(
        f"{resolved.winner_id} supersedes {resolved.loser_id}."
        if resolved.winner_id
        else f"Kept both: {resolved.reason}."
    )
