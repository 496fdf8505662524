"""What consolidation makes of stored facts: candidates from scratch notes, summaries, and associations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from worldmodel.ipc.messages.learning import Association
from worldmodel.learning import novelty
from worldmodel.memory.dates import DAY
from worldmodel.memory.facts import Draft, Fact, Link, Relation, Source
from worldmodel.memory.topics import topic_of

WORKER = Source("worker", "consolidation")

STABLE_DAYS = 30
FEWEST_FOLDED = 5
MOST_FOLDED = 12
_FOLDED_LENGTH = 300
# Of each kind, in one run. The rest wait for the next.
BATCH = 20
_RELATED = 0.35
_COMMON = 20

# The others change a fact's standing, or say where it came from. That is not for a guess to do.
ASSOCIATIONS = frozenset(get_args(Relation)) - {"supersedes", "refutes", "contradicts", "derived_from"}

_WORD = re.compile(r"\w{4,}|\d+")


class Derived(NamedTuple):
    draft: Draft
    origins: tuple[str, ...]


def _words(fact: Fact) -> set[str]:
    return set(_WORD.findall(fact.text.lower()))


def _sources_of_others(links: Sequence[Link]) -> set[str]:
    return {link.target for link in links if link.relation == "derived_from"}


def candidates(facts: Sequence[Fact], links: Sequence[Link]) -> Iterator[Derived]:
    """A session's note would expire. A copy of it waits for review, and the note stays what it was."""
    used = _sources_of_others(links)
    known = {fact.id: _words(fact) for fact in facts if fact.layer != "session"}
    for fact in facts:
        is_note = fact.layer == "session" and fact.current and fact.author.role != "worker"
        if is_note and fact.id not in used and not novelty.refusal(_words(fact), known):
            known[fact.id] = _words(fact)
            about = {"kind": fact.kind, "tags": fact.tags, "files": fact.files, "evidence": fact.evidence}
            yield Derived(Draft(text=fact.text, source=WORKER, candidate=True, **about), (fact.id,))  # type: ignore[arg-type]


def summaries(facts: Sequence[Fact], links: Sequence[Link], now: float) -> Iterator[Derived]:
    """Each quotes its facts whole, so that erasing one of them finds the summary too."""
    taken = _sources_of_others(links) | {end for each in links if each.relation == "contradicts" for end in _ends(each)}
    topics: defaultdict[str, list[Fact]] = defaultdict(list)
    for fact in sorted(facts, key=lambda fact: (fact.observed_at, fact.id)):
        is_stable = fact.current and fact.verification != "disputed" and not fact.stale and fact.valid_until is None
        is_old = now - fact.observed_at > STABLE_DAYS * DAY
        is_plain = fact.layer == "project" and fact.author.role != "worker" and len(fact.text) <= _FOLDED_LENGTH
        if is_stable and is_old and is_plain and fact.id not in taken:
            topics[topic_of(fact)].append(fact)
    topics.pop("general", None)
    for topic, members in topics.items():
        if len(members) >= FEWEST_FOLDED:
            folded = members[:MOST_FOLDED]
            text = "\n".join([f"What has long held about {topic}:", *(f"- {fact.text}" for fact in folded)])
            draft = Draft(text=text, source=WORKER, candidate=True, tags=(topic, "summary"))
            yield Derived(draft, tuple(fact.id for fact in folded))


def _ends(link: Link) -> frozenset[str]:
    return frozenset((link.source, link.target))


def associations(facts: Sequence[Fact], links: Sequence[Link]) -> Iterator[Association]:
    """Each fact with the earlier one that shares most of its rare words and files, if that is enough."""
    linked = set(map(_ends, links))
    current = sorted((fact for fact in facts if fact.current and "summary" not in fact.tags), key=lambda f: f.id)
    parts = {fact.id: _words(fact) | set(fact.files) for fact in current}
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for id_, own in parts.items():
        shared = Counter(other for part in sorted(own) if len(holders[part]) < _COMMON for other in holders[part])
        for other, count in shared.most_common(1):
            if count > 1 and novelty.similarity(own, parts[other]) >= _RELATED and {id_, other} not in linked:
                yield Association(id_, "associated_with", other, f"they share {count} words or files")
        for part in own:
            holders[part].append(id_)
