"""Reading what runtimes send."""

import json
import os
from typing import TypeVar

import msgspec

T = TypeVar("T")


def decode_json(decoder: msgspec.json.Decoder[T], data: bytes | str | msgspec.Raw) -> T:
    """Raises ValueError. JavaScript emits lone surrogates, which msgspec refuses, and such a call is still judged."""
    try:
        return decoder.decode(data)
    except msgspec.ValidationError:
        raise
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
    except ValueError:
        text = data if isinstance(data, str) else bytes(data).decode("utf-8-sig", "replace")
        return decoder.decode(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))


def absolute(path: str, cwd: str) -> str:
    """`..` is kept, since a symlink can change what it means."""
    return os.path.join(cwd, os.path.expanduser(path) if path.startswith("~/") else path)
