"""How much a search may spend."""

from time import monotonic

DEFAULT_SECONDS = 60.0
# A search state takes some hundreds of bytes, so this keeps a search to about a gigabyte.
DEFAULT_STATES = 2_000_000


class OutOfBudget(Exception):
    """The search stopped early, so nothing is known about whether a plan exists. The message says what ran out."""


class Budget:
    """Counts from the moment that it is made."""

    def __init__(self, seconds: float = DEFAULT_SECONDS, states: int = DEFAULT_STATES) -> None:
        self.seconds = seconds
        self.states = states
        self.spent = 0
        self._deadline = monotonic() + seconds

    def check_time(self) -> None:
        if monotonic() > self._deadline:
            raise OutOfBudget(f"the budget of {self.seconds:g} seconds ran out")

    def spend(self, states: int = 1) -> None:
        self.spent += states
        if self.spent > self.states:
            raise OutOfBudget(f"the budget of {self.states:,} states ran out")
        self.check_time()
