"""Review the constraints that agents and workers have proposed.

`add` reads one proposal, or a list of them, as JSON on standard input. It is for agents, and has an agent's rights.
"""

import sys
from argparse import ArgumentParser, Namespace

import msgspec

from worldmodel.cli.output import Colour, add_json, say, show
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.learning import ListProposals, ProposalList, ProposeConstraint, ReviewProposal

GROUP = "Learning"

_COLOURS: dict[str, Colour] = {"waiting": "yellow", "advisory": "yellow", "accepted": "green", "rejected": "red"}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", default="list", choices=("list", "accept", "reject", "add"))
    parser.add_argument("codes", nargs="*", metavar="CODE")
    add_json(parser)


def run(args: Namespace) -> None:
    with Client(agent="agent" if args.action == "add" else "") as client:
        if args.action == "list":
            show(args, client.call(ListProposals()), _render)
        elif args.action == "add":
            _add(args, client)
        elif not args.codes:
            raise UserError(f"Name the proposal: `worldmodel proposals {args.action} CODE`.")
        else:
            for code in args.codes:
                show(args, client.call(ReviewProposal(code, args.action == "accept")), lambda done: say(done.message))


def _add(args: Namespace, client: Client) -> None:
    """One that cannot be read does not keep the others from being filed."""
    filed, faults = [], []
    for number, given in enumerate(_given(), 1):
        try:
            filed += client.call(given).proposals
        except UserError as error:
            faults.append(f"Proposal {number} was not filed: {error}")
    if filed or not faults:
        show(args, ProposalList(filed), _render)
    if faults:
        raise UserError("\n".join(faults))


def _given() -> list[ProposeConstraint]:
    try:
        given = msgspec.json.decode(sys.stdin.buffer.read().decode("utf-8-sig"))
        return msgspec.convert(given if isinstance(given, list) else [given], list[ProposeConstraint])
    except ValueError as error:
        raise UserError(f"Standard input is not a proposal: {error}") from error


def _render(found: ProposalList) -> None:
    if not found.proposals:
        say("Nothing has been proposed here. Type `world-model translate` to your agent to have it try.")
    for each in found.proposals:
        say(each.id, (_COLOURS[each.status], f"{each.status:<8}"), each.text, ("dim", f"({each.author})"))
        for line in (f"stops {each.how}", each.reason, *each.evidence):
            if line:
                say(" " * 15, ("dim", line))
    if any(each.status in ("waiting", "advisory") for each in found.proposals):
        say("A proposal stops nothing until `worldmodel proposals accept CODE`.")
