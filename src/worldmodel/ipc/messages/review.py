"""Checking changes that are already on disk, and trusting a checkout's linters."""

from msgspec import Struct

from worldmodel.guard.verdict import Reason
from worldmodel.ipc.request import Done, Request


class Review(Struct, frozen=True):
    files: int
    """How many had changed."""
    violations: list[Reason]
    notes: list[Reason]
    """Advice, and what is for the user to decide. These do not fail a check."""


class CheckChanges(Request[Review], frozen=True):
    """Check the staged changes, or all that the work tree has gained since it parted from a revision."""

    revision: str = ""
    """Empty for the staged changes."""
    index_file: str = ""
    """The index that git gave a hook, if it is not the usual one."""


class TrustCheckout(Request[Done], frozen=True):
    """Let this checkout's linters run, for as long as their configuration stays as it is."""

    revoke: bool = False
