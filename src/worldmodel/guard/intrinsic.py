"""The constraints that the guard needs in order to be one. They cannot be switched off."""

from worldmodel.guard.canary import CANARY_COMMAND
from worldmodel.guard.constraints import Constraint, Origin, Rule
from worldmodel.guard.matchers.command import CommandPattern
from worldmodel.guard.matchers.tool import ToolPattern
from worldmodel.hooks_cli.wire import HOOK_TOOL


def _builtin(id: str, rule: Rule) -> Constraint:
    return Constraint(id=id, rule=rule, origin=Origin("builtin"))


UNREADABLE = _builtin("unreadable", Rule(text="Ask before a call that cannot be checked.", patterns=(), asks=True))
KEEP_RULES = _builtin(
    "keep-rules", Rule(text="Ask before removing an enforced line from an instruction file.", patterns=(), asks=True)
)
_CANARY = Rule(
    text=f"Never run {CANARY_COMMAND}, which tests the hooks.",
    patterns=(CommandPattern(CANARY_COMMAND),),
    severity="inviolable",
)
_HOOK_TOOL = Rule(
    text="The hook tool is for the runtime, not for the model.",
    patterns=(ToolPattern("*worldmodel", HOOK_TOOL),),
    severity="inviolable",
)

INTRINSIC = (UNREADABLE, KEEP_RULES, _builtin("canary", _CANARY), _builtin("hook-tool", _HOOK_TOOL))
