"""Say whether this project defines a name, and where. Exits with 1 unless it does."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, say, show
from worldmodel.codebase.reports import SymbolReport
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.codebase import FindSymbol

GROUP = "Code and plans"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", help="such as parse, Parser.parse or 'GET /users'")
    add_json(parser)


def run(args: Namespace) -> int:
    with Client() as client:
        report = client.call(FindSymbol(args.name))
    show(args, report, _render)
    return report.answer != "yes"


def _render(report: SymbolReport) -> None:
    say(("bold", report.answer), *filter(None, [report.reason]))
    for found in report.definitions:
        say(f"  {found.file}:{found.line}", ("dim", f"{found.kind} {found.name}"))
        if found.signature not in ("", found.name):
            say(f"    {found.signature}")
    if report.more:
        say(("dim", "  There are more. A dotted name narrows them."))
    if report.near_names:
        say("  Other names that are near:", ", ".join(report.near_names))
