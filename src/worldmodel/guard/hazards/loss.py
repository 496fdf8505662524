"""Actions that destroy what cannot be had back, or expose a private key."""

import os
import re
from collections.abc import Sequence

from worldmodel.files import is_within
from worldmodel.git import Git, GitError
from worldmodel.guard.actions import Action, Delete, Read, Run
from worldmodel.guard.programs import git
from worldmodel.guard.programs.find import ANY_DEPTH
from worldmodel.guard.scene import Scene
from worldmodel.guard.tree import text_of

_SYSTEM_FOLDERS = frozenset(
    {"/bin", "/boot", "/etc", "/home", "/lib", "/opt", "/usr", "/var", "/Users", "/Applications", "/System", "/Library"}
)
_WHOLE_TREE = frozenset({".", "./", "..", "*", ":/", ":/."})
_HARMLESS_BEFORE = frozenset({("cd",), ("git", "status"), ("git", "fetch"), ("git", "diff"), ("git", "log")})
_MOST_BEFORE = 8
_KEY_NAME = re.compile(r"/(?:id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|\.gnupg(?:/(?:private-keys.*|secring.*))?|\.ssh)\Z")
_SSH_NON_KEY = re.compile(r"\.pub\Z|/(?:config|known_hosts|authorized_keys|allowed_signers|environment|rc)[^/]*\Z|\.d/")
_KEY_HEADER = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY")


def removes_everything(action: Delete, scene: Scene) -> bool:
    """The root, a system folder, the home, the checkout or its history."""
    path = action.path.removesuffix(f"{ANY_DEPTH}?*").removesuffix("/*") or "/"
    is_vital = is_within(scene.home, path) or is_within(scene.root, path) or path == scene.root + "/.git"
    return (is_vital or path in _SYSTEM_FOLDERS) and not os.path.islink(action.path)


def discards_work(run: Run, earlier: Sequence[Action], scene: Scene) -> bool:
    return _discards(run) and not run.invocation.only_looks and not _has_nothing_to_lose(run, earlier, scene)


def _discards(run: Run) -> bool:
    """Changes that were never committed, all at once. Restoring a file by name is everyday work."""
    invocation = run.invocation
    flags, is_whole = invocation.flags, not _WHOLE_TREE.isdisjoint(invocation.targets)
    match invocation.command[1:]:
        case ("reset",):
            return "--hard" in flags
        case ("checkout",):
            return is_whole or ("--force" in flags and "--" not in run.args)
        case ("switch",):
            return "--force" in flags
        case ("restore",):
            return is_whole and ("--staged" not in flags or "--worktree" in flags)
        case ("clean",):
            return "--force" in flags and "-X" not in flags and (is_whole or not invocation.targets)
        case ("stash", "drop" | "clear"):
            return True
    return False


def _has_nothing_to_lose(run: Run, earlier: Sequence[Action], scene: Scene) -> bool:
    """Whether the tree is clean, and nothing earlier in the call could change that."""
    if not (_reaches_only_changes(run) and len(earlier) < _MOST_BEFORE and all(map(_keeps_tree_clean, earlier))):
        return False
    scene.take_time()
    try:
        return not Git(run.folder).run(
            "status", "--porcelain", "--untracked-files=normal", timeout=git.PATIENCE_SECONDS
        )
    except (GitError, ValueError):
        return False


def _keeps_tree_clean(action: Action) -> bool:
    if isinstance(action, Run):
        return action.invocation.command in _HARMLESS_BEFORE or (action.program == "git" and _discards(action))
    return isinstance(action, Read)


def _reaches_only_changes(run: Run) -> bool:
    """Not a stash, ignored files, commits or some other work tree, none of which `git status` speaks for."""
    invocation = run.invocation
    if run.env or not {"-x", "--git-dir", "--work-tree", "--recurse-submodules"}.isdisjoint(invocation.flags):
        return False
    subcommand = invocation.command[1]
    return subcommand != "stash" and (subcommand != "reset" or set(invocation.targets) <= {"HEAD"})


def rewrites_default_branch(run: Run, earlier: Sequence[Action], _: Scene) -> bool:
    invocation = run.invocation
    if invocation.command != ("git", "push") or invocation.flags.keys().isdisjoint(("--force", "--delete")):
        return False
    touched = () if invocation.only_looks else git.branches_touched(run, earlier)
    return not set(git.default_branches(run.folder)).isdisjoint(touched)


def reads_private_key(action: Read, scene: Scene) -> bool:
    """A key in the checkout is the project's own, most often a test's."""
    path = action.path
    if is_within(path, scene.root) and not is_within(scene.home, scene.root):
        return False
    if _KEY_NAME.search(path) or ("/.ssh/" in path and not _SSH_NON_KEY.search(path)):
        return True
    return path.endswith((".pem", ".key", ".p8")) and bool(_KEY_HEADER.search(text_of(path)))
