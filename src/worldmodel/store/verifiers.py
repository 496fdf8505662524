"""The commands that test facts, and Lean's theorems."""

from collections.abc import Sequence

from msgspec import json

from worldmodel.ipc.messages.verifiers import Theorem, Verifier
from worldmodel.store.sql import Sql, to_json


async def verifiers(db: Sql, project: str) -> list[Verifier]:
    rows = await db.run("SELECT body FROM verifiers WHERE project = ? ORDER BY fact", [project])
    return [json.decode(body, type=Verifier) for (body,) in rows]


async def save_verifier(db: Sql, project: str, verifier: Verifier) -> None:
    await db.run("INSERT OR REPLACE INTO verifiers VALUES (?, ?, ?)", [project, verifier.fact, to_json(verifier)])


async def remove_verifier(db: Sql, project: str, fact: str) -> None:
    await db.run("DELETE FROM verifiers WHERE project = ? AND fact = ?", [project, fact])


async def theorems(db: Sql, project: str, file: str | None = None) -> list[Theorem]:
    query = "SELECT body FROM theorems WHERE project = ?1 AND (?2 IS NULL OR file = ?2) ORDER BY file, rowid"
    return [json.decode(body, type=Theorem) for (body,) in await db.run(query, [project, file])]


async def replace_theorems(db: Sql, project: str, file: str, found: Sequence[Theorem]) -> None:
    await db.run("DELETE FROM theorems WHERE project = ? AND file = ?", [project, file])
    rows = [(project, file, each.name, to_json(each)) for each in found]
    await db.many("INSERT OR REPLACE INTO theorems VALUES (?, ?, ?, ?)", rows)
