"""Reading what runtimes send."""

import os
import re
from typing import TypeVar

import msgspec

T = TypeVar("T")

_ESCAPES = re.compile(rb"(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)")


def without_halves(document: bytes) -> bytes:
    """JavaScript cuts text between the halves of an emoji and escapes what is left, which JSON parsers refuse."""
    if b"\\ud" not in document and b"\\uD" not in document:
        return document
    return _ESCAPES.sub(lambda found: rb"\ufffd" if found[1] else found[0], document)


def decode_json(decoder: msgspec.json.Decoder[T], data: bytes | str | msgspec.Raw) -> T:
    """Raises ValueError. A call whose text is damaged is still judged."""
    try:
        try:
            return decoder.decode(data)
        except msgspec.ValidationError:
            raise
        except ValueError:
            text = data if isinstance(data, str) else bytes(data).decode("utf-8-sig", "replace")
            return decoder.decode(without_halves(text.encode(errors="replace")))
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def absolute(path: str, cwd: str) -> str:
    """`..` is kept, since a symlink can change what it means."""
    return os.path.join(cwd, os.path.expanduser(path) if path.startswith("~/") else path)
