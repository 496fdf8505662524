"""A document's path. Every part ends in a slash, so the namespace `a` never takes in `ab`."""

from urllib.parse import quote, unquote


def path_of(*parts: object) -> str:
    return "".join(f"{quote(str(part), safe='')}/" for part in parts)


def parts_of(path: str) -> tuple[str, ...]:
    return tuple(map(unquote, path.split("/")[:-1]))
