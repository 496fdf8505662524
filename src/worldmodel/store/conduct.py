"""What the guard must still know of sessions after a restart."""

from collections.abc import Sequence

import msgspec

from worldmodel.guard.history import Deed
from worldmodel.store.sql import Sql, to_json

DEED_LIMIT = 50_000
DEED_SECONDS = 7 * 86400
# Decoding them holds up other checks.
RESTORED_LIMIT = 1000

DeedRow = tuple[str, str, str, str, float]
"""A runtime, a session, a deed as JSON, a project and a time."""


async def add_deeds(db: Sql, rows: Sequence[DeedRow], now: float) -> None:
    fields = ", ".join(f"json_extract(value, '$[{index}]')" for index in range(5))
    await db.run(f"INSERT OR REPLACE INTO deeds SELECT {fields} FROM json_each(?)", [to_json(rows)])
    await db.run(
        """DELETE FROM deeds WHERE rowid <= (SELECT max(rowid) FROM deeds) - ?
           OR rowid < (SELECT rowid FROM deeds WHERE at > ? ORDER BY rowid LIMIT 1)""",
        [DEED_LIMIT, now - DEED_SECONDS],
    )


async def deeds_of(db: Sql, runtime: str, session: str) -> list[Deed]:
    """The latest, oldest first."""
    rows = await db.run(
        "SELECT deed FROM deeds WHERE runtime = ? AND session = ? ORDER BY rowid DESC LIMIT ?",
        [runtime, session, RESTORED_LIMIT],
    )
    return msgspec.json.decode(f"[{','.join(deed for (deed,) in reversed(rows))}]", type=list[Deed])


async def add_relayed(db: Sql, digests: Sequence[str], session: str, until: float, now: float) -> None:
    await db.run("DELETE FROM relayed_prompts WHERE until < ?", [now])
    await db.many("INSERT OR REPLACE INTO relayed_prompts VALUES (?, ?, ?)", [(d, session, until) for d in digests])


async def load_relayed(db: Sql, limit: int) -> list[tuple[str, str, float]]:
    return await db.run("SELECT digest, session, until FROM relayed_prompts ORDER BY until DESC LIMIT ?", [limit])
