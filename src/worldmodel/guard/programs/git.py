"""What a git or gh command means: its branches, its message and the paths that it stages.

The repository is read from its files where that can be done, since spawning git costs many times a whole check.
"""

import os
from collections.abc import Sequence

from worldmodel.files import is_within
from worldmodel.git import Git, GitError
from worldmodel.guard.actions import Action, Delete, Run, Write
from worldmodel.guard.programs.invocation import UNKNOWN
from worldmodel.guard.tree import can_exist, text_of

LOOK_BACK = 200
"""How many earlier actions of a call are searched for a switch of branch or a message's file."""
PATIENCE_SECONDS = 1
"""How long a check waits for git, where only git can tell."""
_USUAL_DEFAULTS = ("main", "master", "trunk")
_UNSTAGING = frozenset({"reset", "restore", "rm", "stash", "checkout", "clean"})
_NAMING_FLAGS = ("-b", "--create", "--orphan")
_MESSAGE_FLAGS = ("--title", "--subject", "--message", "--body", "--notes")
_MESSAGE_FILE_FLAGS = ("--file", "--body-file", "--notes-file")


def checkout_of(folder: str, below: str = "") -> str:
    """The top folder of the checkout that holds this one, if that is below some other folder. Otherwise nothing."""
    while len(folder) > len(below) and can_exist(folder):
        if os.access(f"{folder}/.git", os.F_OK):
            return folder
        folder = folder.rpartition("/")[0]
    return ""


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


def files_added(run: Run) -> list[str]:
    """Those of a `git add` that names nothing but files, so that git need not be asked."""
    paths = [os.path.normpath(os.path.join(run.folder, name)) for name in run.invocation.targets]
    return paths if run.invocation.command == ("git", "add") and all(map(os.path.isfile, paths)) else []


def staged_by(run: Run, earlier: Sequence[Action]) -> list[str]:
    """The files that a `git add` would stage or a `git commit` would record, less deletions. It blocks on git."""
    if any(map(_changes_what_is_staged, earlier)):
        return []
    deleted = [action.path for action in earlier if isinstance(action, Delete)]
    return [path for path in _staged_by(run, earlier) if not any(is_within(path, gone) for gone in deleted)]


def _changes_what_is_staged(action: Action) -> bool:
    """In a way that git cannot be asked about until it has happened."""
    if isinstance(action, Run):
        return action.program == "git" and not _UNSTAGING.isdisjoint(action.invocation.command[1:2])
    return isinstance(action, Write) and action.path.endswith(("/.gitignore", "/info/exclude"))


def _staged_by(run: Run, earlier: Sequence[Action]) -> list[str]:
    flags, named = run.invocation.flags, run.invocation.targets
    is_add = run.invocation.command == ("git", "add")
    takes_new = is_add and "--update" not in flags
    takes_changed = bool(named) or "--all" in flags or "--update" in flags
    options = ("--porcelain", "--no-renames", f"--untracked-files={'all' if takes_new else 'no'}")
    git, top = Git(run.folder), checkout_of(run.folder)
    try:
        ignored = ["--ignored"] * ("--force" in flags)
        rows = git.names("status", *options, *ignored, "--", *named, timeout=PATIENCE_SECONDS)
    except (GitError, ValueError):
        return []
    # A row's first letter is the file's state in the index, and the second its state in the work tree.
    paths = [f"{top}/{row[3:]}" for row in rows if row[1] not in " D"] if takes_changed else []
    if not is_add:
        return paths + [f"{top}/{row[3:]}" for row in rows if row[0] not in " D"]
    places = [os.path.normpath(os.path.join(run.folder, name)) for name in named] or [top]
    written = [a.path for a in earlier if isinstance(a, Write) and any(is_within(a.path, place) for place in places)]
    return paths + (_not_ignored(git, written) if takes_new and takes_changed and written else [])


def _not_ignored(git: Git, paths: list[str]) -> list[str]:
    try:
        listed = git.run("check-ignore", "-z", "--stdin", stdin=os.fsencode("\0".join(paths)), timeout=PATIENCE_SECONDS)
    except (GitError, ValueError):  # It fails when none is ignored.
        return paths
    return sorted(set(paths) - set(os.fsdecode(listed).split("\0")))


def message_of(run: Run, earlier: Sequence[Action]) -> str | None:
    """A commit's message, or a pull request's title and body. None if the command gives none."""
    flags = run.invocation.flags
    paragraphs = [text for flag in _MESSAGE_FLAGS for text in flags.get(flag, ())]
    paragraphs += [_file_text(path, run, earlier) for flag in _MESSAGE_FILE_FLAGS for path in flags.get(flag, ())]
    has_title = run.invocation.operands[1:2] not in (["comment"], ["review"])
    if has_title and "--title" not in flags and ("--body" in flags or "--body-file" in flags):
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
