"""Which of the project's modules an import means.

A module is written `family:path`. The path has no extension, and a file that stands for its folder has the folder's.
A Go module is a folder. A Java module is a declared package and a file's stem.
"""

import posixpath
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

from worldmodel.codebase.index import Index
from worldmodel.codebase.languages import FAMILIES, Language, language_of
from worldmodel.codebase.model import Import, Manifest, Source
from worldmodel.codebase.names import module_key
from worldmodel.files import is_within

Candidate = tuple[str, list[str]]
"""A module's path, and the names that the import goes on to inside it."""


def module_and_package(path: str, language: Language, declared: str) -> tuple[str, str]:
    folder, stem = posixpath.split(posixpath.splitext(path)[0].removesuffix(".d"))
    if language.shares_package:
        package = declared.replace(".", "/") or folder
        module = posixpath.join(package, stem) if language.family == "java" else package
        return f"{language.family}:{module}", f"{language.family}:{package}"
    return f"{language.family}:{folder if stem in language.folder_files else posixpath.join(folder, stem)}", ""


def module_path(module: str) -> str:
    return module.partition(":")[2]


def module_keys(source: Source) -> set[str]:
    return {module_key(module_path(module)) for module in (source.module, source.package) if module}


def stands_for_folder(path: str) -> bool:
    language = language_of(path)
    return language is not None and posixpath.splitext(posixpath.basename(path))[0] in language.folder_files


def stems_of(path: str) -> list[str]:
    """An import that means this file holds one of these, unless the file stands for its folder."""
    folder, name = posixpath.split(path)
    language = language_of(path)
    if language is None:
        return []
    return [name.partition(".")[0], *([posixpath.basename(folder)] if language.shares_package else [])]


def _join(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join("", *parts))
    return "" if path == "." else path


def _prefixes(base: str, parts: list[str], shortest: int) -> Iterator[Candidate]:
    for length in range(len(parts), shortest - 1, -1):
        yield _join(base, *parts[:length]), parts[length:]


class Resolver:
    def __init__(self, index: Index, manifests: list[Manifest]) -> None:
        self._index = index
        self._has_module = cache(lambda module: bool(index.sources_of(module)))
        self._has_file = cache(lambda *parts: index.source(_join(*parts)) is not None)
        self._python_roots = cache(self._find_python_roots)
        aliases = (alias for manifest in manifests for alias in manifest.aliases)
        self._aliases = sorted(aliases, key=lambda alias: (-len(alias.prefix), -len(alias.scope)))
        self._foreign = sys.stdlib_module_names.union(*(manifest.importable for manifest in manifests))

    def alias_keys(self) -> list[tuple[int, str]]:
        """A crate, a Go module or an npm package is known by the name in its manifest."""
        return [
            (source.id, module_key(alias.prefix))
            for alias in self._aliases
            for family in FAMILIES
            for source in self._index.sources_of(f"{family}:{_join(alias.folder)}")[:1]
            if alias.prefix
        ]

    def resolve(self, source: Source, entry: Import) -> tuple[str | None, str]:
        """The module that is meant, if it is the project's, and the dotted name inside it."""
        candidates = {
            "python": self._python,
            "javascript": self._javascript,
            "rust": self._rust,
            "java": self._java,
        }.get(source.family, self._aliased)
        for path, rest in candidates(source, entry):
            if self._has_module(module := f"{source.family}:{path}"):
                return module, ".".join(rest)
        return None, entry.name

    def _aliased(self, source: Source, entry: Import) -> Iterator[Candidate]:
        for alias in self._aliases:
            if is_within(f"/{source.path}", f"/{alias.scope}") and is_within(f"/{entry.module}", f"/{alias.prefix}"):
                yield _join(alias.folder, entry.module.removeprefix(alias.prefix).lstrip("/")), _named(entry)

    def _python(self, source: Source, entry: Import) -> Iterator[Candidate]:
        dotted = entry.module.lstrip(".")
        parts = dotted.split(".") if dotted else []
        level = len(entry.module) - len(dotted)
        for path, rest in _prefixes("", parts + _named(entry), len(parts)):
            if level:
                yield _join(source.path, *[".."] * level, path), rest
            elif (root := self._python_root(source, path)) is not None:
                yield _join(root, path), rest

    def _python_root(self, source: Source, path: str) -> str | None:
        """The folder that must be on `sys.path` for the import to work: one around the importer before any other."""
        roots = self._python_roots(path)
        if path.partition("/")[0].lower() in self._foreign:
            roots = [root for root in roots if _is_top(root) or root == posixpath.dirname(source.path)]
        return max(
            roots,
            key=lambda root: (
                is_within(f"/{source.path}", f"/{root}"),
                len(posixpath.commonprefix([root, source.path])),
                -len(root),
            ),
            default=None,
        )

    def _find_python_roots(self, path: str) -> list[str]:
        found = (module_path(module) for module in self._index.modules_like(path) if module.startswith("python:"))
        above = {module[: -len(path)].rstrip("/") for module in found if f"/{module}".endswith(f"/{path}")}
        return sorted(root for root in above if _is_top(root) or not self._has_file(root, "__init__.py"))

    def _javascript(self, source: Source, entry: Import) -> Iterator[Candidate]:
        if entry.module.startswith("."):
            paths = [_join(source.path, "..", entry.module)]
        else:
            paths = [path for path, _ in self._aliased(source, entry)]
        for path in paths:
            language = language_of(path) or FAMILIES["javascript"]
            written = path if language_of(path) else f"{path}.js"
            yield module_path(module_and_package(written, language, "")[0]), _named(entry)

    def _rust(self, source: Source, entry: Import) -> Iterator[Candidate]:
        head, *rest = parts = entry.module.split("::") + _named(entry)
        own = module_path(source.module)
        if head == "crate":
            yield from _prefixes(self._crate_of(source), rest, 0)
        elif head in ("self", "super"):
            ups = [".."] * parts.count("super")
            yield from _prefixes(_join(own, *ups), [part for part in parts if part not in ("self", "super")], 0)
        else:
            yield from _prefixes(own, parts, 1)
            for alias in self._aliases:
                if alias.prefix == head:
                    yield from _prefixes(alias.folder, rest, 0)
            # A crate's root need not be called lib or main: each file in `tests` is one.
            if not entry.name:
                yield _join(source.path, "..", head), []

    def _crate_of(self, source: Source) -> str:
        for folder in PurePosixPath(source.path).parents:
            if self._has_file(str(folder), "lib.rs") or self._has_file(str(folder), "main.rs"):
                return _join(str(folder))
        return posixpath.dirname(source.path)

    def _java(self, source: Source, entry: Import) -> Iterator[Candidate]:
        for path, rest in _prefixes("", entry.module.split(".") + _named(entry), 1):
            # Stop at a package: a class that is missing from it comes from a library.
            if rest == ["*"] or path.rpartition("/")[2][:1].isupper():
                yield path, rest


def _named(entry: Import) -> list[str]:
    return [entry.name] if entry.name else []


def _is_top(root: str) -> bool:
    return posixpath.basename(root) in ("", "src", "lib")
