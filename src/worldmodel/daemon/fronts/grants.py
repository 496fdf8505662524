"""HTTP tokens, and what keeps a caller within its projects. Only a token's digest is ever kept."""

import hashlib
import os
import secrets

from worldmodel.daemon.context import Context
from worldmodel.daemon.services.facts import Facts
from worldmodel.errors import UserError
from worldmodel.files import is_within
from worldmodel.ipc.messages.codebase import IngestPrReviews, PromoteConstraint
from worldmodel.ipc.messages.http import Grant
from worldmodel.ipc.messages.memory import LinkFacts, RecordFact, ResolveContradiction, ReviewFact

__all__ = ["Grant", "confine", "digest", "new_token"]


def new_token() -> str:
    return f"wm_{secrets.token_urlsafe(32)}"


def digest(token: str) -> str:
    """A token is 256 random bits, so it needs no salt, and comparing digests gives nothing away by its timing."""
    return hashlib.sha256(token.encode()).hexdigest()


async def confine(context: Context, request: object) -> None:
    """Refuse what would read or change anything beyond this project. The user layer is seen by every project."""
    beyond = isinstance(request, PromoteConstraint) or (isinstance(request, IngestPrReviews) and bool(request.repo))
    beyond |= isinstance(request, RecordFact) and request.layer == "user"
    for path in filter(None, [getattr(request, "file_path", ""), *getattr(request, "file_paths", ())]):
        beyond |= "\0" in path or not is_within(
            os.path.realpath(os.path.join(context.cwd, path)), context.checkout.root
        )
    for id_ in _changed_facts(request):
        beyond |= (await context.daemon.service(Facts).find(context.project.id, id_)).layer == "user"
    if beyond:
        raise UserError("That reaches beyond the projects that this token was made for.")


def _changed_facts(request: object) -> list[str]:
    match request:
        case ReviewFact():
            return [request.id]
        case ResolveContradiction():
            return [request.fact_a_id, request.fact_b_id]
        case LinkFacts():
            return [request.source, request.target]
        case RecordFact():
            return [link.target for link in request.links if link.relation in ("supersedes", "refutes")]
    return []
