"""HTTP tokens, by their digests."""

from msgspec import json

from worldmodel.ipc.messages.http import Grant
from worldmodel.store.sql import Sql, to_json


async def load(db: Sql) -> dict[str, Grant]:
    rows = await db.run("SELECT digest, allows FROM tokens ORDER BY name")
    return {digest: json.decode(allows, type=Grant) for digest, allows in rows}


async def add(db: Sql, digest: str, grant: Grant) -> bool:
    """False if the name is taken."""
    row = [grant.name, digest, to_json(grant)]
    return bool(await db.run("INSERT OR IGNORE INTO tokens VALUES (?, ?, ?) RETURNING 1", row))


async def remove(db: Sql, name: str) -> bool:
    return bool(await db.run("DELETE FROM tokens WHERE name = ? RETURNING 1", [name]))
