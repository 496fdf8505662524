"""Enforce rules again after `pause`."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import say
from worldmodel.daemon import control
from worldmodel.hooks_cli import wire

GROUP = "Rules"


def arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> None:
    say(control.set_mode(wire.state_folder(), "enforcing"))
