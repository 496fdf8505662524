"""A tool's arguments as callers really send them: with nulls, or as world-model-mcp's tool of that name takes them.

None of this is in the schemas, where every byte is paid for.
"""

from collections.abc import Mapping

import msgspec

# These hints change nothing here.
_UNUSED = {
    "query_fact": ("entity_type", "context", "content_type"),
    "get_constraints": ("constraint_types",),
    "get_agents_md_constraints": ("project_dir", "file_path"),
    "get_injection_context": ("project_hint",),
    "record_compaction_audit": ("injection_event", "raw_summary"),
    "record_correction": ("session_id",),
}
_SIDES = {"claude_action": "before", "user_correction": "after"}


def as_declared(tool: str, arguments: Mapping[str, object]) -> bytes:
    unused = _UNUSED.get(tool, ())
    given = {name: value for name, value in arguments.items() if value is not None and name not in unused}
    if tool == "record_correction":
        for theirs in _SIDES.keys() & given.keys():
            side = given.pop(theirs)
            if isinstance(side, dict):
                given["file_path"] = given.get("file_path") or side.get("file_path") or ""
                side = side.get("content", side.get("command"))
            given[_SIDES[theirs]] = side
    elif tool == "record_decision":
        for name in ("agent_proposal", "human_correction"):
            if isinstance(given.get(name), dict):
                given[name] = msgspec.json.encode(given[name]).decode()
    return msgspec.json.encode(given)
