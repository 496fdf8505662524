"""Learn from what has happened in this project now, and commit the proposals that have passed."""

from argparse import ArgumentParser, Namespace

import msgspec

from worldmodel.cli.output import add_json, moment, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.daemon import Events, GetEvents
from worldmodel.ipc.messages.learning import Reflect, Reflection

GROUP = "Learning"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--on-commit", action="store_true", help="act as that trigger, for a git post-commit hook")
    parser.add_argument("--log", action="store_true", help="only list earlier runs and their triggers")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        if args.log:
            show(args, client.call(GetEvents("consolidation")), _render_log)
        else:
            show(args, client.call(Reflect("on_commit" if args.on_commit else "reflect")), _render)


def _described(counts: Reflection) -> str:
    found = msgspec.structs.asdict(counts)
    return ", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in found.items() if count) or "nothing new"


def _render(counts: Reflection) -> None:
    say(f"{_described(counts).capitalize()}.")
    if counts.lessons or counts.candidates or counts.summaries:
        say("Review them with `worldmodel candidates`.")
    if counts.constraints:
        say("The constraints only warn until you accept them with `worldmodel proposals`.")


def _render_log(found: Events) -> None:
    if not found.events:
        say("Nothing has been consolidated in this project yet.")
    for event in found.events:
        counts = msgspec.json.decode(event.body, type=Reflection)
        say(("dim", moment(event.at)), f"{event.summary:<14}", _described(counts))
