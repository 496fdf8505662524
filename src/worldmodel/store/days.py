"""Age, counted in the days on which the daemon ran.

A clock that is a year ahead cannot be told from a year away from the machine. So whatever is deleted for its age must
be old by the calendar and by this count, to which a jump of any size adds one day.
"""

import math

from worldmodel.store.sql import Sql

DAY = 86_400
KEPT = 3660


async def note(db: Sql, now: float) -> bool:
    """Begin a day if the date is not that of the last one, and say whether one began."""
    last = await db.value("SELECT began_at FROM days ORDER BY number DESC LIMIT 1")
    if last is not None and last // DAY == now // DAY:
        return False
    await db.run("INSERT INTO days (began_at, last_event) SELECT ?, coalesce(max(seq), 0) FROM events", [now])
    await db.run("DELETE FROM days WHERE number <= (SELECT max(number) FROM days) - ?", [KEPT])
    return True


async def ago(db: Sql, days: float, now: float) -> float:
    """The time so many days ago. A wrong clock can only make it earlier."""
    recent = "SELECT began_at FROM days ORDER BY number DESC LIMIT ?"
    earliest = await db.value(f"SELECT min(began_at) FROM ({recent})", [math.ceil(days) + 1])
    return min(now - days * DAY, math.inf if earliest is None else earliest)


async def last_event(db: Sql, days: float) -> int:
    """The latest event that has been in the store for so many days, whatever time it bears."""
    statement = "SELECT last_event FROM days ORDER BY number DESC LIMIT 1 OFFSET ?"
    return await db.value(statement, [math.ceil(days)]) or 0
