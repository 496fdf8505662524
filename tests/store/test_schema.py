import sqlite3
from contextlib import closing

import pytest

from tests.support.box import write_files
from tests.support.stores import SAMPLE_FORMAT, clone, old_store
from worldmodel.errors import UserError
from worldmodel.ipc.messages.http import ListTokens
from worldmodel.store import schema
from worldmodel.store.sql import Sql

pytestmark = pytest.mark.anyio

# What cannot be rebuilt. A migration may move its rows, but then this test must learn where to.
KEPT = ("machine", "projects", "journal", "events", "constraints", "overrides", "facts", "links", "proposals", "worlds")


async def migrate(path, steps=None):
    write_files(path.parent / "steps", steps or {})
    async with await Sql.open(path, busy_seconds=1) as db:
        await schema.migrate(db, path, path.parent / "steps" if steps else schema.MIGRATIONS)


def query(path, statement):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(statement).fetchall()


def backups(folder):
    return sorted(path.name for path in folder.glob("backups/*"))


async def test_an_upgrade_follows_a_backup_and_is_all_or_nothing(tmp_path):
    path = tmp_path / "db"
    await migrate(path, {"01_a.sql": "CREATE TABLE a (x); INSERT INTO a VALUES (1);"})
    with pytest.raises(sqlite3.OperationalError):
        await migrate(path, {"02_b.sql": "UPDATE a SET x = 2;", "03_c.sql": "nonsense;"})
    assert query(path, "SELECT x, user_version FROM a, pragma_user_version") == [(1, 1)]
    await migrate(path, {"03_c.sql": "UPDATE a SET x = x + 1; -- No line end."})
    assert query(path, "SELECT x, user_version FROM a, pragma_user_version") == [(3, 3)]
    assert query(tmp_path / "backups/before-format-3.db", "SELECT x FROM a") == [(1,)]


async def test_backups_of_old_upgrades_and_unfinished_ones_go_but_the_users_stay(tmp_path):
    write_files(tmp_path / "backups", {"2026-01-01-120000.db": "", "2026-01-02-120000.db.partial": ""})
    for number in range(8, 12):
        await migrate(tmp_path / "db", {f"{number}_step.sql": f"CREATE TABLE t{number} (x);"})
    assert backups(tmp_path) == ["2026-01-01-120000.db", "before-format-10.db", "before-format-11.db"]


async def test_another_programs_database_is_left_alone(tmp_path):
    query(tmp_path / "db", "CREATE TABLE recipes (name)")
    with pytest.raises(UserError, match="another program"):
        await migrate(tmp_path / "db")
    assert query(tmp_path / "db", "SELECT name FROM sqlite_schema") == [("recipes",)]


@pytest.mark.parametrize("format", list(schema.steps())[:-1])
async def test_each_earlier_format_is_upgraded_with_all_its_rows(tmp_path, format):
    old_store(path := tmp_path / "db", format)
    tables = [name for (name,) in query(path, "SELECT name FROM sqlite_schema") if name in KEPT]
    counts = "SELECT " + ", ".join(f"(SELECT count(*) FROM {table})" for table in tables)
    (before,) = query(path, counts)
    await migrate(path)
    assert all(before) and query(path, counts) == [before]
    assert query(path, "SELECT * FROM pragma_integrity_check, pragma_user_version") == [("ok", schema.latest())]


def test_all_that_an_earlier_release_stored_is_still_in_use(own_box):
    old_store(own_box.state / "worldmodel.db", SAMPLE_FORMAT)
    project = clone(own_box, {"app.py": "PORT = 8080\n"})
    with own_box.agent(project) as agent, own_box.client(project) as client:
        decisions = [agent.bash(command).decision for command in ("make deploy", "make clean", "pip install x")]
        assert decisions == ["deny", "pass", "deny"]
        assert [token.name for token in client.call(ListTokens()).tokens] == ["ci"]
    for command, expected in {
        "query port": "8080",
        "list": "British English",
        "export": "The tests pass",
        "contradictions": "9090",
        "log": "npm install",
        "proposals": "tox",
        "verify list": "grep -q 8080",
        "world show lamp": "lit",
    }.items():
        assert expected in own_box.cli(*command.split(), cwd=project), command
    assert "Redis" not in own_box.cli("list", cwd=project)
    assert own_box.json("daemon", "status")["problems"] == []
