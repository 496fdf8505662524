"""Remember something. What you add is settled: it never expires."""

import os
from argparse import ArgumentParser, Namespace

from worldmodel.cli.facts import KINDS, LAYERS
from worldmodel.cli.output import add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import NewLink, Recorded, RecordFact
from worldmodel.memory.facts import Evidence

GROUP = "Memory"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", help="one statement, such as: Staging is reset on Sundays")
    parser.add_argument("--kind", choices=KINDS, default="fact")
    parser.add_argument("--layer", choices=LAYERS, default="project", help="`user` holds in all your projects")
    parser.add_argument("--key", default="", help="what it gives the value of, such as api.port")
    parser.add_argument("--tag", action="append", default=[], help="a word to find it by; the first is its topic")
    parser.add_argument("--file", action="append", default=[], help="a file that it is about")
    parser.add_argument("--symbol", action="append", default=[], help="a function or class that it is about")
    parser.add_argument("--commit", action="append", default=[], help="a commit that shows it")
    parser.add_argument("--supersedes", action="append", default=[], metavar="ID", help="a fact that it replaces")
    parser.add_argument("--observed-at", default="", metavar="DATE", help="when it was seen to hold (default: now)")
    parser.add_argument("--valid-from", default="", metavar="DATE", help="it is not recalled before this")
    parser.add_argument("--valid-until", default="", metavar="DATE", help="it is not recalled after this")
    add_json(parser)


def run(args: Namespace) -> None:
    request = RecordFact(
        " ".join(args.text),
        kind=args.kind,
        layer=args.layer,
        key=args.key,
        tags=tuple(args.tag),
        files=tuple(map(os.path.abspath, args.file)),
        symbols=tuple(args.symbol),
        evidence=tuple(Evidence("commit", commit) for commit in args.commit),
        links=tuple(NewLink("supersedes", id_) for id_ in args.supersedes),
        observed_at=args.observed_at,
        valid_from=args.valid_from,
        valid_until=args.valid_until,
    )
    with Client() as client:
        show(args, client.call(request), _render)


def _render(recorded: Recorded) -> None:
    say("Added" if recorded.status == "added" else "Known already:", recorded.id, *recorded.labels)
    if recorded.redacted:
        say(("yellow", "Something that looks like a secret was left out."))
    for rival in recorded.contradicts:
        say(("red", f"It contradicts {rival.id}:"), rival.text)
        say(("dim", f"To replace that: worldmodel resolve {recorded.id} {rival.id}"))
