"""Patterns for what files must hold."""

import re

from msgspec import structs

from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.content import ContentPattern
from worldmodel.guard.prose.patterns.duty import Duty
from worldmodel.guard.prose.shapes import globs_of, shape_of
from worldmodel.guard.prose.terms import language_globs
from worldmodel.guard.prose.tokens import mentions


def header(duty: Duty) -> list[Pattern]:
    """ "Every new `.go` file must begin with `// SPDX-License-Identifier: MIT`"."""
    of_files = duty.words & {"file", "files", "module", "modules", "script", "scripts"}
    if not (of_files and duty.is_universal and duty.mentions("start")):
        return []
    texts = [name for name in duty.names() if shape_of(name) != "path" and len(name) > 9]
    globs = _files_meant(duty)
    if len(texts) != 1 or re.search(r"<\w+>|\.\.\.", texts[0]) or not (globs or "source" in duty.words):
        return []
    pattern = ContentPattern(value=texts[0], form="header", paths=globs, new_files=True)
    return [structs.replace(pattern, tests="only") if duty.words & {"test", "tests"} else pattern]


def _files_meant(duty: Duty) -> tuple[str, ...]:
    globs = [glob for name in duty.names("path") for glob in globs_of(name)]
    language = mentions(duty.clause.tokens, "language") or next(iter(duty.statement.setting.languages), "")
    kinds = [glob for glob in globs if not glob.endswith("/")] or (language_globs(language) if language else ())
    folders = [f"{glob}**/" for glob in globs if glob.endswith("/")]
    return tuple(folder + kind for folder in folders or [""] for kind in kinds or ["*"] * bool(folders))


def habit(duty: Duty) -> list[Pattern]:
    """ "End every file with a newline", "pin actions to a commit SHA"."""
    if duty.mentions("final_newline") and duty.clause.mood == "do" and duty.words & {"file", "files"}:
        return [ContentPattern(value="missing-final-newline", form="concept")]
    if duty.words & {"pin", "pinned"} and "actions" in duty.words and duty.mentions("pinned"):
        return [ContentPattern(value="unpinned-third-party-action", form="concept")]
    return []
