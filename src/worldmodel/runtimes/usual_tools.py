"""What a tool that we have never seen would do, from the names that tools usually give their arguments."""

import re
import shlex
from typing import Any

from worldmodel.guard.actions import Call, UseTool
from worldmodel.runtimes.fields import Fields
from worldmodel.runtimes.tools import Deletes, Patches, Reads, Runs, Tool, Writes

_COMMAND = "command cmd"
_PATH = "path file_path filepath filename file"
_CONTENT = "content contents file_text text"
_OLD = "old_string old_str old_text"
_NEW = "new_string new_str new_text"


def _kind(tool: str, given: Fields) -> Tool:
    if given.find(_PATH, str) is None:
        return Patches("patch diff") if given.text("patch diff") else Runs(_COMMAND, cwd="cwd workdir")
    # An editor tool has a path, and says which of its modes is meant in `command`.
    mode = given.text(_COMMAND)
    if " " in mode:
        return Runs(_COMMAND, cwd=f"cwd workdir {_PATH}")
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", f"{tool} {mode}")}
    if words & {"delete", "remove", "rm", "unlink"} and given.find(f"{_CONTENT} {_OLD}") is None:
        return Deletes(_PATH)
    if words & {"write", "edit", "create", "replace", "append", "insert", "save", "update", "patch"}:
        return Writes(_PATH, _CONTENT, _OLD, _NEW, "replace_all", "edits")
    return Reads(_PATH) if given.find(f"content contents {_OLD}") is None else Writes(_PATH, _CONTENT, _OLD, _NEW)


def usual_calls(server: str, tool: str, arguments: dict[str, Any], cwd: str) -> tuple[Call, ...]:
    """Rules that name a tool see it as one of `server`'s."""
    lists = {name: words for name in _COMMAND.split() if isinstance(words := arguments.get(name), list)}
    given = Fields(arguments | {name: shlex.join(map(str, words)) for name, words in lists.items()})
    return (*_kind(tool, given).calls(given, cwd), UseTool(server, tool, arguments))
