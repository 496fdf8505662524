"""Which checkouts a call reaches into, and so whose rules judge each of its actions."""

import os
from collections.abc import Iterable, Sequence

from msgspec import Struct

from worldmodel.checkout import Checkout
from worldmodel.daemon.context import Context
from worldmodel.files import is_within
from worldmodel.guard.actions import Action, Run, folder_of
from worldmodel.guard.irreversible import is_irreversible
from worldmodel.guard.programs.git import checkout_of
from worldmodel.guard.tree import exists


class Reach(Struct):
    """The part of a call that one checkout judges."""

    checkout: Checkout
    actions: list[Action] = []
    folders: set[str] = set()


def reaches(context: Context, actions: Sequence[Action]) -> Iterable[Reach]:
    """The session's checkout judges each action, and so does another that the action reaches into.

    A command that runs in an unrelated repository is that repository's business alone, unless it cannot be undone.
    """
    own, root = Reach(context.checkout), context.checkout.root
    found = {root: own}
    others: dict[str, Checkout | None] = {root: None}
    for action in actions:
        folder = folder_of(action) or root
        if folder not in others:
            others[folder] = _other_checkout(context, folder)
            own.folders.add(folder)
        if other := others[folder]:
            reach = found.setdefault(other.root, Reach(other))
            reach.folders.add(folder)
            reach.actions.append(action)
            if isinstance(action, Run) and _is_unrelated(context, other) and not is_irreversible(action):
                continue
        own.actions.append(action)
    return found.values()


def _other_checkout(context: Context, folder: str) -> Checkout | None:
    root, projects = context.checkout.root, context.daemon.projects
    if is_within(folder, root):
        top = checkout_of(folder, below=root)
    elif context.vet:
        return None  # A token that is tied to this project must not be told another's rules.
    else:
        top = checkout_of(os.path.realpath(folder) if exists(folder) else folder)
    if not top or (other := projects.checkout(top)).root == root:
        return None
    return other if other.git_dir and not projects.is_ignored(other) else None


def _is_unrelated(context: Context, other: Checkout) -> bool:
    """It is no worktree, clone or submodule of the session's project, and holds neither that nor the home."""
    root, daemon = context.checkout.root, context.daemon
    if is_within(other.root, root) or is_within(root, other.root) or is_within(daemon.home, other.root):
        return False
    return daemon.projects.of(other).id != context.project.id
