"""Sharing a project's facts and constraints with a team."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from worldmodel.ipc.request import Done, Request

Text = Annotated[str, Meta(max_length=2000)]


class Team(Struct, frozen=True, kw_only=True):
    state: Literal["not joined", "connecting", "connected", "offline"]
    remote: str
    server: str = ""
    """Without the password."""
    name: str = ""
    read_only: bool = False
    problem: str = ""
    synced_at: float | None = None
    shared_facts: int
    private_facts: int
    """Those that wait for `team share`."""
    shared_constraints: int
    private_constraints: int
    teammates_constraints: int


class Synced(Struct, frozen=True):
    pushed: int
    pulled: int


class JoinTeam(Request[Team], frozen=True):
    """Share this project through a PostgreSQL database, whose schema is created or migrated."""

    url: Text
    name: Annotated[str, Meta(max_length=100)] = ""
    """What teammates see as the author. By default, the role."""
    variables: dict[str, Text] = field(default_factory=dict)
    """The caller's `PG...` environment variables, which fill in what the URL leaves out."""


class GetTeam(Request[Team], frozen=True):
    """Whether this project is in step with its team, and how much of it is shared."""


class ShareWithTeam(Request[Done], frozen=True):
    """Share constraints, and facts that no person has confirmed."""

    ids: tuple[Text, ...] = ()
    all: bool = False


class SyncTeam(Request[Synced], frozen=True):
    """Push and pull now, and return when both are done."""


class GrantTeamAccess(Request[Done], frozen=True):
    """Let a PostgreSQL role join this project."""

    role: Text
    read_only: bool = False


class LeaveTeam(Request[Done], frozen=True):
    """Stop syncing. Facts stay, and teammates' constraints go."""


class ExportConstraints(Request[Done], frozen=True):
    """Add this project's learned and added constraints to a block of its AGENTS.md."""

    ids: tuple[Text, ...] = ()
    """By default, all."""
