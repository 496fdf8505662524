"""Tell whether two facts' texts contradict each other, say the same thing, or neither.

A text is cut into `terms`, read as `claims` and put through `compare`. All of it prefers a miss to a false alarm.
"""

from worldmodel.memory.contradictions.blocking import Keys, keys
from worldmodel.memory.contradictions.compare import conflict
from worldmodel.memory.contradictions.sameness import wording

__all__ = ["Keys", "conflict", "keys", "wording"]
