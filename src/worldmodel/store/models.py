"""Requests to a language model, its best prompt, and its drafts."""

from msgspec import json

from worldmodel.ipc.messages.models import ModelCall, ModelDraft
from worldmodel.store import days
from worldmodel.store.sql import Sql, to_json

AUDIT_DAYS = 90


async def spent(db: Sql, now: float) -> int:
    return await db.value("SELECT sum(tokens) FROM model_calls WHERE at > ?", [now - days.DAY]) or 0


async def reserve(db: Sql, call: ModelCall, cap: int) -> int | None:
    """The call's number, or None if it could pass the cap."""
    if await spent(db, call.at) + call.tokens > cap:
        return None
    await db.run("DELETE FROM model_calls WHERE at < ?", [await days.ago(db, AUDIT_DAYS, call.at)])
    row = [call.at, call.task, call.model, call.prompt_hash, call.tokens, call.outcome]
    number: int = await db.value("INSERT INTO model_calls VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING seq", row)
    return number


async def settle(db: Sql, number: int, tokens: int | None, outcome: str) -> None:
    """A call whose cost is not known keeps what was reserved for it."""
    query = "UPDATE model_calls SET tokens = coalesce(?, tokens), outcome = ? WHERE seq = ?"
    await db.run(query, [tokens, outcome, number])


async def calls(db: Sql, limit: int) -> list[ModelCall]:
    query = "SELECT at, task, model, prompt_hash, tokens, outcome FROM model_calls ORDER BY seq DESC LIMIT ?"
    return [ModelCall(*row) for row in reversed(await db.run(query, [limit]))]


async def variant(db: Sql, model: str) -> str:
    """Empty if none has been sought for this model."""
    return await db.value("SELECT variant FROM model_prompts WHERE model = ?", [model]) or ""


async def set_variant(db: Sql, model: str, name: str) -> None:
    await db.run("INSERT OR REPLACE INTO model_prompts VALUES (?, ?)", [model, name])


async def drafts(db: Sql, project: str) -> list[ModelDraft]:
    rows = await db.run("SELECT body FROM model_drafts WHERE project = ? ORDER BY rowid", [project])
    return [json.decode(body, type=ModelDraft) for (body,) in rows]


async def save_draft(db: Sql, project: str, draft: ModelDraft, keep: int) -> None:
    """The oldest make room."""
    await db.run("INSERT OR REPLACE INTO model_drafts VALUES (?, ?, ?)", [project, draft.id, to_json(draft)])
    oldest = "SELECT rowid FROM model_drafts WHERE project = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?"
    await db.run(f"DELETE FROM model_drafts WHERE rowid IN ({oldest})", [project, keep])


async def remove_draft(db: Sql, project: str, id: str) -> None:
    await db.run("DELETE FROM model_drafts WHERE project = ? AND id = ?", [project, id])
