"""Claude Code's auto memory."""

from argparse import Namespace

from worldmodel.cli.moving_in import move_in
from worldmodel.integrations.importers.claude_memory import read


def run(args: Namespace) -> None:
    move_in(args, read)
