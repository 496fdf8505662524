"""Why a command failed, in one line, and whether two failures are the same."""

import re
from functools import lru_cache

# From the most telling to the least. The first kind means that the command never got as far as its work.
_CANNOT_START = re.compile(
    r"not found|no such (?:file|command|option)|no module named|cannot find (?:module|package)|missing script"
    r"|no rule to make|permission denied|not recognized|externally.managed|could not find|ENOENT|ERESOLVE"
    r"|(?:unknown|unrecognized|invalid|illegal|unexpected|unsupported) (?:sub)?(?:option|argument|flag|command|switch)",
    re.IGNORECASE,
)
_ERROR = re.compile(r"(?i:\b(?:error|fatal|panic|refused|cannot|failed)\b)|\w(?:Error|Exception)\b|\bERR[!_]")
_NOISE = re.compile(r"Exit code \d+$|Traceback \(|\W*$|(?i:\W*warn)")
_SHELL_PREFIX = re.compile(r"^(?:\S*/)?(?:ba|z|da)?sh(?::\s*(?:line )?\d+)?: |^\(eval\):\d+: ")
_VARYING = re.compile(r"(?:/[\w.@+-]+)+/|\b0x[\da-f]+|\b\d[\d.]*")
_LINES = 60


def error_line(output: str) -> str:
    every = output.split("\n")
    ends = every if len(every) <= 2 * _LINES else every[:_LINES] + every[-_LINES:]
    lines = [line for line in (line[:2000].strip() for line in ends) if not _NOISE.match(line)]
    if "Traceback (" in output:  # The exception comes last, after source lines that may say anything.
        lines.reverse()
    for telling in (_CANNOT_START, _ERROR):
        if found := next(filter(telling.search, lines), None):
            return _SHELL_PREFIX.sub("", found)
    return lines[-1] if lines else ""


def could_not_start(error: str) -> bool:
    return bool(_CANNOT_START.search(error))


@lru_cache(maxsize=1024)
def signature(error: str) -> str:
    """Without the folders and numbers that differ from one time to the next."""
    return " ".join(_VARYING.sub("", error.lower().replace("`", "'")).split())
