"""Check changes against the rules, for pre-commit and CI. Exits 1 if one breaks a firm rule."""

import os
from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.review import CheckChanges, Review
from worldmodel.text import counted

GROUP = "Rules"


def arguments(parser: ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--staged", action="store_true", help="what `git commit` would record")
    which.add_argument(
        "--diff", metavar="REV", default="HEAD", help="all that the work tree has gained since REV (default: HEAD)"
    )
    add_json(parser)


def run(args: Namespace) -> int:
    index_file = os.environ.get("GIT_INDEX_FILE", "")
    request = CheckChanges("" if args.staged else args.diff or "HEAD", index_file and os.path.abspath(index_file))
    with Client() as client:
        review = client.call(request)
    show(args, review, _render)
    return 1 if review.violations else 0


def _render(review: Review) -> None:
    for reason in (*review.violations, *review.notes):
        say(("red", "error:") if reason.decision == "deny" else ("yellow", "note:"), f"this change {reason.detail}")
        say(f"  {reason.rule}", ("dim", f"({reason.origin}, code {reason.constraint})"))
    say(f"{counted(len(review.violations), 'violation')} in {counted(review.files, 'changed file')}.")
