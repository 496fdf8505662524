"""Keeping Python's garbage collector from stalling checks, and freed memory from staying resident.

A full collection walks every object that the daemon holds, and takes tens of milliseconds. So whatever survives a
young collection is frozen, and no later one looks at it. It is still freed as soon as nothing refers to it; only a
cycle has to wait for `collect`, which the upkeep actor calls when the agents are quiet.
"""

import ctypes
import gc


def keep_collections_short() -> None:
    gc.freeze()
    gc.callbacks.append(_freeze_survivors)


def _freeze_survivors(phase: str, collection: dict[str, int]) -> None:
    if phase == "stop" and collection["generation"]:
        gc.freeze()


def collect() -> None:
    gc.unfreeze()
    gc.collect()


def give_back_memory() -> None:
    """glibc keeps the holes in its heap, and a busy daemon's would grow by 15 MB for each 100,000 hooks."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
