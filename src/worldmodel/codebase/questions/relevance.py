"""Which of the rules and the past bugs bear on a change."""

import posixpath
from collections.abc import Sequence

from msgspec.structs import replace

from worldmodel.codebase.names import parts_of
from worldmodel.codebase.reports import Bug
from worldmodel.guard.constraints import Constraint
from worldmodel.guard.content.languages import is_test_path, language_of, languages_meant
from worldmodel.guard.globs import GlobIndex
from worldmodel.guard.matchers import Pattern
from worldmodel.guard.matchers.content import ContentPattern
from worldmodel.guard.matchers.order import OrderPattern
from worldmodel.guard.scene import Scene


def governs(constraint: Constraint, path: str, scene: Scene) -> bool:
    """Whether it limits what is written in this file, or says what must go with a change to it."""
    nested = replace(scene, base=posixpath.dirname(posixpath.join(scene.root, constraint.origin.file)))
    return any(_governs(pattern, path, place) for pattern in constraint.rule.patterns for place in (scene, nested))


def _governs(pattern: Pattern, path: str, scene: Scene) -> bool:
    def fits(globs: Sequence[str]) -> bool:
        return bool(globs and GlobIndex([globs]).matching(f"{scene.root}/{path}", scene))

    if isinstance(pattern, OrderPattern):
        return fits(pattern.before_editing) or (fits(pattern.if_changed) if pattern.if_changed else not pattern.before)
    return (
        isinstance(pattern, ContentPattern)
        and (not pattern.paths or fits(pattern.paths))
        and not fits(pattern.except_paths)
        and (not pattern.languages or language_of(path, b"").name in languages_meant(pattern.languages))
        and pattern.tests != ("except" if is_test_path(path) else "only")
    )


def most_related(bugs: list[Bug], change: str, limit: int) -> list[Bug]:
    """Those that share most words with the change, then the newest."""

    def words(text: str) -> set[str]:
        return {word[:5] for word in parts_of(text) if len(word) > 3}

    wanted = words(change) - {"fixed", "fixes"}
    return sorted(bugs, key=lambda bug: (len(wanted and wanted & words(bug.text)), bug.date), reverse=True)[:limit]
