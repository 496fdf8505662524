"""Serve MCP on stdio."""

from argparse import ArgumentParser, Namespace

from worldmodel.hooks_cli import relay, wire

GROUP = "Upkeep"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--tools", default="", metavar="SET,...", help="the tool sets to offer, or all")
    parser.add_argument("--runtime", default="", help="the agent that starts it")


def run(args: Namespace) -> None:
    relay.serve(wire.state_folder(), args.runtime, args.tools)
