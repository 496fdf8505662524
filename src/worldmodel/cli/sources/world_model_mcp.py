"""The store of world-model-mcp."""

from argparse import Namespace

from worldmodel.cli.moving_in import move_in
from worldmodel.integrations.importers.world_model_mcp import read


def run(args: Namespace) -> None:
    move_in(args, read)
