"""The finished tasks of a Heli workspace."""

from argparse import Namespace

from worldmodel.cli.moving_in import move_in
from worldmodel.integrations.importers.heli import read


def run(args: Namespace) -> None:
    move_in(args, read)
