"""Where a rule holds: paths, languages, branches and kinds of place."""

from collections.abc import Sequence

from msgspec import Struct, structs

from worldmodel.guard.content.languages import LANGUAGES
from worldmodel.guard.prose.lexicon import FOLDER_NAMES
from worldmodel.guard.prose.shapes import globs_of, shape_of
from worldmodel.guard.prose.tokens import Cursor, Token, mentions

ANYTHING = ("*",)
"""What `read_changes` gives for a change to any file."""


class Scope(Struct):
    """Some places: "in Python tests", "on `main`", "with `cargo`"."""

    paths: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    """Values of the role `place`, such as `tests` and `message`, and `new`."""
    names: tuple[str, ...] = ()
    """Literals that are no path: commands, flags, packages and code."""

    def __bool__(self) -> bool:
        return any(structs.astuple(self))

    def __add__(self, other: "Scope") -> "Scope":
        pairs = zip(structs.astuple(self), structs.astuple(other), strict=True)
        return Scope(*(mine + theirs for mine, theirs in pairs))


def at_boundary(cursor: Cursor) -> bool:
    """Whether a noun phrase may end here."""
    token = cursor.token
    return token.kind in ("mark", "aside") or cursor.sees(
        "link", "preposition", "emphasis", "by_hand", "hedge", "examples", "unasked", "contrast", "on_its_own"
    )


def read_scope(cursor: Cursor) -> Scope | None:
    """Read a list of places. None if the first is not understood."""
    scope = _place(cursor)
    while scope is not None:
        start = cursor.at
        linked = cursor.take_word(",") | cursor.skip("link")
        if cursor.peek("preposition") in ("place", "for"):
            cursor.take("preposition")
        another = _place(cursor) if linked and not (cursor.sees("verb", "act") and not cursor.sees("place")) else None
        if another is None:
            cursor.at = start
            break
        scope += another
    return scope


def narrower(first: Scope, second: Scope) -> Scope:
    """Join two phrases on one place. A named folder says more than "components" or "files" does."""
    joined = first + second
    if len(joined.kinds) > 1 or joined.paths:
        joined.kinds = tuple(kind for kind in joined.kinds if kind != "anywhere")
    if second.paths and all(path.startswith("**/") for path in first.paths):
        joined.paths = second.paths
    return joined


def _place(cursor: Cursor) -> Scope | None:
    """One place, in any number of words that are all understood: "new Python test files"."""
    scope, start = Scope(), cursor.at
    while cursor.at == start or not at_boundary(cursor):
        is_part_of_file = cursor.sees("layer") and any(path.endswith(".json") for path in scope.paths)
        if is_part_of_file or (part := _place_word(cursor)) is None:
            return None
        scope += part
    if scope.paths or scope.names:
        scope.kinds = tuple(kind for kind in scope.kinds if kind not in ("anywhere", "code"))
    return scope if scope else None


def _place_word(cursor: Cursor) -> Scope | None:
    token, following = cursor.token, Cursor(cursor.tokens[cursor.at + 1 : cursor.at + 4])
    name = token.text.removeprefix("origin/").lower()
    if branch := cursor.take("branch"):
        return Scope(branches=tuple(branch.split()))
    if language := cursor.take("language"):
        return Scope(languages=(language,))
    if token.kind == "literal" or (token.kind == "quote" and " " not in token.text):
        cursor.advance()
        if name in ("main", "master", "develop", "trunk", "staging") or following.peek("noun") == "branch":
            return Scope(branches=(name,))
        if shape_of(token.text) == "path" or following.peek("noun") == "folder" or name in FOLDER_NAMES:
            return Scope(paths=globs_of(token.text))
        if following.token.word in ("package", "module", "layer", "crate", "app") and shape_of(token.text) != "code":
            cursor.advance()
            return Scope(paths=(f"{token.text}/",))
        return Scope(names=(token.text,))
    if following.peek("noun") == "folder" and not cursor.sees("determiner", "place", "generated"):
        return Scope(paths=(cursor.advance().text + "/",))
    if layer := cursor.take("layer"):
        return Scope(paths=(f"**/{layer}/",))
    if not cursor.sees("place") and (globs := cursor.take("files")):
        return Scope(paths=tuple(globs.split()))
    if kind := cursor.take("place") or cursor.take("new"):
        return Scope(kinds=(kind,))
    if cursor.take("determiner") or cursor.take("noun") or cursor.take("location"):
        return Scope()
    if token.word in FOLDER_NAMES and at_boundary(following):
        return Scope(paths=(cursor.advance().word + "/",))
    if not at_boundary(following) and mentions(following.tokens[:2], "whole_project"):
        cursor.advance()  # "on collaborative repos"
        return Scope()
    return None


def read_changes(cursor: Cursor) -> tuple[str, ...]:
    """Read "changing files in `src/`" or "`a.proto` changes". The glob is `*` for a change to anything."""
    cursor.skip("subject", "determiner")
    verb = "edit" if cursor.take_word("working", "work") else cursor.take("change") or cursor.take("verb")
    if verb and cursor.token.word == "or" and Cursor(cursor.rest[1:]).sees("verb"):
        cursor.advance()
        cursor.take("verb")
    scope = read_scope(cursor) or Scope()
    if not scope.paths and cursor.peek("preposition") in ("place", "for") and (verb or scope):
        cursor.take("preposition")
        scope = read_scope(cursor) or Scope(names=("",))
    if verb not in ("edit", "write", "create", "add", "change", "") or not (
        verb or "anywhere" in scope.kinds or scope.paths
    ):
        return ()
    globs = scope.paths or tuple(glob for language in scope.languages for glob in language_globs(language))
    general = not scope.names and set(scope.kinds) <= {"anywhere", "code"} and (scope or verb == "change")
    return (globs or ANYTHING * bool(general)) if at_boundary(cursor) else ()


def changes_in(subject: Sequence[Token]) -> tuple[str, ...]:
    """The files of a subject such as "any change to `a.proto`"."""
    cursor = Cursor(subject)
    cursor.skip("determiner")
    globs = read_changes(cursor) if cursor.sees("change") else ()
    return globs if cursor.done else ()


def language_globs(language: str) -> tuple[str, ...]:
    return tuple(f"*{suffix}" for suffix in LANGUAGES[language].files.split() if suffix.startswith("."))
