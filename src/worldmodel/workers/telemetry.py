"""Counts and latencies since the daemon started. They leave the machine only through `exporter`."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable

from worldmodel.daemon.core import Daemon
from worldmodel.ipc.messages.daemon import Latency
from worldmodel.ipc.messages.telemetry import Timing

WINDOW = 2000


class Telemetry:
    """Recording is an append, so it needs no queue of its own; percentiles are worked out when someone asks."""

    def __init__(self, daemon: Daemon) -> None:
        self.counts: Counter[str] = Counter()
        self._timed: Counter[str] = Counter()
        self._recent: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=WINDOW))
        self.listeners: list[Callable[[Timing], None]] = []
        """They must only queue it."""

    def time(self, name: str, seconds: float, outcome: str = "", runtime: str = "", *, failed: bool = False) -> None:
        self._timed[name] += 1
        self._recent[name].append(seconds)
        if outcome:
            self.counts[outcome] += 1
        for listener in self.listeners:
            listener(Timing(name, time.time(), seconds, outcome, runtime, failed))

    def latency(self) -> dict[str, Latency]:
        found = {}
        for name, window in sorted(self._recent.items()):
            ordered = sorted(window)
            p50, p95, p99 = (round(ordered[len(ordered) * rank // 100] * 1000, 3) for rank in (50, 95, 99))
            found[name] = Latency(self._timed[name], p50, p95, p99)
        return found
