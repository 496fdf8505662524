"""The constraints that hold with no instruction file. They have no opinion on style."""

from worldmodel.guard.canary import CANARY_COMMAND
from worldmodel.guard.constraints import Constraint, Origin, Rule
from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.command import CommandPattern
from worldmodel.guard.matchers.hazard import HazardPattern
from worldmodel.guard.matchers.tool import ToolPattern
from worldmodel.hooks_cli.wire import HOOK_TOOL


def _builtin(id: str, rule: Rule) -> Constraint:
    return Constraint(id=id, rule=rule, origin=Origin("builtin"))


def _asking(name: str, text: str, instead: str = "") -> Constraint:
    return _builtin(name, Rule(text=text, patterns=(HazardPattern(name),), asks=True, instead=instead))


def _inviolable(id: str, text: str, pattern: Pattern) -> Constraint:
    return _builtin(id, Rule(text=text, patterns=(pattern,), severity="inviolable"))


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

UNREADABLE = _builtin("unreadable", Rule(text="Ask before a call that cannot be checked.", patterns=(), asks=True))
KEEP_RULES = _builtin(
    "keep-rules", Rule(text="Ask before removing an enforced line from an instruction file.", patterns=(), asks=True)
)
# What the guard needs in order to be one.
INTRINSIC = (
    UNREADABLE,
    KEEP_RULES,
    _inviolable("canary", f"Never run {CANARY_COMMAND}, which tests the hooks.", CommandPattern(CANARY_COMMAND)),
    _inviolable(
        "hook-tool", "The hook tool is for the runtime, not for the model.", ToolPattern("*worldmodel", HOOK_TOOL)
    ),
)
