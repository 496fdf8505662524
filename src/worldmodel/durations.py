"""Lengths of time as people type them: 90s, 30m, 2h, 7d."""

import re

from worldmodel.errors import UserError

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_DURATION = re.compile(r"(\d{1,4}(?:\.\d+)?) ?(d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)", re.IGNORECASE)


def is_duration(text: str) -> bool:
    return bool(_DURATION.fullmatch(text.strip()))


def seconds_in(text: str) -> float:
    if not (match := _DURATION.fullmatch(text.strip())):
        raise UserError(f"{text!r} is not a length of time. Write it like 30m, 2h or 7d.")
    return float(match[1]) * _UNITS[match[2][0].lower()]


def spell_duration(seconds: float) -> str:
    unit = next((unit for unit, size in _UNITS.items() if seconds >= size), "s")
    return f"{round(seconds / _UNITS[unit], 1):g}{unit}"
