"""Keeping Python's garbage collector from stalling checks.

A full collection walks every object that the daemon holds, and takes tens of milliseconds. So whatever survives a
young collection is frozen, and no later one looks at it. It is still freed as soon as nothing refers to it; only a
cycle has to wait for `collect`, which the upkeep actor calls when the agents are quiet.
"""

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
