"""Comparing and hashing names."""

import re
from zlib import crc32

_WORD_BYTES = bytes(byte if byte > 127 or chr(byte).isalnum() or byte in b"_$" else 32 for byte in range(256))
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def word_hashes(content: bytes) -> set[int]:
    """Hashes stand in for the words, which may be secrets."""
    return set(map(crc32, set(content.translate(_WORD_BYTES).split())))


def word_hash(name: str) -> int:
    return crc32(name.encode(errors="replace"))


def fold(name: str) -> str:
    """The same for `getUser`, `get_user` and `GET_USER`."""
    return name.replace("_", "").lower()


def spellings(name: str) -> tuple[str, str]:
    """The keys under which a name is sorted: forwards and backwards."""
    folded = fold(name)
    return f">{folded}", f"<{folded[::-1]}"


def package_key(name: str) -> str:
    return name.lower().replace("-", "_")


def module_key(path: str) -> str:
    """A module's path from its last part to its first, so that modules which end alike sort together."""
    return "/".join(part for part in reversed(path.replace("-", "_").split("/")) if part != "src")


def parts_of(name: str) -> list[str]:
    return [part.lower() for part in _NAME_PART.findall(name)]


def pairs(folded: str) -> set[tuple[str, str]]:
    return set(zip(f"^{folded}", f"{folded}$", strict=True))


def closest(name: str, candidates: set[str], limit: int, floor: float = 0.6) -> list[str]:
    """The candidates that share most pairs of letters with the name."""
    wanted = pairs(fold(name))
    scored = []
    for candidate in candidates:
        found = pairs(fold(candidate))
        likeness = 2 * len(wanted & found) / (len(wanted) + len(found))
        if likeness >= floor:
            scored.append((-likeness, candidate))
    return [candidate for _, candidate in sorted(scored)[:limit]]
