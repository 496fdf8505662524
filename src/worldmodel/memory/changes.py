"""Every way in which a stored fact changes. Its text and its creation time never do."""

from collections.abc import Callable, Iterable
from typing import Literal

from msgspec.structs import replace

from worldmodel.errors import UserError
from worldmodel.memory.facts import Assertion, Evidence, Fact, Source
from worldmodel.memory.standing import sources

MAX_ASSERTIONS = 20
MAX_ITEMS = 50
"""Of a fact's tags, files, symbols and evidence, each."""

VERIFIER = "verifier"
"""The name of each verifier, as a source, begins so."""

Action = Literal["accept", "reject", "dispute", "refute"]


def _pooled(fact: Fact, assertions: Iterable[Assertion], evidence: Iterable[Evidence] = ()) -> Fact:
    """Keep each source's latest word. The result does not depend on the order in which they arrive."""
    latest = {each.source.identity: each for each in sorted([*fact.assertions, *assertions])}
    authors = latest.pop(fact.author.identity)
    others = sorted(latest.values(), key=lambda each: (each.source.role == "user", each))[1 - MAX_ASSERTIONS :]
    return replace(fact, assertions=(authors, *others), evidence=tuple(sorted({*fact.evidence, *evidence})[:MAX_ITEMS]))


def _heard(fact: Fact, source: Source, now: float, *, affirms: bool) -> Fact:
    """A clock that was set back must not let a source's earlier word outlast this one."""
    earlier = (each.at + 1e-3 for each in fact.assertions if each.source.identity == source.identity)
    return _pooled(fact, [Assertion(max([now, *earlier]), source, affirms)])


def _settled(fact: Fact, user: Source) -> Fact:
    return replace(fact, lifecycle="accepted", verification="supported", confirmed_by=fact.confirmed_by or str(user))


def corroborated(fact: Fact, again: Fact) -> Fact:
    """Fold in a fact that says the same. Only the user's word undoes a rejection or a refutation."""
    if fact.forgotten or fact.lifecycle == "superseded":
        return fact
    pooled = replace(
        _pooled(fact, again.assertions, again.evidence),
        key=fact.key or again.key,
        tags=tuple(dict.fromkeys(fact.tags + again.tags))[:MAX_ITEMS],
        files=tuple(dict.fromkeys(fact.files + again.files))[:MAX_ITEMS],
        symbols=tuple(dict.fromkeys(fact.symbols + again.symbols))[:MAX_ITEMS],
    )
    is_later = again.affirmed_at > fact.affirmed_at
    if is_later:
        pooled = replace(pooled, stale="")
    if again.settled and (is_later or fact.current):
        return _settled(pooled, again.author)
    if again.current and (fact.lifecycle == "candidate" or (fact.lifecycle == "archived" and is_later)):
        pooled = replace(pooled, lifecycle="accepted")
    if fact.verification == "unverified" and sources(pooled) > 1:
        pooled = replace(pooled, verification="supported")
    return pooled


def _refuse_unless_user(fact: Fact, source: Source, verb: str) -> None:
    if fact.settled and source.role != "user":
        raise UserError(f"The user confirmed {fact.id}, so only they can {verb} it. Dispute it, or ask them.")


def accepted(fact: Fact, source: Source, now: float) -> Fact:
    """The user's acceptance settles a fact. Anyone else can only let a candidate in."""
    if fact.verification == "refuted":
        raise UserError(f"{fact.id} was refuted, so it cannot be accepted. If it holds after all, add it again.")
    heard = replace(_heard(fact, source, now, affirms=True), stale="")
    if source.role == "user":
        return _settled(replace(heard, valid_until=None) if fact.lifecycle == "superseded" else heard, source)
    if fact.lifecycle not in ("candidate", "accepted"):
        raise UserError(f"{fact.id} is {fact.lifecycle}. Only the user can bring it back.")
    return replace(heard, lifecycle="accepted")


def rejected(fact: Fact, source: Source, now: float) -> Fact:
    _refuse_unless_user(fact, source, "reject")
    return replace(fact, lifecycle="rejected", confirmed_by="")


