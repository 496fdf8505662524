"""Keys that lead from a text to the few others that could contradict it, so that no write compares against all."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

from msgspec import Struct

from worldmodel.memory.contradictions.claims import Claim, read_claims


class Keys(Struct, frozen=True):
    """If two texts conflict, each one's `sought` shares a key with the other's `filed`.

    They are two sets so that texts that merely agree, such as thousands that mention Postgres, do not find each other.
    """

    filed: tuple[int, ...]
    sought: tuple[int, ...]


def keys(text: str) -> Keys:
    filed: set[int] = set()
    sought: set[int] = set()
    for claim in read_claims(text):
        frames = [_hash("frame", frame) for frame in claim.frames]
        filed.update(frames)
        sought.update(frames)
        # The complement of a key stands for the opposite stance on the same words.
        for stance in _stances(claim):
            filed.add(stance)
            sought.add(~stance)
    return Keys(tuple(sorted(filed)), tuple(sorted(sought)))


def _stances(claim: Claim) -> list[int]:
    if claim.denied:
        return [~_hash("statement", claim.whole)]
    stated = [_hash("statement", words) for words in {claim.whole, *claim.entailed}]
    if claim.former:
        return [*stated, ~_name(claim.former[0].key)]
    return stated + [_name(key) for key in claim.subject.union([value.key for value in claim.values])]


@lru_cache(maxsize=1 << 14)
def _name(key: str) -> int:
    return _hash("name", [key])


def _hash(purpose: str, words: Iterable[str]) -> int:
    text = "\n".join([purpose, *sorted(words)])
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)
