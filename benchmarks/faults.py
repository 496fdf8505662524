"""Run the crashes of `tests/faults` at full size. A lost write, a call that slips through or an orphan fails it.

python -m benchmarks.faults [writing | upgrading | workers | cycles]...
"""

import sys
import tempfile
import time
from collections import Counter

from tests.support import crashes
from tests.support.box import Box


def writing(box):
    return f"50 kills during writes, checks and backups: {crashes.kills_while_writing(box, 50):,} writes kept"


def upgrading(box):
    formats = Counter(crashes.kills_while_upgrading_the_store(box, 20, events=100_000))
    return f"20 kills during a store's backup and upgrade: whole each time, in the formats {dict(formats)}"


def workers(box):
    crashes.workers_killed_in_their_jobs(box, 10)
    return "20 jobs whose workers were killed: all done"


def cycles(box):
    return f"200 upgrades, kills and stops with an agent open: no orphan, {crashes.cycles(box, 200):,} writes kept"


def main():
    known = {trial.__name__: trial for trial in (writing, upgrading, workers, cycles)}
    for name in sys.argv[1:] or known:
        started = time.monotonic()
        with tempfile.TemporaryDirectory() as folder, Box(folder, handshakes=False) as box:
            print(f"{known[name](box)} ({time.monotonic() - started:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
