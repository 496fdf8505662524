"""Let this checkout's ruff, Pylint and ESLint run when an agent validates a change.

Their configuration, their plugins and the copies in .venv and node_modules are code that the repository supplies.
Trust is for this path alone, and ends when the configuration changes.
"""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import say
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.review import TrustCheckout

GROUP = "Rules"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--revoke", action="store_true", help="stop trusting this checkout")


def run(args: Namespace) -> None:
    with Client() as client:
        say(client.call(TrustCheckout(args.revoke)).message)
