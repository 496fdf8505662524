"""Show this project's memory as a tree of layers and topics."""

from argparse import ArgumentParser, Namespace
from typing import cast

from worldmodel.cli.distribution import NO_FACTS, Distribution, distribution
from worldmodel.cli.output import add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import ListFacts, Selection
from worldmodel.memory.facts import Layer
from worldmodel.text import one_line

GROUP = "Seeing"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-n", "--facts", type=int, default=0, help="show each topic's newest facts, up to this many")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client() as client:
        show(args, distribution(client), lambda layers: _render(client, layers, args.facts))


def _render(client: Client, layers: Distribution, limit: int) -> None:
    if not layers:
        say(NO_FACTS)
    for layer, topics in layers.items():
        say(("bold", layer), f"{sum(sum(kinds.values()) for kinds in topics.values()):,}")
        for number, (topic, kinds) in enumerate(topics.items(), 1):
            branch, trunk = ("└──", "   ") if number == len(topics) else ("├──", "│  ")
            sorts = ", ".join(f"{kind} {count:,}" for kind, count in kinds.items())
            say(("dim", branch), one_line(topic, 60), f"{sum(kinds.values()):,}", ("dim", f"({sorts})"))
            if limit > 0:
                selection = Selection(layers=(cast(Layer, layer),), topic=topic, limit=limit)
                for fact in client.call(ListFacts(selection)).facts:
                    say(("dim", f"{trunk}   {fact.id}"), one_line(fact.text, 100))
