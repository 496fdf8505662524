"""Which of an index's rows a search may return."""

import math
from enum import IntEnum
from typing import get_args
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from worldmodel.memory.facts import Fact, Kind, Layer
from worldmodel.memory.recall.index import Index, Traits
from worldmodel.memory.search import Search
from worldmodel.memory.standing import MemorySettings, expiry, validity

_KINDS, _LAYERS = get_args(Kind), get_args(Layer)


class State(IntEnum):
    FORGOTTEN = 0
    NEVER_HELD = 1
    ONCE_HELD = 2
    CURRENT = 3
    TIMELESS = 4
    """Current in every worktree and at any time, as most facts are."""


def _state(fact: Fact, expires_at: float) -> State:
    if fact.current:
        timeless = validity(fact) == (0, math.inf) and expires_at == math.inf and not fact.worktree
        return State.TIMELESS if timeless else State.CURRENT
    if fact.forgotten:
        return State.FORGOTTEN
    held = fact.lifecycle in ("superseded", "archived") and fact.verification != "refuted"
    return State.ONCE_HELD if held else State.NEVER_HELD


def _code(worktree: str) -> int:
    return crc32(worktree.encode())


def traits_of(fact: Fact, settings: MemorySettings) -> Traits:
    codes = _KINDS.index(fact.kind), _LAYERS.index(fact.layer), _code(fact.worktree)
    expires_at = expiry(fact, settings)
    return Traits(_state(fact, expires_at), *codes, fact.observed_at, *validity(fact), expires_at)


def allowed(index: Index, search: Search, now: float) -> NDArray[np.bool_]:
    state, starts, ends = index["state"], index["valid_from"], index["valid_until"]
    mask: NDArray[np.bool_]
    if search.as_of is not None:
        began = np.where(starts > 0, starts, index["observed_at"])
        mask = (state >= State.ONCE_HELD.value) & (began <= search.as_of) & (search.as_of < ends)
    elif search.history:
        mask = state != State.FORGOTTEN.value
    else:
        mask, rows = state == State.TIMELESS.value, np.flatnonzero(state == State.CURRENT.value)
        mask[rows] = (starts[rows] <= now) & (now < ends[rows]) & (now < index["expires_at"][rows])
    if search.project is not None:
        rows = np.flatnonzero(state != State.TIMELESS.value)
        worktrees = index["worktree"][rows]
        mask[rows] &= (worktrees == _code("")) | (worktrees == _code(search.worktree))
    for column, names, wanted in (("kind", _KINDS, search.kinds), ("layer", _LAYERS, search.layers)):
        if wanted:
            mask &= np.array([name in wanted for name in names]).take(index[column])
    return mask
