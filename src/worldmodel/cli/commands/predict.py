"""Say which tests a change to some files may break. With no file, say how well such predictions have held."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.codebase import Calibrations, Failures, GetCalibration, PredictTestFailures
from worldmodel.text import counted

GROUP = "Code and plans"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*")
    parser.add_argument("-n", "--limit", type=int, default=10, help="how many tests (default 10)")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        if args.files:
            show(args, client.call(PredictTestFailures(args.files, args.limit)), _render_failures)
        else:
            show(args, client.call(GetCalibration()), _render_calibrations)


def _render_failures(found: Failures) -> None:
    if not found.tests:
        say("No test is known to be at risk.")
    for test in found.tests:
        say(f"{test.probability:4.0%}  {test.file}", ("dim", test.reason))


def _render_calibrations(found: Calibrations) -> None:
    for title, each in (("Whole runs", found.regressions), ("Test files", found.test_failures)):
        say(("bold", f"{title}:"), counted(each.settled, "prediction"), "settled")
        if each.settled:
            say(f"  Brier score {each.brier:.3f}, against {each.brier_of_base_rate:.3f} for the base rate")
        for band in each.bands:
            say(f"  predicted {band.predicted:4.0%}  failed {band.observed:4.0%}  of {band.count}")