def disputed(fact: Fact, source: Source, now: float) -> Fact:
    heard = _heard(fact, source, now, affirms=False)
    confirmer = "" if source.role == "user" else fact.confirmed_by
    return heard if fact.verification == "refuted" else replace(heard, verification="disputed", confirmed_by=confirmer)


def refuted(fact: Fact, source: Source, now: float) -> Fact:
    _refuse_unless_user(fact, source, "refute")
    return replace(_heard(fact, source, now, affirms=False), verification="refuted", confirmed_by="")


REVIEWS: dict[Action, tuple[str, Callable[[Fact, Source, float], Fact]]] = {
    "accept": ("accepted", accepted),
    "reject": ("rejected", rejected),
    "dispute": ("disputed", disputed),
    "refute": ("refuted", refuted),
}


def verified(fact: Fact, verifier: Source, holds: bool | None, evidence: str, now: float) -> Fact:
    """A verifier's latest result takes the place of its last, and None withdraws that.

    The user set it up, so it may refute what they confirmed. It does not undo a refutation that was not its own.
    """
    others = tuple(each for each in fact.assertions if each.source != verifier)
    had_refuted = any(each.source == verifier and not each.affirms for each in fact.assertions)
    mark = f"{verifier}: "
    bare = replace(fact, assertions=others, evidence=tuple(e for e in fact.evidence if not e.ref.startswith(mark)))
    if holds is None and bare == fact:
        return fact
    if holds is not None:
        bare = _pooled(bare, [Assertion(now, verifier, holds)], [Evidence("test", mark + evidence)])
    against = [each.source for each in others if not each.affirms]
    is_vetoed = any(source.role == "user" or source.name.startswith(VERIFIER) for source in against)
    if holds is False or (fact.verification == "refuted" and bool(against) and (is_vetoed or not had_refuted)):
        return replace(bare, verification="refuted")
    if against and not holds:
        return replace(bare, verification="disputed")
    is_tested = any(each.source.name.startswith(VERIFIER) for each in bare.assertions)
    return replace(bare, verification="supported" if is_tested or fact.settled or sources(bare) > 1 else "unverified")


def noted(fact: Fact, note: str) -> Fact:
    return _pooled(fact, (), [Evidence("note", note)]) if note else fact


def superseded(fact: Fact, successor: Fact, source: Source, now: float) -> Fact:
    """It held until its successor began to."""
    _refuse_unless_user(fact, source, "replace")
    handover = successor.valid_from or successor.observed_at
    ends = handover if handover > (fact.valid_from or fact.observed_at) else now
    return replace(fact, lifecycle="superseded", valid_until=min(ends, fact.valid_until or ends))


def purged(fact: Fact) -> Fact:
    """What must stay so that no replica or old export brings it back."""
    nobody = (Assertion(0.0, Source("user")),)
    return Fact(id=fact.id, text="", created_at=0.0, observed_at=0.0, assertions=nobody, forgotten=True)


def _state(fact: Fact) -> str:
    """What revisions count. Going stale is no decision, and replicas call the user who confirmed by different names."""
    return repr(replace(fact, assertions=(), evidence=(), forgotten=False, stale="", confirmed_by="y" * fact.settled))


def revised(before: Fact, after: Fact) -> Fact:
    return after if _state(before) == _state(after) else replace(after, revision=before.revision + 1)


def merged(ours: Fact, theirs: Fact) -> Fact:
    """Join two copies of one fact. It is commutative, associative and idempotent, so replicas converge."""
    if not (ours.text and theirs.text):
        return purged(ours)
    behind, ahead = sorted((ours, theirs), key=lambda fact: (fact.revision, _state(fact), fact.confirmed_by))
    pooled = _pooled(ahead, behind.assertions, behind.evidence)
    return replace(pooled, forgotten=ours.forgotten or theirs.forgotten, stale=max(ours.stale, theirs.stale))


def is_news(fact: Fact, again: Fact) -> bool:
    """Whether a repeat in an import tells more than that the import was run again."""
    pooled = corroborated(fact, again)
    heard = {each.source.identity for each in fact.assertions}
    dated_later = again.created_at != again.observed_at > fact.affirmed_at
    is_same = replace(pooled, assertions=fact.assertions) == fact and again.author.identity in heard
    return pooled != fact and (dated_later or (fact.current and not is_same) or again.author.identity not in heard)
