"""What `install`, `uninstall` and `doctor` share."""

from argparse import _ActionsContainer
from collections.abc import Iterable
from pathlib import Path

from worldmodel.checkout import find_checkout
from worldmodel.cli.output import Colour, say
from worldmodel.hooks_cli import wire
from worldmodel.runtimes.registry import full_name, runtime_names
from worldmodel.runtimes.wiring.setup import Finding, Setup

_COLOURS: dict[str, Colour] = {"ok": "green", "note": "yellow", "fault": "red"}


def add_runtime(parser: _ActionsContainer, otherwise: str) -> None:
    about = f"one of {', '.join(runtime_names())}; {otherwise}"
    parser.add_argument("runtime", nargs="?", type=full_name, choices=runtime_names(), metavar="RUNTIME", help=about)


def checkout_root() -> Path:
    return Path(find_checkout(".", str(Path.home())).root)


def current_setup(*, project: bool = False) -> Setup:
    folder = Path(wire.state_folder())
    return Setup(home=Path.home(), state_folder=folder, cwd=Path.cwd(), project=checkout_root() if project else None)


def report(findings: Iterable[Finding]) -> None:
    for finding in findings:
        say((_COLOURS[finding.level], f"  {finding.level:<5}"), finding.text)
