"""Codex's hooks do not say whether a command succeeded. Its transcript does, by the time `PostToolUse` fires."""

import os

import msgspec

# The row is the last, or nearly. It holds the command's output, so it may be long.
_TAILS = (16 << 10, 4 << 20)


class _Item(msgspec.Struct):
    id: str
    exit_code: int


class _Completion(msgspec.Struct):
    item: _Item


class _Row(msgspec.Struct):
    payload: _Completion


_decode_row = msgspec.json.Decoder(_Row).decode


def exit_code(transcript_path: str, call_id: str) -> int | None:
    """Give None if the end of the transcript does not say."""
    mention = msgspec.json.encode(call_id)
    for length in _TAILS:
        tail = _tail(transcript_path, length)
        end = len(tail)
        while (found := tail.rfind(mention, 0, end)) >= 0:
            start = tail.rfind(b"\n", 0, found) + 1
            item, end = _item(tail[start:].partition(b"\n")[0]), start
            if item and item.id == call_id:
                return item.exit_code
        if len(tail) < length:
            break
    return None


def _item(row: bytes) -> _Item | None:
    try:
        return _decode_row(row).payload.item
    except (msgspec.DecodeError, UnicodeDecodeError):  # a row of another type, or one that is cut off
        return None


def _tail(path: str, length: int) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (OSError, ValueError):
        return b""
    try:
        return os.pread(descriptor, length, max(0, os.fstat(descriptor).st_size - length))
    except OSError:
        return b""
    finally:
        os.close(descriptor)
