"""Show the latest verdicts in this project."""

from argparse import ArgumentParser, Namespace

import msgspec

from worldmodel.cli.output import DECISION_COLOURS, add_json, moment, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.daemon import Events, GetEvents, VerdictRecord
from worldmodel.text import one_line

GROUP = "Seeing"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-n", "--limit", type=int, default=50, help="how many (default 50)")
    parser.add_argument("--stopped", action="store_true", help="only calls that were denied or asked about")
    parser.add_argument("--all-projects", action="store_true")
    add_json(parser)


def run(args: Namespace) -> None:
    outcomes = ("deny", "ask") if args.stopped else ()
    with Client() as client:
        show(args, client.call(GetEvents(outcomes=outcomes, limit=args.limit, all_projects=args.all_projects)), _render)


def _render(found: Events) -> None:
    if not found.events:
        say("No verdicts yet. They appear here once an agent has used a tool in this project.")
    for event in found.events:
        record = msgspec.json.decode(event.body, type=VerdictRecord)
        decision = f"would {event.outcome}" if record.observed and event.outcome != "pass" else event.outcome
        colour = DECISION_COLOURS[event.outcome]
        say(("dim", moment(event.at)), (colour, f"{decision:<4}"), ("dim", event.runtime), one_line(event.summary, 160))
        for reason in record.reasons:
            say(("dim", f"{'':<24} {reason.constraint}  {one_line(reason.rule, 100)} ({reason.origin})"))
