"""What a tool call really does."""

from collections.abc import Collection, Sequence

from worldmodel.guard.actions import Action, Call, Opaque, Patch, Shell
from worldmodel.guard.shell.interpreter import Interpreter
from worldmodel.guard.shell.ledger import Ledger
from worldmodel.guard.shell.syntax import MAX_STEPS, Unreadable


def unfold(
    calls: Sequence[Call],
    home: str,
    wrappers: Collection[str] = (),
    *,
    created: Collection[str] = (),
    real: str = "",
    steps: int = MAX_STEPS,
) -> list[Action]:
    """The actions of one tool call, in order. What cannot be read is `Opaque`; nothing is raised.

    `wrappers` names programs of the user's that run the command which follows them. `created` holds the files that
    the session has made, which are followed if they are run. `real` is a folder whose path is known to hold no link.
    """
    ledger = Ledger(steps, real.rstrip("/"), created)
    try:
        for call in calls:
            if isinstance(call, Shell):
                Interpreter(ledger, home, wrappers).follow(call.command, call.cwd)
            elif isinstance(call, Patch):
                ledger.patch(call.text, call.cwd)
            else:
                ledger.note(call)
    except Unreadable as problem:
        ledger.actions.append(Opaque(f"the call could not be read to its end: {problem}"))
    return ledger.actions
