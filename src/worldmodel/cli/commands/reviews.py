"""Propose the rules that a repository's review comments state. Needs GitHub's `gh`."""

from argparse import ArgumentParser, Namespace

from worldmodel.cli.output import add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.codebase import IngestPrReviews, Reviews
from worldmodel.text import counted, one_line

GROUP = "Learning"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("repository", nargs="?", default="", help="[HOST/]OWNER/NAME (default: this project's origin)")
    parser.add_argument("-n", "--count", type=int, default=300, help="how many of the latest comments (default 300)")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        show(args, client.call(IngestPrReviews(args.repository, args.count)), _render)


def _render(found: Reviews) -> None:
    say(
        f"{counted(found.comments, 'review comment')} in {found.repository}",
        f"gave {counted(len(found.proposals), 'rule')}.",
    )
    if found.untrusted:
        say(("dim", f"{found.untrusted} from bots and strangers were left out."))
    for proposal in found.proposals:
        say(f"  {proposal.id}  {proposal.status:<8}", one_line(proposal.text, 160), ("dim", proposal.reason))
    if found.proposals:
        say("`worldmodel proposals` reviews them.")
    if found.note:
        say(("yellow", found.note))
