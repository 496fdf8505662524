"""What the commands about facts share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Literal, get_args

from worldmodel.cli.output import add_json, say, show
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import FactDetail, FactView, FactViews, ReviewFact, ShowFact
from worldmodel.memory.facts import Kind, Layer
from worldmodel.text import one_line

KINDS, LAYERS = get_args(Kind), get_args(Layer)
_INDENT = " " * 16


def say_fact(fact: FactView) -> None:
    say(("dim", fact.id), *(("yellow", f"[{label}]") for label in fact.labels), one_line(fact.text, 400))
    trust = "settled" if fact.settled else fact.verification
    about = [fact.project, fact.kind, f"from {fact.source}", fact.observed_at[:10], trust, f"{fact.confidence:.0%}"]
    say(_INDENT, ("dim", one_line(", ".join(filter(None, about)), 200)))
    if fact.why:
        say(_INDENT, ("dim", f"{fact.path}: {fact.why}"))
    for rival in fact.contradicted_by:
        say(_INDENT, ("red", f"contradicted by {rival.id}:"), rival.text)


def show_facts(args: Namespace, found: FactViews, if_none: str) -> None:
    def render(found: FactViews) -> None:
        for fact in found.facts:
            say_fact(fact)
        if not found.facts:
            say(if_none)

    show(args, found, render)


def id_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", help="a fact's id, or enough of its start")
    add_json(parser)


def review_arguments(parser: ArgumentParser) -> None:
    id_arguments(parser)
    parser.add_argument("--reason", default="", help="kept with the fact's evidence")


def show_detail(args: Namespace, render: Callable[[FactDetail], None]) -> None:
    with Client() as client:
        show(args, client.call(ShowFact(args.id)), render)


def review(args: Namespace, action: Literal["accept", "reject", "dispute", "refute"]) -> None:
    with Client() as client:
        show(args, client.call(ReviewFact(args.id, action, args.reason)), say_fact)
