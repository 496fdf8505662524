"""The patterns of the built-in constraints. Each names some tests in `worldmodel.guard.hazards`."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from msgspec import Struct

from worldmodel.guard.actions import FILE_ACTIONS, Action, Delete, Read, Run, Write
from worldmodel.guard.hazards import loosening, loss
from worldmodel.guard.matchers.base import BasePattern, Hit
from worldmodel.guard.programs.git import LOOK_BACK
from worldmodel.guard.scene import Scene

_RunTest = Callable[[Run, Sequence[Action], Scene], bool]
_FileTest = Callable[[Any, Scene], bool]
_ANY_PROGRAM = "*"
_OUR_COMMAND = ("worldmodel", "worldmodel.cli", "worldmodel.__main__")
_VERBS = {Write: "writes", Delete: "deletes", Read: "reads"}


class _Hazard(Struct, frozen=True):
    description: str
    runs: Sequence[tuple[Collection[str], _RunTest]] = ()
    """Each test, after the programs that it is about."""
    files: Sequence[tuple[Collection[type], _FileTest]] = ()


_HAZARDS = {
    "remove-everything": _Hazard(
        "deleting the root, a system folder, the home or the checkout", files=[([Delete], loss.removes_everything)]
    ),
    "discard-work": _Hazard("discarding all uncommitted work, or a stash", [(["git"], loss.discards_work)]),
    "force-push-default": _Hazard(
        "force-pushing or deleting the default branch", [(["git"], loss.rewrites_default_branch)]
    ),
    "read-private-key": _Hazard("reading a private key outside the checkout", files=[([Read], loss.reads_private_key)]),
    "loosen": _Hazard(
        "running a worldmodel command that is the user's alone",
        [
            (_OUR_COMMAND, loosening.runs_users_command),
            (["python"], loosening.calls_our_code),
            (loosening.REMOVERS, loosening.removes_us),
        ],
    ),
    "forge-approval": _Hazard(
        "handing the hook client or another agent an approval",
        [
            (["worldmodel-hook", "worldmodel.hooks_cli.hook"], loosening.feeds_hook_client),
            (_OUR_COMMAND, loosening.feeds_relay),
            (loosening.AGENTS, loosening.misleads_nested_agent),
        ],
    ),
    "edit-state": _Hazard(
        "changing worldmodel's own files",
        [([_ANY_PROGRAM], loosening.opens_state)],
        [([Write, Delete], loosening.edits_state)],
    ),
    "edit-hooks": _Hazard(
        "changing a runtime's hook settings", files=[([Write, Delete], loosening.edits_hook_settings)]
    ),
}


class HazardPattern(BasePattern, frozen=True, tag="hazard"):
    name: str

    def __post_init__(self) -> None:
        if self.name not in _HAZARDS:
            raise ValueError(f"there is no hazard named {self.name}")

    def describe(self) -> str:
        return _HAZARDS[self.name].description


class HazardMatcher:
    sees = frozenset[type]({Run, Write, Delete, Read})

    def __init__(self, patterns: Sequence[HazardPattern]) -> None:
        self._runs: dict[str, list[tuple[int, _RunTest]]] = {_ANY_PROGRAM: []}
        self._files: dict[type, list[tuple[int, _FileTest]]] = {}
        for index, pattern in enumerate(patterns):
            hazard = _HAZARDS[pattern.name]
            for programs, run_test in hazard.runs:
                for program in programs:
                    self._runs.setdefault(program, []).append((index, run_test))
            for kinds, file_test in hazard.files:
                for kind in kinds:
                    self._files.setdefault(kind, []).append((index, file_test))
        for program in self._runs.keys() - {_ANY_PROGRAM}:
            self._runs[program] += self._runs[_ANY_PROGRAM]

    def hits(self, actions: Sequence[Action], scene: Scene) -> Iterator[Hit]:
        for position, action in enumerate(actions):
            if isinstance(action, Run):
                earlier = actions[max(position - LOOK_BACK, 0) : position]
                for index, test in self._runs.get(action.invocation.names[-1]) or self._runs[_ANY_PROGRAM]:
                    if test(action, earlier, scene):
                        yield Hit(index, action, f"runs `{action}`")
            elif isinstance(action, FILE_ACTIONS):
                for index, file_test in self._files.get(type(action), ()):
                    if file_test(action, scene):
                        yield Hit(index, action, f"{_VERBS[type(action)]} `{action.path[:200]}`")
