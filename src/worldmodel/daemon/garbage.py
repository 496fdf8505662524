"""Keeping Python's garbage collector from stalling checks, and freed memory from staying resident.

A full collection walks every object that the daemon holds, and takes tens of milliseconds. So none starts by itself.
An old object is still freed as soon as nothing refers to it; only a cycle has to wait for the upkeep actor, which
collects when the agents are quiet.

Nothing may be added to `gc.callbacks`. Python 3.11 runs those inside an allocation, where a switch to another thread
can corrupt the object under construction.
"""

import ctypes
import gc

_NEVER = 2**31 - 1


def keep_collections_short() -> None:
    young, middle, _ = gc.get_threshold()
    gc.set_threshold(young, middle, _NEVER)


def give_back_memory() -> None:
    """glibc keeps the holes in its heap, and a busy daemon's would grow by 15 MB for each 100,000 hooks."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
