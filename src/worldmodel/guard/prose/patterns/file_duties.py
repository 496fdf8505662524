"""Patterns for what files must hold, and where their changes must be made."""

import re

from msgspec import structs

from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.content import ContentPattern
from worldmodel.guard.matchers.path import PathPattern
from worldmodel.guard.prose.hints import generated_paths
from worldmodel.guard.prose.patterns.duty import Duty
from worldmodel.guard.prose.scopes import language_globs
from worldmodel.guard.prose.shapes import glob_under, globs_of, shape_of
from worldmodel.guard.prose.tokens import mentions


def header(duty: Duty) -> list[Pattern]:
    """ "Every new `.go` file must begin with `// SPDX-License-Identifier: MIT`"."""
    of_files = duty.words & {"file", "files", "module", "modules", "script", "scripts"}
    is_inside = (
        duty.mentions("holding")
        and duty.words & {"new", "every", "all", "each"}
        and not duty.words & {"that", "which", "with"}
    )
    is_stated = duty.words & {"every", "each"} and duty.words & {"starts", "begins"}
    if not (of_files and (duty.is_universal or is_stated) and (duty.mentions("start") or is_inside)):
        return []
    texts = [name for name in duty.names() if shape_of(name) != "path" and len(name) > 9]
    texts = [text for text in texts if duty.mentions("start") or " " in text]
    globs = _files_meant(duty)
    if len(texts) != 1 or re.search(r"<\w+>|\.\.\.", texts[0]) or not (globs or "source" in duty.words):
        return []
    pattern = ContentPattern(
        value=texts[0], form="header" if duty.mentions("start") else "required", paths=globs, new_files=True
    )
    return [structs.replace(pattern, tests="only") if duty.words & {"test", "tests"} else pattern]


def _files_meant(duty: Duty) -> tuple[str, ...]:
    globs = [glob for name in duty.names("path") for glob in globs_of(name)]
    language = mentions(duty.clause.tokens, "language") or next(iter(duty.statement.setting.languages), "")
    kinds = [glob for glob in globs if not glob.endswith("/")] or (language_globs(language) if language else ())
    folders = [glob for glob in globs if glob.endswith("/")]
    return tuple(glob_under(folder, kind) for folder in folders for kind in kinds or ["*"]) or tuple(kinds)


def generated(duty: Duty) -> list[Pattern]:
    """ "`a.md` is generated; edit `a.in` instead" bans editing the first."""
    if (
        duty.clause.mood != "do"
        or not duty.words & {"edit", "change", "modify", "update"}
        or not re.search("(?i)instead|rather than", duty.statement.text)
    ):
        return []
    earlier = (near for near in duty.hints.around(duty.statement) if near.position <= duty.statement.position)
    paths = [path for near in earlier for path in generated_paths(near) if path not in duty.names()]
    return [PathPattern(globs_of(path), by_hand=True) for path in paths]


def habit(duty: Duty) -> list[Pattern]:
    """ "End every file with a newline", "pin actions to a commit SHA"."""
    if duty.mentions("final_newline") and duty.clause.mood == "do" and duty.words & {"file", "files"}:
        return [ContentPattern(value="missing-final-newline", form="concept")]
    if duty.words & {"pin", "pinned"} and "actions" in duty.words and duty.mentions("pinned"):
        return [ContentPattern(value="unpinned-third-party-action", form="concept")]
    return []
