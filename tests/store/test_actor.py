import sqlite3
from contextlib import asynccontextmanager, closing, suppress

import anyio
import pytest

from tests.support.stores import old_store
from worldmodel.errors import UserError
from worldmodel.store import actor, schema
from worldmodel.store.actor import Store, StoreError

pytestmark = pytest.mark.anyio


@asynccontextmanager
async def running(path):
    store = Store(path)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(store.run)
        await store.write(lambda db: db.run("CREATE TABLE notes (text)"))
        yield store
        tasks.cancel_scope.cancel()


def query(path, statement):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(statement).fetchall()


async def test_a_failing_write_takes_none_of_its_group_with_it(tmp_path):
    async def write(number):
        async def work(db):
            await db.run("INSERT INTO notes VALUES (?)", [number])
            if number % 3 == 0:
                raise UserError("no")

        with suppress(UserError):
            await store.write(work)

    async with running(tmp_path / "db") as store, anyio.create_task_group() as tasks:
        for number in range(10):
            tasks.start_soon(write, number)
    assert query(tmp_path / "db", "SELECT text FROM notes ORDER BY 1") == [(n,) for n in (1, 2, 4, 5, 7, 8)]


async def test_a_full_disk_is_an_error_and_the_store_carries_on(tmp_path):
    async with running(tmp_path / "db") as store:
        await store.write(lambda db: db.run("PRAGMA max_page_count = 1"))
        with pytest.raises(StoreError, match="disk"):
            await store.write(lambda db: db.run("INSERT INTO notes VALUES (zeroblob(1000000))"))
        await store.write(lambda db: db.run("INSERT INTO notes VALUES ('small')"))
        assert await store.read(lambda db: db.run("SELECT * FROM notes")) == [("small",)]


async def test_no_write_is_acknowledged_once_the_file_has_been_deleted(tmp_path):
    async with running(tmp_path / "db") as store:
        store.path.unlink()
        with pytest.raises(StoreError, match="deleted"):
            await store.write(lambda db: db.run("INSERT INTO notes VALUES ('lost')"))


@pytest.mark.parametrize("kind", ["damaged", "newer"])
async def test_a_file_that_cannot_be_opened_is_reported_and_kept(tmp_path, kind):
    path = tmp_path / "db"
    query(path, "PRAGMA user_version = 999")
    if kind == "damaged":
        path.write_bytes(b"not a database" * 500)
    before, store = path.read_bytes(), Store(path)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(store.run)
        for use in (store.read, store.write):
            with pytest.raises(StoreError, match=kind):
                await use(lambda db: db.run("SELECT 1"))
        tasks.cancel_scope.cancel()
    assert path.read_bytes() == before


async def test_a_slow_upgrade_holds_up_writes_and_no_read(tmp_path, monkeypatch):
    async def slow(db, path):
        await finish.wait()
        await migrate(db, path)

    old_store(path := tmp_path / "db")
    finish, migrate = anyio.Event(), schema.migrate
    monkeypatch.setattr(schema, "migrate", slow)
    monkeypatch.setattr(actor, "OPENING_SECONDS", 0)
    store = Store(path)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(store.run)
        try:
            assert await store.read(lambda db: db.value("SELECT count(*) FROM constraints")) == 4
            with pytest.raises(StoreError, match="being upgraded"):
                await store.read(lambda db: db.run("SELECT * FROM days"))
        finally:
            finish.set()
        assert await store.write(schema.format_of) == schema.latest()
        tasks.cancel_scope.cancel()
