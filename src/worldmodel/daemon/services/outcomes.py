"""Runs of tests, for whoever wants to hear of them."""

from collections.abc import Callable

from worldmodel.daemon.context import Context
from worldmodel.daemon.core import Daemon
from worldmodel.ipc.messages.learning import TestRun


class TestOutcomes:
    """Past runs are the events of kind `test`."""

    def __init__(self, daemon: Daemon) -> None:
        self.listeners: list[Callable[[Context, TestRun], object]] = []
        """Called behind the reply with each run that a hook shows or an agent reports. They must only take note."""
