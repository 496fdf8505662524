"""Declared dependencies, and the names under which a project imports its own folders."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator

import msgspec
from msgspec import Struct

from worldmodel.codebase.model import Alias, Manifest

_REQUIREMENT = re.compile(r"^\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[<>=!~;@(#])", re.MULTILINE)
_JSON_EXTRAS = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/|,(?=(?:\s|//[^\n]*\n|/\*.*?\*/)*+[}\]])', re.DOTALL)


class _PackageJson(Struct, rename="camel"):
    name: str = ""
    dependencies: dict[str, object] = {}
    dev_dependencies: dict[str, object] = {}
    peer_dependencies: dict[str, object] = {}
    optional_dependencies: dict[str, object] = {}


class _CompilerOptions(Struct, rename="camel"):
    base_url: str | None = None
    paths: dict[str, list[str]] = {}


class _TsConfig(Struct, rename="camel"):
    compiler_options: _CompilerOptions = msgspec.field(default_factory=_CompilerOptions)


def _tables(table: object, key: str = "") -> Iterator[tuple[str, object]]:
    """Every value of a TOML document, with its dotted key."""
    yield key, table
    if isinstance(table, dict):
        for name, value in table.items():
            yield from _tables(value, f"{key}.{name}")


def _pyproject(folder: str, text: str) -> Manifest:
    names: list[str] = []
    for key, value in _tables(tomllib.loads(text)):
        if isinstance(value, list) and re.search(r"dependencies|dependency-groups", key):
            names += _REQUIREMENT.findall("\n".join(item for item in value if isinstance(item, str)))
        elif isinstance(value, dict) and re.fullmatch(r"\.tool\.poetry\..*dependencies", key):
            names += [name for name in value if name != "python"]
    return Manifest(names)


def _requirements(folder: str, text: str) -> Manifest:
    return Manifest(_REQUIREMENT.findall(text))


def _package_json(folder: str, text: str) -> Manifest:
    package = msgspec.json.decode(text, type=_PackageJson)
    names = package.dependencies | package.dev_dependencies | package.peer_dependencies | package.optional_dependencies
    homes = [folder, posixpath.join(folder, "src"), posixpath.join(folder, "lib")] if package.name else []
    return Manifest(list(names), [Alias("", package.name, home) for home in homes])


def _tsconfig(folder: str, text: str) -> Manifest:
    options = msgspec.json.decode(_JSON_EXTRAS.sub(r"\1", text), type=_TsConfig).compiler_options
    base = posixpath.join(folder, options.base_url or "")
    aliases = [
        Alias(folder, pattern.rstrip("/*"), posixpath.join(base, target.rstrip("*")))
        for pattern, targets in options.paths.items()
        for target in targets
    ]
    return Manifest([], aliases if options.base_url is None else [*aliases, Alias(folder, "", base)])


def _go_mod(folder: str, text: str) -> Manifest:
    names = re.findall(r"(?m)^\s*(?:require\s+)?(\S+\.\S+)\s+v\d", text)
    return Manifest(names, [Alias("", name, folder) for name in re.findall(r'(?m)^module\s+"?([^\s"]+)', text)])


def _cargo(folder: str, text: str) -> Manifest:
    manifest = Manifest()
    for key, value in _tables(tomllib.loads(text)):
        if isinstance(value, dict) and key.endswith("dependencies"):
            manifest.dependencies += value
        elif isinstance(value, str) and key in (".package.name", ".lib.name"):
            manifest.aliases.append(Alias("", value.replace("-", "_"), posixpath.join(folder, "src")))
    return manifest


def _pom(folder: str, text: str) -> Manifest:
    blocks = (block.partition("</dependency>")[0] for block in text.split("<dependency>")[1:])
    return Manifest([match[1] for block in blocks if (match := re.search(r"<artifactId>\s*([\w.-]+)", block))])


def _gradle(folder: str, text: str) -> Manifest:
    return Manifest(re.findall(r"""["'][\w-]+(?:\.[\w-]+)*:([\w.-]+)(?::[^"'\n]*)?["']""", text))


_READERS: dict[str, Callable[[str, str], Manifest]] = {
    r"pyproject\.toml": _pyproject,
    r"requirements[\w.-]*\.txt": _requirements,
    r"package\.json": _package_json,
    r"[tj]sconfig[\w.-]*\.json": _tsconfig,
    r"go\.mod": _go_mod,
    r"Cargo\.toml": _cargo,
    r"pom\.xml": _pom,
    r"build\.gradle(?:\.kts)?": _gradle,
}
_MANIFEST = re.compile("|".join(f"({pattern})" for pattern in _READERS))


def is_manifest(path: str) -> bool:
    return _MANIFEST.fullmatch(path.rpartition("/")[2]) is not None


def read_manifest(path: str, content: bytes) -> Manifest | None:
    """None if the file is not well formed."""
    folder, name = posixpath.split(path)
    reader = next(reader for pattern, reader in _READERS.items() if re.fullmatch(pattern, name))
    try:
        return reader(folder, content.decode("utf-8-sig", errors="replace"))
    except (msgspec.DecodeError, tomllib.TOMLDecodeError, RecursionError):
        return None
