"""Stores as earlier releases left them."""

import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from tests.support.box import git
from worldmodel.store import schema

SAMPLE_FORMAT = 26
SAMPLE = Path(__file__).parents[1] / f"store/format_{SAMPLE_FORMAT}.sql"


def clone(box, files=None):
    """A checkout of the project that the sample's rows belong to."""
    project = box.project(files)
    git(project, "remote", "add", "origin", "https://git.example.com/acme/shop.git")
    return project


def old_store(path, format=SAMPLE_FORMAT, *, events=0):
    """It holds those of the sample's rows that the format has tables for, and so many more events."""
    steps = {number: script.read_text() for number, script in schema.steps().items() if number <= format}
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;")
        db.executescript("".join(script for number, script in steps.items() if number <= SAMPLE_FORMAT))
        _add_sample(db)
        db.execute(
            """WITH numbers (n) AS (SELECT 1 WHERE :count UNION ALL SELECT n + 1 FROM numbers WHERE n < :count)
               INSERT INTO events SELECT NULL, 'other', :now, 'verdict', '', '', hex(randomblob(150)), 'pass', '{}'
               FROM numbers""",
            {"count": events, "now": time.time()},
        )
        db.executescript("".join(script for number, script in steps.items() if number > SAMPLE_FORMAT))
        db.execute(f"PRAGMA user_version = {format}")


def _add_sample(db):
    """The sample has the rows that the triggers made, so they must not fire."""
    tables = {name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}
    triggers = dict(db.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'"))
    rows = re.findall(r'(?m)^(INSERT INTO "(\w+)".*)', SAMPLE.read_text())
    statements = [f"DROP TRIGGER {name}" for name in triggers] + ["DELETE FROM machine"]
    db.executescript(";".join([*statements, *(row for row, table in rows if table in tables), *triggers.values()]))
