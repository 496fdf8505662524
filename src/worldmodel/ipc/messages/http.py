"""The HTTP front and its tokens."""

from msgspec import Struct

from worldmodel.ipc.request import Done, Request


class Grant(Struct, frozen=True):
    """What a token allows."""

    name: str
    """What an agent records with this token is credited to this name."""
    folders: tuple[str, ...]
    """A checkout of each project that it reaches. The first is the default."""
    all_projects: bool = False
    user: bool = False
    """It has the user's rights and not an agent's."""


class NewToken(Struct, frozen=True):
    token: str
    grant: Grant


class Tokens(Struct, frozen=True):
    tokens: list[Grant]


class HttpState(Struct, frozen=True):
    url: str
    """Empty while it is off."""
    tokens: int


class CreateToken(Request[NewToken], frozen=True):
    """Make a token for HTTP callers. It is shown this once."""

    name: str
    folders: tuple[str, ...] = ()
    all_projects: bool = False
    user: bool = False


class ListTokens(Request[Tokens], frozen=True):
    """List what each token allows."""


class RevokeToken(Request[Done], frozen=True):
    """End a token at once."""

    name: str


class ApplyHttpSettings(Request[HttpState], frozen=True):
    """Start, move or stop the HTTP front as the settings say, and tell where it is."""
