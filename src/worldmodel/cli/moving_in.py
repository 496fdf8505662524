"""Importing another memory tool's store. It is read here, and the daemon is sent only what it lacks."""

import os
import tempfile
import time
from argparse import Namespace
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from worldmodel.checkout import find_checkout
from worldmodel.cli.output import say, show
from worldmodel.errors import UserError
from worldmodel.integrations.importers.harvest import Account, Harvest
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.importing import GetFactRevisions, ImportConstraints
from worldmodel.ipc.messages.memory import ImportFacts
from worldmodel.memory.exchange import write_line
from worldmodel.text import counted, one_line

IDS_A_CALL = 2000


class Report(Struct):
    dry_run: bool
    records: dict[str, Account]
    added: int
    changed: int
    known: int
    links: int
    constraints: list[str]
    """Those that are new."""


def move_in(args: Namespace) -> None:
    root = find_checkout(os.getcwd(), os.path.realpath(Path.home())).root
    harvest = Harvest(args.source, root, time.time())
    importer = import_module(f"worldmodel.integrations.importers.{args.source.replace('-', '_')}")
    importer.read(harvest, Path(args.path or root).resolve())
    if not harvest.accounts:
        raise UserError(f"That holds no records of {args.source}.")
    with Client() as client:
        show(args, _store(client, harvest, dry_run=args.dry_run), _render)


def _store(client: Client, harvest: Harvest, *, dry_run: bool) -> Report:
    ids, ours = list(harvest.facts), dict[str, int]()
    for start in range(0, len(ids), IDS_A_CALL):
        ours |= client.call(GetFactRevisions(ids[start : start + IDS_A_CALL])).by_id
    news = [fact for fact in harvest.facts.values() if fact.revision > ours.get(fact.id, -1)]
    if not dry_run and (news or harvest.links):
        with tempfile.NamedTemporaryFile(prefix="import-") as file:
            file.writelines(map(write_line, news))
            file.writelines(map(write_line, harvest.links.values()))
            file.flush()
            client.call(ImportFacts(file.name))
    outcomes = client.call(ImportConstraints(harvest.rules, dry_run)).outcomes
    rules = [rule.text for rule, outcome in zip(harvest.rules, outcomes, strict=True) if outcome == "added"]
    added = len(ids) - len(ours)
    accounts = dict(sorted(harvest.accounts.items()))
    return Report(dry_run, accounts, added, len(news) - added, len(ids) - len(news), len(harvest.links), rules)


def _render(report: Report) -> None:
    for kind, account in report.records.items():
        say(f"{one_line(kind, 20):<20}", f"{account.kept:>7,} of {account.kept + account.skipped.total():,}")
        for reason, count in account.skipped.most_common():
            say(("dim", f"{count:>28,} skipped: {reason}"))
    for rule in report.constraints:
        say(("green", "Constraint:"), one_line(rule, 200))
    new = f"{counted(report.added, 'fact')} and {counted(len(report.constraints), 'constraint')}"
    others = {"updated": report.changed, "known already": report.known}
    rest = "".join(f"; {count:,} {what}" for what, count in others.items() if count)
    say(f"{'Would import' if report.dry_run else 'Imported'} {new}, with {counted(report.links, 'link')} in all{rest}.")
