"""Other tools' stores, and reading them without a daemon."""

import sqlite3
from contextlib import closing
from importlib import import_module

from worldmodel.integrations.importers.harvest import Harvest

NOW = 1_800_000_000.0


def write_tables(path, **tables):
    """Each table is a list of rows. A column that a row lacks is NULL."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA journal_mode = WAL")
        for name, rows in tables.items():
            columns = list(dict.fromkeys(column for row in rows for column in row))
            db.execute(f"DROP TABLE IF EXISTS {name}")
            db.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
            values = [[row.get(column) for column in columns] for row in rows]
            db.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", values)


def harvested(tool, root, place=None):
    harvest = Harvest(tool, str(root), NOW)
    import_module(f"worldmodel.integrations.importers.{tool.replace('-', '_')}").read(harvest, place or root)
    return harvest


def by_text(harvest):
    return {fact.text: fact for fact in harvest.facts.values()}


def links(harvest):
    return {(harvest.facts[a].text, relation, harvest.facts[b].text) for a, relation, b in harvest.links}


def account(harvest):
    return {kind: (each.kept, each.skipped.total()) for kind, each in harvest.accounts.items()}
