"""Reading another program's SQLite file without leaving a mark on it."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path

from worldmodel.errors import UserError

Row = dict[str, object]


def read_tables(path: Path, wanted: Collection[str]) -> Iterator[tuple[str, int, list[Row]]]:
    """Each ordinary table's name, its size and, if it is wanted, its rows."""
    # Even a read-only connection creates a write-ahead log, unless it is told that nobody is writing.
    in_use = any(path.with_name(path.name + suffix).exists() for suffix in ("-wal", "-journal"))
    uri = f"{path.resolve().as_uri()}?{'mode=ro' if in_use else 'immutable=1'}"
    try:
        with closing(sqlite3.connect(uri, uri=True)) as db:
            db.row_factory, db.text_factory = sqlite3.Row, lambda raw: raw.decode(errors="replace")
            listed = "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name"
            for (name,) in db.execute(listed).fetchall():
                table = '"{}"'.format(name.replace('"', '""'))
                rows = list(map(dict, db.execute(f"SELECT * FROM {table}"))) if name in wanted else []
                yield name, len(rows) or db.execute(f"SELECT count(*) FROM {table}").fetchone()[0], rows
    except sqlite3.Error as error:
        raise UserError(f"{path} cannot be read ({error}), so nothing was imported.") from error
