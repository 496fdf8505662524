"""A document's path. Every part ends in a slash, so the namespace `a` never takes in `ab`."""

from functools import lru_cache
from urllib.parse import quote, unquote

_quoted = lru_cache(1024)(quote)


def path_of(*parts: object) -> str:
    return "".join(f"{_quoted(str(part), safe='')}/" for part in parts)


def parts_of(path: str) -> tuple[str, ...]:
    return tuple(map(unquote, path.split("/")[:-1]))
