"""Show what was stopped, learned and changed in this project, in order."""

from argparse import ArgumentParser, Namespace
from itertools import groupby

from worldmodel.cli.output import add_json, moment, say, show
from worldmodel.cli.overview import happening_line
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.overview import GetTimeline, Timeline

GROUP = "Seeing"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-n", "--limit", type=int, default=40, help="how many (default 40)")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        show(args, client.call(GetTimeline(args.limit)), _render)


def _render(timeline: Timeline) -> None:
    if not timeline.happenings:
        say("Nothing has happened here yet. Work with an agent, or try `worldmodel demo`.")
    for day, happenings in groupby(timeline.happenings, lambda each: moment(each.at)[:10]):
        say(("bold", day))
        for happening in happenings:
            say(" ", *happening_line(happening))
