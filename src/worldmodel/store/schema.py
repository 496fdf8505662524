"""Bringing a database up to this release's format. `migrations/NN_name.sql` takes it to version NN."""

from pathlib import Path

from worldmodel.errors import UserError
from worldmodel.store.sql import Sql

MIGRATIONS = Path(__file__).with_name("migrations")


async def migrate(db: Sql, path: Path, migrations: Path = MIGRATIONS) -> None:
    """Each step is one transaction, after a backup. A file that is not ours to change is left as it is."""
    steps = sorted((int(script.name.partition("_")[0]), script) for script in migrations.glob("*.sql"))
    version = await db.value("PRAGMA user_version")
    if version > steps[-1][0]:
        raise UserError(f"{path} was written by a newer worldmodel (format {version}). Upgrade to open it.")
    if not version and await db.value("SELECT count(*) FROM sqlite_schema"):
        raise UserError(f"{path} belongs to another program. Move it away.")
    await db.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;")
    is_new = not version
    for number, script in steps:
        if number > version:
            if not is_new:
                await back_up(db, path.with_name("backups") / f"before-format-{number}.db")
            await db.script(f"BEGIN IMMEDIATE; {script.read_text('utf-8')}\nPRAGMA user_version = {number}; COMMIT;")


async def back_up(db: Sql, target: Path) -> None:
    """Write a whole, consistent copy. A copy that was cut short never has the target's name."""
    target.parent.mkdir(exist_ok=True)
    partial = target.with_name(f"{target.name}.partial")
    partial.unlink(missing_ok=True)
    await db.run("VACUUM INTO ?", [str(partial)])
    partial.replace(target)
