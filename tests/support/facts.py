"""Facts for tests."""

import json
import time

import msgspec

from worldmodel.memory.drafts import fact_from
from worldmodel.memory.facts import Draft, Source

NOW = 1_800_000_000.0


def agent(session="one", runtime="codex"):
    return Source("agent", "", runtime, session)


def fact(text="The cache is warmed at noon", source=None, now=NOW, **fields):
    return fact_from(Draft(text=text, source=source or agent(), **fields), now)


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def candidates(*texts):
    """JSON Lines that import as facts waiting for review."""
    return jsonl(*(msgspec.to_builtins(fact(text, now=time.time(), candidate=True)) for text in texts))


def texts(facts):
    return [each["text"] if isinstance(each, dict) else each.text for each in facts]


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
