"""Start the daemon at login through systemd or launchd, or stop doing so."""

from argparse import ArgumentParser, Namespace

from worldmodel import service
from worldmodel.cli.output import say
from worldmodel.cli.wiring import current_setup

GROUP = "Upkeep"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("install", "uninstall"))


def run(args: Namespace) -> None:
    setup = current_setup()
    if args.action == "install":
        service.install(setup.home, setup.state_folder)
        say("The daemon starts at login.")
    else:
        say("Removed the login service." if service.uninstall(setup.home, setup.state_folder) else "There was none.")
