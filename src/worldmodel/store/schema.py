"""Bringing a database up to this release's format. `migrations/NN_name.sql` takes it to version NN."""

import os
import shutil
from pathlib import Path

import anyio

from worldmodel.errors import UserError
from worldmodel.store.sql import Sql

MIGRATIONS = Path(__file__).with_name("migrations")
BACKUPS = "backups"
UPGRADE_BACKUPS = 2
# SQLite reuses its log but never shrinks it, so one large import would leave it large for good.
LOG_BYTES = 8 << 20


def steps(migrations: Path = MIGRATIONS) -> dict[int, Path]:
    return dict(sorted((int(script.name.partition("_")[0]), script) for script in migrations.glob("*.sql")))


def latest() -> int:
    return max(steps())


async def format_of(db: Sql) -> int:
    return int(await db.value("PRAGMA user_version"))


async def migrate(db: Sql, path: Path, migrations: Path = MIGRATIONS) -> None:
    """An upgrade is one transaction, after a backup. A file that is not ours to change is left as it is."""
    if not os.access(path, os.W_OK):  # SQLite opens such a file for reading, and says nothing.
        raise UserError(f"{path} cannot be written, so nothing new is stored. Check its permissions and its disk.")
    known, version = steps(migrations), await format_of(db)
    if version > max(known):
        raise UserError(f"{path} was written by a newer worldmodel (format {version}). Upgrade to open it.")
    if not version and await db.value("SELECT count(*) FROM sqlite_schema"):
        raise UserError(f"{path} belongs to another program. Move it away.")
    await db.script(
        f"""PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = {LOG_BYTES};
            PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"""
    )
    for partial in path.with_name(BACKUPS).glob("*.partial*"):  # A crash left it, and no purge would clean it.
        partial.unlink()
    if due := [script.read_text("utf-8") for number, script in known.items() if number > version]:
        if version:
            await _back_up_format(db, path.with_name(BACKUPS), max(known))
        await db.script("\n".join(["BEGIN IMMEDIATE;", *due, f"PRAGMA user_version = {max(known)}; COMMIT;"]))


async def _back_up_format(db: Sql, folder: Path, version: int) -> None:
    """Only the copies from the last few upgrades stay. Those that the user made are never removed."""
    await back_up(db, newest := folder / f"before-format-{version}.db")
    earlier = sorted(set(folder.glob("before-format-*.db")) - {newest}, key=os.path.getmtime, reverse=True)
    for copy in earlier[UPGRADE_BACKUPS - 1 :]:
        copy.unlink()


async def back_up(db: Sql, target: Path) -> None:
    """Write a whole, consistent copy. A copy that was cut short never has the target's name, and does not stay."""
    size = await db.value(
        """SELECT (page_count - freelist_count) * page_size
           FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    )
    partial = target.with_name(f"{target.name}.partial")
    try:
        target.parent.mkdir(exist_ok=True)
        partial.unlink(missing_ok=True)
        if shutil.disk_usage(target.parent).free < size:
            raise UserError(f"There is no room for the backup {target}. Free {size / 1e6:.1f} MB on that disk.")
        try:
            await db.run("VACUUM INTO ?", [str(partial)])
            await anyio.to_thread.run_sync(_put_in_place, partial, target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"The backup {target} cannot be written: {error.strerror}.") from error


def _put_in_place(partial: Path, target: Path) -> None:
    with partial.open("rb") as file:
        os.fsync(file.fileno())  # VACUUM INTO does not.
    partial.replace(target)
