"""The store of core-memory."""

from argparse import Namespace

from worldmodel.cli.moving_in import move_in
from worldmodel.integrations.importers.core_memory import read


def run(args: Namespace) -> None:
    move_in(args, read)
