"""Show where memory is thick and thin, and in which hours of the last week calls were stopped."""

import time
from argparse import ArgumentParser, Namespace

from msgspec import Struct

from worldmodel.cli.distribution import NO_FACTS, Distribution, distribution
from worldmodel.cli.output import add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.overview import GetTrends, Period
from worldmodel.text import one_line

GROUP = "Seeing"

DAYS = 7
TOPICS = 20
BAR = 30
_SHADES = "░▒▓█"


class Heat(Struct):
    facts: Distribution
    hours: list[Period]


def arguments(parser: ArgumentParser) -> None:
    add_json(parser)


def run(args: Namespace) -> None:
    year, month, day = time.localtime()[:3]
    since = time.mktime((year, month, day - DAYS + 1, 0, 0, 0, 0, 0, -1))
    with Client() as client:
        show(args, Heat(distribution(client), client.call(GetTrends(since, 1, DAYS * 24)).periods), _render)


def _render(heat: Heat) -> None:
    sizes = {
        f"{layer}/{topic}": sum(kinds.values())
        for layer, topics in heat.facts.items()
        for topic, kinds in topics.items()
    }
    say(("bold", "Facts") if sizes else NO_FACTS)
    for name, size in sorted(sizes.items(), key=lambda item: -item[1])[:TOPICS]:
        say(f"{one_line(name, 26):<26}", ("green", "█" * -(-BAR * size // max(sizes.values()))), f"{size:,}")
    say(("bold", "\nCalls stopped"), ("dim", "(· marks an hour with checks and no stop)"))
    say(("dim", "    " + "".join(f"{hour:<6}" for hour in range(0, 24, 3)).rstrip()))
    most = max(hour.stopped for hour in heat.hours)
    for first in range(0, len(heat.hours), 24):
        hours = heat.hours[first : first + 24]
        cells = "".join(_cell(hour, most) for hour in hours)
        weekday = time.strftime("%a", time.localtime(hours[12].start))
        say(("dim", weekday), ("red", cells), f"{sum(hour.stopped for hour in hours):,}")


def _cell(hour: Period, most: int) -> str:
    if not hour.stopped:
        return "· " if hour.checks else "  "
    return _SHADES[(len(_SHADES) * hour.stopped - 1) // most] * 2
