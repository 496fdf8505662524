"""The constraints that hold with no instruction file. They only ever ask, and have no opinion on style."""

from worldmodel.guard.constraints import Constraint, Origin, Rule
from worldmodel.guard.matchers.hazard import HazardPattern


def _asking(name: str, text: str, instead: str = "") -> Constraint:
    rule = Rule(text=text, patterns=(HazardPattern(name),), asks=True, instead=instead)
    return Constraint(id=name, rule=rule, origin=Origin("builtin"))


SAFETY = (
    _asking("remove-everything", "Ask before deleting the root, a system folder, the home or the whole checkout."),
    _asking("discard-work", "Ask before discarding uncommitted work.", "restore the files that you changed, by name"),
    _asking("force-push-default", "Ask before force-pushing or deleting the default branch."),
    _asking("read-private-key", "Ask before reading a private key."),
)

SELF_PROTECTION = (
    _asking("loosen", "Only the user loosens the guard, or records something in their own name."),
    _asking("forge-approval", "Only the user gives an approval, or starts an agent with its hooks off."),
    _asking("edit-state", "Ask before changing worldmodel's own files."),
    _asking("edit-hooks", "Ask before changing the settings that hold an agent's hooks."),
)
