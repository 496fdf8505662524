"""Finding values in a payload by where a runtime is said to put them."""

from contextlib import suppress
from functools import cache
from typing import Any, Self

import msgspec

from worldmodel.runtimes.payload import decode_json

_anything = msgspec.json.Decoder()


@cache
def _paths(places: str) -> list[list[str]]:
    return [[step for step in place.split(".") if step] for place in places.split()]


def _opened(value: Any) -> Any:
    """Several runtimes send an object as the text of its JSON."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        with suppress(ValueError):
            return decode_json(_anything, value)
    return value


class Fields:
    """`places` are dotted paths, parted by spaces, and the first that holds a value counts. `.` is the whole."""

    def __init__(self, value: Any) -> None:
        self.value = _opened(value)

    @classmethod
    def read(cls, payload: bytes) -> Self:
        """Raises ValueError."""
        if not isinstance(value := decode_json(_anything, payload), dict):
            raise ValueError("it is not a JSON object")
        return cls(value)

    def find(self, places: str, kind: type | tuple[type, ...] = object) -> Any:
        """An empty string counts only if nothing else is there."""
        empty = None
        for path in _paths(places):
            value = self.value
            for step in path:
                value = _opened(value)
                if isinstance(value, list) and step == "0":
                    value = value[0] if value else None
                else:
                    value = value.get(step) if isinstance(value, dict) else None
            if value is not None and isinstance(value, kind):
                if value != "":
                    return value
                empty = value
        return empty

    def text(self, places: str) -> str:
        return self.find(places, str) or ""

    def each(self, places: str) -> list["Fields"]:
        """The items of a list. Anything else is a list of one, and what is absent stands for the whole."""
        found = _opened(self.find(places))
        if found is None:
            found = self.value
        return [Fields(item) for item in (found if isinstance(found, list) else [found])]
