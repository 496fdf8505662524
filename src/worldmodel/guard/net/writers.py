"""Whose is a change that was made while a program ran?"""

import re
from collections.abc import Collection, Sequence
from typing import Literal

from worldmodel.guard.actions import Action, Opaque, Run, UseTool, Write
from worldmodel.guard.constraints import Constraint
from worldmodel.guard.matchers.path import PathPattern
from worldmodel.guard.programs.tables import SHELLS, word_set
from worldmodel.guard.steps import counts_as, is_script, performs, runs_in

Blame = Literal["agent", "unsure", "nobody"]
"""`unsure` may be the user. `nobody` was approved, came from another commit, or is a generator's proper output."""

_INTERPRETERS = SHELLS | word_set("python ipython node ruby irb perl php awk")
# These write nothing, or nothing but what `unfold` has reported.
_INERT = word_set(
    "cd ls cat head tail grep rg ag find fd wc echo printf pwd which stat file diff sort uniq cut tr jq tree du sleep "
    "true false test [ date env export set sed cp mv rm mkdir touch tee ln chmod gh"
)
_PACKAGE_MANAGERS = word_set("npm pnpm yarn bun uv pip poetry pdm cargo go bundle composer dotnet mix pod flutter")
_TASK_RUNNERS = word_set("make just task mise mvn mvnw gradle gradlew bazel turbo nx rake")
_GIT_WRITES = word_set("apply am mv rm")
_GIT_BRINGS_COMMITS = word_set("pull merge rebase checkout switch restore reset stash revert cherry-pick bisect")
_GENERATING = re.compile(
    r"gen\b|\bgen|build|compile|migrat|scaffold|create|init|sync|update|upgrade|install|lock|vendor|release|version"
    r"|changeset|protoc|\bbuf\b|sqlc|prisma|swagger|openapi|shadcn|extract|snapshot"
)
_OUTPUT_PATH = re.compile(
    r"[/._-](?:gen|generated|dist|build|out|vendor|migrations|snapshots|lock|pb|pb2|min|g)[/._-]|\.(?:lock|sum|snap)$"
)
_ABOUT_OUTPUT = re.compile(r"(?i)generat|\bbuil[dt]|by hand|manually|directly|output")
_EDITING_TOOL = re.compile(
    r"(?i)write|edit|replace|insert|rename|patch|refactor|shell|terminal|(?:create|move|delete).*file"
)
_QUOTED = re.compile(r"`([^`\n]+)`")


def blame_for(run: Run, path: str, constraint: Constraint, written: Collection[str]) -> Blame:
    """`path` is from the checkout's root. `written` holds the files that the agent was seen to write."""
    verb = "".join(run.invocation.operands[:1])
    if run.program == "git":
        brings_commits = verb in _GIT_BRINGS_COMMITS and run.invocation.flags.keys().isdisjoint(("-b", "--create"))
        return "nobody" if brings_commits else "agent" if verb in _GIT_WRITES else "unsure"
    if is_inert(run):
        return "unsure"
    if _is_interpreter(run) or (is_script(run) and any(each.endswith(f"/{run.program}") for each in written)):
        return "agent"
    words = f"{constraint.rule.text} {constraint.rule.instead}"
    ways = [way for text in _QUOTED.findall(words) if " " in text or text[:2] == "./" for way in runs_in(text)]
    if any(counts_as(run, way) for way in ways) or (is_script(run) and run.program in words):
        return "nobody"
    is_runner = run.program in _PACKAGE_MANAGERS or run.program in _TASK_RUNNERS
    names_a_task = verb == "run" or (run.program in _TASK_RUNNERS and verb != "")
    names = " ".join((run.program, *run.invocation.operands[:3])).replace("_", " ")
    if _GENERATING.search(names) or (is_runner and not names_a_task):
        # A build may start the rule's generator. Any other program, where the rule names one, is not the way.
        if _is_output(path, words, constraint) and (is_runner or not ways):
            return "nobody"
        return "unsure" if is_runner else "agent"
    checks = not is_script(run) and any(performs(run, task) for task in ("test", "lint", "format", "typecheck"))
    return "unsure" if checks else "agent"


def is_inert(run: Run) -> bool:
    return run.program in _INERT


def is_unread(action: Action) -> bool:
    """Whether it may change any file: it could not be read, or is an MCP tool whose name says that it edits."""
    return isinstance(action, Opaque) or (isinstance(action, UseTool) and bool(_EDITING_TOOL.search(action.tool)))


def may_write_unseen(actions: Sequence[Action]) -> bool:
    return any(
        (isinstance(action, Run) and not is_inert(action) and action.program != "git")
        or (isinstance(action, Write) and action.content is None and not action.replacements)
        or is_unread(action)
        for action in actions
    )


def takes_input(run: Run) -> bool:
    """Whether this is a shell or an interpreter that waits to be typed into."""
    return _is_interpreter(run) and not run.invocation.operands and "code" not in run.invocation.flags


def _is_interpreter(run: Run) -> bool:
    return run.invocation.names[-1] in _INTERPRETERS


def _is_output(path: str, words: str, constraint: Constraint) -> bool:
    on_paths = [pattern for pattern in constraint.rule.patterns if isinstance(pattern, PathPattern)]
    said_so = any(pattern.by_hand or _ABOUT_OUTPUT.search(words) for pattern in on_paths)
    return said_so or _OUTPUT_PATH.search(f"/{path}") is not None
