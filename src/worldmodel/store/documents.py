"""What frameworks keep by path. Paths are ASCII, so those that begin alike are one range."""

from worldmodel.ipc.messages.frameworks import Document, FindDocuments, PutDocuments
from worldmodel.store.sql import Sql, to_json

_UNDER = "project = :project AND path >= :under AND path < :under || char(127)"
_ORDERS = {"path": "path", "newest": "updated_at DESC, path"}
# A word is worth less the more documents have it.
_SCORES = f"""
    SELECT path, sum(worth) AS score FROM (
        SELECT d.path, 1.0 / count(*) OVER (PARTITION BY word.value) AS worth
        FROM (SELECT path, words FROM documents WHERE {_UNDER}) d CROSS JOIN json_each(:words) word
        WHERE instr(d.words, ' ' || word.value || ' ')
    ) GROUP BY path"""


async def put(db: Sql, project: str, change: PutDocuments, now: float) -> None:
    for under in change.remove_under:
        await db.run(f"DELETE FROM documents WHERE {_UNDER}", {"project": project, "under": under})
    await db.many(
        """INSERT INTO documents (project, path, words, body, created_at, updated_at) VALUES (?1, ?2, ?3, ?4, ?5, ?5)
           ON CONFLICT DO UPDATE SET words = ?3, body = ?4, updated_at = ?5""",
        [(project, new.path, f" {' '.join(new.words)} ", new.body, now) for new in change.documents],
    )


async def find(db: Sql, project: str, search: FindDocuments) -> list[Document]:
    columns = f"path, {'body' if search.bodies else 'zeroblob(0)'}, created_at, updated_at"
    wanted, order = _UNDER + " AND instr(body, :holding)" * bool(search.holding), _ORDERS[search.order]
    query = f"SELECT {columns} FROM documents WHERE {wanted} ORDER BY {order}"
    if search.words:
        query = f"""SELECT {columns}, coalesce(score, 0.0) FROM documents LEFT JOIN ({_SCORES}) USING (path)
                    WHERE {wanted} ORDER BY score DESC, {order}"""
    given = {"project": project, "under": search.under, "words": to_json(search.words), "holding": search.holding}
    rows = await db.run(
        f"{query} LIMIT :limit OFFSET :offset", given | {"limit": search.limit, "offset": search.offset}
    )
    return [Document(*row) for row in rows]


async def checkpoint_key(db: Sql, project: str, fresh: bytes) -> bytes:
    """The project's key, which is `fresh` if it had none."""
    await db.run("INSERT OR IGNORE INTO checkpoint_keys VALUES (?, ?)", [project, fresh])
    return bytes(await db.value("SELECT key FROM checkpoint_keys WHERE project = ?", [project]))


async def checkpoint_keys(db: Sql) -> list[bytes]:
    return [key for (key,) in await db.run("SELECT key FROM checkpoint_keys")]
