"""Who is calling, and about what."""

import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import Raw, Struct, json

from worldmodel.checkout import Checkout
from worldmodel.config import PrivacySettings
from worldmodel.daemon.core import Daemon
from worldmodel.daemon.sessions import Session
from worldmodel.ipc.messages.daemon import Event, Project
from worldmodel.redaction import redact
from worldmodel.workers.events import EventLog

if TYPE_CHECKING:
    from worldmodel.guard.actions import Action
    from worldmodel.guard.verdict import Verdict
    from worldmodel.runtimes.hooks import Reply

SUMMARY_LIMIT = 500
# A secret that straddles the cut must still be seen whole.
_REDACTION_MARGIN = 4000


class Peer(Struct, frozen=True):
    """The other end of a connection, as it introduced itself."""

    runtime: str = ""
    """Empty for the user's own CLI and Python client."""
    cwd: str = "/"
    pid: int = 0
    about: Mapping[str, str] = {}


class Context:
    """One operation or one hook."""

    def __init__(self, daemon: Daemon, peer: Peer, cwd: str = "", session: str = "", *, by_agent: bool) -> None:
        self.daemon, self.peer = daemon, peer
        self.cwd = cwd or peer.cwd
        self.session_id = session
        self.by_agent = by_agent
        self.vet: Callable[[Context, object], Awaitable[None]] | None = None
        """Raises UserError for a request that this caller may not make, though other agents may."""
        self.now = time.time()
        self.checkout: Checkout = daemon.projects.checkout(self.cwd)
        self.actions: Sequence[Action] = ()
        """For a hook about a tool call, what the call does."""
        self.verdict: Verdict | None = None
        """For `BeforeCall`, what the guard said."""
        self.reply: Reply | None = None
        """For a hook, all that was said in answer, once it has been."""
        self.seconds = 0.0
        """For a hook, how long the answer took, once it has been given."""
        self.afterwards: list[Callable[[], object]] = []
        """Quick work to do once the reply has been sent."""

    @property
    def project(self) -> Project:
        return self.daemon.projects.of(self.checkout)

    @property
    def session(self) -> Session:
        return self.daemon.sessions.get(self.peer.runtime, self.session_id)

    @property
    def author(self) -> str:
        return (self.peer.runtime or "agent") if self.by_agent else "user"

    def record(self, kind: str, summary: str, outcome: str = "", body: object = None) -> None:
        """Queue an event behind the reply. The summary is redacted and cut here; text in `body` must be `Redacted`."""

        def queue() -> None:
            contacts = self.daemon.config.get(PrivacySettings).redact_contacts
            text = redact(summary[: SUMMARY_LIMIT + _REDACTION_MARGIN], contacts=contacts)[:SUMMARY_LIMIT]
            fields = Raw(json.encode(body or {}))
            event = Event(self.project.id, self.now, kind, self.peer.runtime, self.session_id, text, outcome, fields)
            self.daemon.service(EventLog).add(event)

        self.afterwards.append(queue)

    def finish(self) -> None:
        for work in self.afterwards:
            work()
