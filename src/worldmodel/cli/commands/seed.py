"""Index this project's code and history, and report what was skipped."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli import progress
from worldmodel.cli.output import add_json, say, show
from worldmodel.codebase.reports import IndexReport
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.codebase import GetIndexProgress, SeedProject
from worldmodel.text import counted, one_line

GROUP = "Code and plans"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="throw the index away first")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        reached = client.call(GetIndexProgress(args.force))
        while not reached.finished:
            progress.draw("Indexing", reached.done / max(1, reached.total))
            reached = client.call(GetIndexProgress())
        progress.clear()
        show(args, client.call(SeedProject()), _render)


def _render(report: IndexReport) -> None:
    say(
        ("green", "Indexed"), f"{counted(report.files, 'file')} and {counted(report.commits, 'commit')} in", report.root
    )
    counts = {"symbol": report.symbols, "route": report.routes, "import": report.imports}
    say(" ", *(f"{counted(count, noun)}," for noun, count in counts.items()), counted(report.dependencies, "package"))
    if report.skipped:
        say("Skipped, wholly or in part:")
    for group in report.skipped:
        more = f" and {group.count - 5:,} more" if group.count > 5 else ""
        say(" ", ("yellow", f"{group.reason}:"), ", ".join(one_line(path, 120) for path in group.paths[:5]) + more)
    if report.note:
        say(("dim", report.note))
