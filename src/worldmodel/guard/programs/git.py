"""What a git or gh command means: its branches, its message and the paths that it stages.

The repository is read from its files. Spawning git would cost many times a whole check.
"""

import os
from collections.abc import Sequence

from worldmodel.guard.actions import Action, Run, Write
from worldmodel.guard.programs.invocation import UNKNOWN
from worldmodel.guard.tree import text_of

LOOK_BACK = 200
"""How many earlier actions of a call are searched for a switch of branch or a message's file."""
_USUAL_DEFAULTS = ("main", "master", "trunk")
_NAMING_FLAGS = ("-b", "--create", "--orphan")
_MESSAGE_FLAGS = ("--title", "--subject", "--message", "--body", "--notes")
_MESSAGE_FILE_FLAGS = ("--file", "--body-file", "--notes-file")


def checkout_of(folder: str) -> str:
    """The top folder of the checkout that holds this one, or nothing."""
    while folder and not os.path.lexists(f"{folder}/.git"):
        folder = folder.rpartition("/")[0]
    return folder


def _git_file(folder: str, name: str, *, shared: bool = False) -> str:
    """A file of the repository. Worktrees have their own HEAD, and share the rest."""
    checkout = checkout_of(folder)
    if not checkout:
        return ""
    git_dir = f"{checkout}/.git"
    if pointer := text_of(git_dir):
        git_dir = os.path.join(checkout, pointer.removeprefix("gitdir:").strip())
        if shared:
            git_dir = os.path.join(git_dir, text_of(f"{git_dir}/commondir").strip())
    return text_of(f"{git_dir}/{name}").strip()


def default_branches(folder: str) -> tuple[str, ...]:
    head = _git_file(folder, "refs/remotes/origin/HEAD", shared=True)
    return (head.removeprefix("ref: refs/remotes/origin/"), *_USUAL_DEFAULTS) if head else _USUAL_DEFAULTS


def new_branch(run: Run) -> str:
    """The name of the branch that the run creates, or renames one to. Nothing if it does neither."""
    invocation = run.invocation
    if invocation.command[1:2] in (("checkout",), ("switch",), ("worktree",)):
        return next((name for flag in _NAMING_FLAGS for name in invocation.flags.get(flag, ())), "")
    if invocation.command[1:] != ("branch",) or invocation.only_looks:
        return ""
    if "--move" in invocation.flags or "--copy" in invocation.flags:
        return invocation.targets[-1]
    return "" if invocation.flags.keys() - {"cd", "--force", "--track", "--no-track"} else invocation.targets[0]


def current_branch(run: Run, earlier: Sequence[Action]) -> str:
    """The branch that is checked out once the earlier actions of the call have happened."""
    for action in reversed(earlier):
        if not isinstance(action, Run) or action.program != "git":
            continue
        switches = action.invocation.command[1:] in (("checkout",), ("switch",)) and "--" not in action.args
        if switches and checkout_of(action.folder) == checkout_of(run.folder):
            name = new_branch(action) or next(iter(action.invocation.targets), "")
            if name and (new_branch(action) or not os.path.isfile(f"{action.folder}/{name}")) and name != ".":
                return name
    return _git_file(run.folder, "HEAD").removeprefix("ref: refs/heads/")


def branches_touched(run: Run, earlier: Sequence[Action]) -> list[str]:
    """The branches that a push writes to, or else the one that is checked out."""
    invocation = run.invocation
    if invocation.command != ("git", "push"):
        return [current_branch(run, earlier)]
    if "--all" in invocation.flags:
        return list(default_branches(run.folder))
    refspecs = invocation.targets[1:] or ([] if "--tags" in invocation.flags else ["HEAD"])
    names = dict.fromkeys(refspec.rpartition(":")[2].removeprefix("refs/heads/") for refspec in refspecs)
    return [current_branch(run, earlier) if name in ("HEAD", "@") else name for name in names]


def message_of(run: Run, earlier: Sequence[Action]) -> str | None:
    """A commit's message, or a pull request's title and body. None if the command gives none."""
    flags = run.invocation.flags
    paragraphs = [text for flag in _MESSAGE_FLAGS for text in flags.get(flag, ())]
    paragraphs += [_file_text(path, run, earlier) for flag in _MESSAGE_FILE_FLAGS for path in flags.get(flag, ())]
    if "--title" not in flags and ("--body" in flags or "--body-file" in flags):
        paragraphs.insert(0, UNKNOWN)
    trailers = [trailer.replace("=", ": ", ":" not in trailer) for trailer in flags.get("--trailer", ())]
    trailers += ["Signed-off-by: the committer <committer@example.com>"] * ("--signoff" in flags)
    if not paragraphs:
        return "\n\n".join((UNKNOWN, *trailers)) if trailers else None
    return "\n\n".join((*paragraphs, *trailers)).strip()


def _file_text(path: str, run: Run, earlier: Sequence[Action]) -> str:
    if path in ("-", "/dev/stdin"):
        return run.stdin
    path = os.path.normpath(os.path.join(run.folder, path))
    for action in reversed(earlier):
        if isinstance(action, Write) and action.path == path:
            return UNKNOWN * action.append + (action.content or UNKNOWN)
    return text_of(path) or UNKNOWN
