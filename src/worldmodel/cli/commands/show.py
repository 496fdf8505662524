"""Show one fact in full: who said it, its evidence and its links."""

from argparse import Namespace

from worldmodel.cli.facts import id_arguments, show_detail
from worldmodel.cli.output import moment, say
from worldmodel.ipc.messages.memory import FactDetail
from worldmodel.text import one_line

GROUP = "Memory"

arguments = id_arguments


def run(args: Namespace) -> None:
    show_detail(args, _render)


def _render(detail: FactDetail) -> None:
    fact, seen = detail.fact, detail.view
    times = {
        "created": fact.created_at,
        "observed": fact.observed_at,
        "valid from": fact.valid_from,
        "valid until": fact.valid_until,
    }
    fields = [
        ("id", fact.id),
        ("kind", f"{fact.kind} in {seen.path}"),
        ("state", ", ".join(dict.fromkeys((fact.lifecycle, fact.verification, *seen.labels)))),
        ("confidence", f"{seen.confidence:.0%}, decaying as {fact.evidence_type}"),
        ("confirmed by", fact.confirmed_by),
        *((name, moment(at)) for name, at in times.items() if at is not None),
        ("key", fact.key),
        ("tags", ", ".join(fact.tags)),
        ("about", ", ".join(fact.files + fact.symbols)),
        ("stale", fact.stale),
        *(
            ("said by" if each.affirms else "denied by", f"{each.source}, {moment(each.at)}")
            for each in fact.assertions
        ),
        *(("evidence", f"{each.kind}: {each.ref}") for each in fact.evidence),
        *(
            ("link", f"{link.source} {link.relation} {link.target}" + f": {link.reason}" * bool(link.reason))
            for link in detail.links
        ),
    ]
    say(("bold", fact.text))
    for name, value in fields:
        if value:
            say(("dim", f"  {name:<13}"), one_line(value.replace(fact.id, "this") if name == "link" else value, 600))
