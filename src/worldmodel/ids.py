"""Identifiers that are unique across machines."""

import os
import time
from base64 import b32hexencode
from hashlib import blake2b


def new_id() -> str:
    """16 characters that sort by the second in which they were made."""
    return b32hexencode((int(time.time()) % 2**32).to_bytes(4, "big") + os.urandom(6)).decode().lower()


def derived_id(*parts: str, length: int = 16) -> str:
    """The same parts give the same id on every machine."""
    digest = blake2b("\0".join(parts).encode("utf-8", "surrogateescape"), digest_size=20).digest()
    return b32hexencode(digest).decode().lower()[:length]
