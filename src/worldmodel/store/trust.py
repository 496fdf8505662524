"""The checkouts whose linters may run."""

from collections.abc import Mapping

from msgspec import json

from worldmodel.store.sql import Sql, to_json


async def grant(db: Sql, root: str, project: str, configs: Mapping[str, str]) -> None:
    await db.run("INSERT OR REPLACE INTO trusted_checkouts VALUES (?, ?, ?)", [root, project, to_json(configs)])


async def revoke(db: Sql, root: str) -> None:
    await db.run("DELETE FROM trusted_checkouts WHERE root = ?", [root])


async def configs_of(db: Sql, root: str, project: str) -> dict[str, str] | None:
    """None if it is not trusted. Another project at the same path is not."""
    rows = await db.run("SELECT configs FROM trusted_checkouts WHERE root = ? AND project = ?", [root, project])
    return json.decode(rows[0][0], type=dict[str, str]) if rows else None
