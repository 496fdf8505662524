"""What one session has done so far, as far as rules on order need it."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Literal, TypeVar

from worldmodel.guard.actions import Action, Delete, Finish, Read, Run, Write

Outcome = Literal["succeeded", "failed", "unknown"]
Deed = Run | Write | Read | Finish
"""An action as it is remembered. A deletion is a write."""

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

    def record(self, actions: Sequence[Action], outcome: Outcome) -> list[Deed]:
        """Note the actions of one finished tool call, and give what was noted."""
        # A failed edit changes nothing, but a command line that fails has usually written its files first.
        wrote = outcome != "failed" or any(isinstance(action, Run) for action in actions)
        deeds: list[Deed] = []
        for action in actions:
            match action:
                case Run() if outcome != "failed":
                    deeds.append(shortened(action))
                case Write() | Delete() if wrote:
                    deeds.append(Write(action.path))
                case Read() | Finish():
                    deeds.append(action)
        self._add(deeds)
        return deeds

    def put_first(self, deeds: Sequence[Deed]) -> None:
        """Note what happened before all that is known."""
        known: list[tuple[int, Deed]] = [(self.turn_ended, Finish())] if self.turn_ended else []
        known += [(tick, run) for run, tick in self.runs.items()]
        known += [(tick, Read(path)) for path, tick in self.reads.items()]
        known += [(tick, Write(path)) for path, tick in self.changes.items()]
        self._add([*deeds, *(deed for _, deed in sorted(known, key=itemgetter(0)))])

    def _add(self, deeds: Sequence[Deed]) -> None:
        for deed in deeds:
            self.tick += 1
            if isinstance(deed, Run):
                self._note(self.runs, deed)
            elif isinstance(deed, Finish):
                self.turn_ended = self.tick
            else:
                self._note(self.reads if isinstance(deed, Read) else self.changes, deed.path)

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
