"""Which checkout a folder lies in, and what identifies its project. Read from `.git`; git itself is never run."""

import os
import re
from contextlib import suppress
from functools import cached_property

from msgspec import Struct

from worldmodel.ids import derived_id

_MARKERS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".hg", ".jj", ".svn", "pyproject.toml", "package.json")
_REMOTE = re.compile(r'^\s*\[remote\s+"([^"]*)"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]+)', re.MULTILINE | re.IGNORECASE)
_URL = re.compile(r"(?:[\w+]+://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]*@)?([^/:]+):(?!//))(.+)")


class Checkout(Struct, frozen=True, dict=True):
    """One worktree or clone of a project, or a folder with no git."""

    root: str
    """Its real path."""
    git_dir: str = ""
    """What its worktrees have in common. Empty with no git."""
    remote: str = ""
    """As `host/owner/name`, with no credentials."""
    made: int = 0
    """When git made this clone, if that can be told. Another that is later put in its place differs."""

    @cached_property
    def clone_id(self) -> str:
        return derived_id("clone", self.git_dir, str(self.made)) if self.made else ""

    @cached_property
    def local_id(self) -> str:
        return derived_id("path", self.git_dir or self.root)

    @property
    def name(self) -> str:
        return os.path.basename(self.remote or self.git_dir.removesuffix("/.git") or self.root) or "/"


def ancestors(folder: str) -> list[str]:
    """The folder and those above it, nearest first."""
    found = [folder]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found


def find_checkout(folder: str, home: str) -> Checkout:
    """The nearest repository; failing that, the outermost folder below home that looks like a project."""
    above = ancestors(os.path.realpath(folder))
    for root in above:
        if git_dir := _common_git_dir(root):
            return Checkout(root, git_dir, _remote(git_dir, root), _made(git_dir))
    too_wide = {*ancestors(home), "/tmp", "/private/tmp"}
    for root in reversed(above):
        if root not in too_wide and any(os.path.exists(f"{root}/{marker}") for marker in _MARKERS):
            return Checkout(root)
    return Checkout(above[0])


def normal_remote(url: str, root: str = "/") -> str:
    """Spell all the addresses of one repository alike."""
    if match := _URL.fullmatch(url := url.strip()):
        address = f"{match[1] or match[2]}/{match[3].strip('/')}".lower()
    else:
        address = os.path.realpath(os.path.join(root, url.removeprefix("file://"))).removesuffix("/.git")
    return address.removesuffix(".git")


def _text(path: str) -> str:
    with suppress(OSError, ValueError), open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(1 << 20).strip()
    return ""


def _common_git_dir(root: str) -> str:
    path = os.path.join(root, ".git")
    if os.path.isfile(path):
        path = os.path.join(root, _text(path).removeprefix("gitdir:").strip())
        return os.path.realpath(os.path.join(path, _text(f"{path}/commondir")))
    return path if os.path.exists(f"{path}/HEAD") else ""


def _made(git_dir: str) -> int:
    """git writes `description` once and never again."""
    with suppress(OSError):
        return os.stat(f"{git_dir}/description").st_mtime_ns
    return 0


def _remote(git_dir: str, root: str) -> str:
    remotes = dict(_REMOTE.findall(_text(f"{git_dir}/config")))
    url = remotes.get("origin") or next(iter(remotes.values()), "")
    return normal_remote(url, root) if url else ""
