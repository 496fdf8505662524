"""What one session has done so far, as far as rules on order need it."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from worldmodel.guard.actions import Action, Delete, Finish, Read, Run, Write

Outcome = Literal["succeeded", "failed", "unknown"]

# Far more distinct files or commands than a session uses between two commits. The oldest is forgotten first.
CAPACITY = 4096
# A rule names a command by its first few words. What follows may be a script or a whole commit message.
_ARGUMENTS_KEPT = 24
_ARGUMENT_LENGTH = 200

_Key = TypeVar("_Key")


class History:
    """Each table maps a thing to the tick at which it last happened, oldest first."""

    def __init__(self) -> None:
        self.tick = 0
        self.turn_ended = 0
        self.runs: dict[Run, int] = {}
        self.reads: dict[str, int] = {}
        self.changes: dict[str, int] = {}

    def record(self, actions: Sequence[Action], outcome: Outcome) -> None:
        """Note the actions of one finished tool call."""
        # A failed edit changes nothing, but a command line that fails has usually written its files first.
        wrote = outcome != "failed" or any(isinstance(action, Run) for action in actions)
        for action in actions:
            self.tick += 1
            match action:
                case Run() if outcome != "failed":
                    self._note(self.runs, shortened(action))
                case Read():
                    self._note(self.reads, action.path)
                case Write() | Delete() if wrote:
                    self._note(self.changes, action.path)
                case Finish():
                    self.turn_ended = self.tick

    def copy(self) -> "History":
        twin = History()
        twin.tick, twin.turn_ended = self.tick, self.turn_ended
        twin.runs, twin.reads, twin.changes = self.runs.copy(), self.reads.copy(), self.changes.copy()
        return twin

    def _note(self, table: dict[_Key, int], key: _Key) -> None:
        table.pop(key, None)
        table[key] = self.tick
        if len(table) > CAPACITY:
            del table[next(iter(table))]


def shortened(run: Run) -> Run:
    """As much of a run as is worth remembering."""
    args = tuple(arg[:_ARGUMENT_LENGTH] for arg in run.args[:_ARGUMENTS_KEPT])
    return Run(run.program, args, run.cwd, run.wrappers, executable=run.executable)
