"""What an HTTP token allows. Only its digest is ever kept."""

import hashlib
import secrets

from msgspec import Struct


class Grant(Struct, frozen=True):
    name: str
    """What an agent records with this token is credited to this name."""
    folders: tuple[str, ...]
    """A checkout of each project that it reaches. The first is the default."""
    all_projects: bool = False
    user: bool = False
    """It has the user's rights and not an agent's."""


def new_token() -> str:
    return f"wm_{secrets.token_urlsafe(32)}"


def digest(token: str) -> str:
    """A token is 256 random bits, so it needs no salt, and comparing digests gives nothing away by its timing."""
    return hashlib.sha256(token.encode()).hexdigest()
