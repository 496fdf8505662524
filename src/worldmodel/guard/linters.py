"""The linters that we can run: which files configure them, how to start them, and how to read what they print."""

import hashlib
import os
import shutil
import tomllib
from collections.abc import Callable, Iterable, Mapping

from msgspec import DecodeError, Struct, json

from worldmodel.guard.edits import read_file

Configs = Mapping[str, str]
"""A digest of each configuration, by `LINTER:PATH` from the checkout's root."""

_NOT_SOURCE = frozenset({"node_modules", "__pycache__", "target", "venv"})


class Linter(Struct, frozen=True):
    name: str
    suffixes: tuple[str, ...]
    config_files: frozenset[str]
    arguments: tuple[str, ...]
    """These make it read the text from stdin and write no file. The file's path follows them."""
    findings: Callable[[bytes], list[str]]


class _Place(Struct):
    row: int


class _Finding(Struct, rename={"rule_id": "ruleId"}):
    """The three linters' fields together."""

    message: str
    line: int = 0
    location: _Place | None = None
    code: str | None = None
    symbol: str | None = None
    rule_id: str | None = None

    def __str__(self) -> str:
        name = self.code or self.symbol or self.rule_id or "error"
        return f"line {self.location.row if self.location else self.line}: {name}: {self.message}"


class _File(Struct):
    messages: list[_Finding]


def _flat(output: bytes) -> list[str]:
    return [str(finding) for finding in json.decode(output, type=list[_Finding])]


def _by_file(output: bytes) -> list[str]:
    return [str(finding) for file in json.decode(output, type=list[_File]) for finding in file.messages]


LINTERS = (
    Linter(
        "ruff",
        (".py", ".pyi"),
        frozenset({"ruff.toml", ".ruff.toml", "pyproject.toml"}),
        ("check", "--no-cache", "--no-fix", "--no-fix-only", "--output-format=json", "--stdin-filename"),
        _flat,
    ),
    Linter(
        "pylint",
        (".py",),
        frozenset(
            {"pylintrc", ".pylintrc", "pylintrc.toml", ".pylintrc.toml", "pyproject.toml", "setup.cfg", "tox.ini"}
        ),
        ("--persistent=n", "--output-format=json", "--from-stdin"),
        _flat,
    ),
    Linter(
        "eslint",
        (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"),
        frozenset(
            [f"eslint.config.{suffix}" for suffix in ("js", "mjs", "cjs", "ts", "mts", "cts")]
            + [f".eslintrc{suffix}" for suffix in ("", ".js", ".cjs", ".json", ".yml", ".yaml")]
            + ["package.json"]
        ),
        ("--format=json", "--stdin", "--stdin-filename"),
        _by_file,
    ),
)


def all_configs(root: str) -> Configs:
    folders = []
    for folder, below, files in os.walk(root):
        below[:] = [name for name in below if name not in _NOT_SOURCE and name not in (".git", ".venv")]
        if any(not linter.config_files.isdisjoint(files) for linter in LINTERS):
            folders.append(folder)
    return configs_in(folders, root)


def configs_in(folders: Iterable[str], root: str) -> Configs:
    configs = {}
    for folder in folders:
        for linter in LINTERS:
            for name in sorted(linter.config_files):
                text = read_file(path := os.path.join(folder, name))
                if text is not None and (part := _own_part(linter.name, name, text)) is not None:
                    configs[f"{linter.name}:{os.path.relpath(path, root)}"] = hashlib.sha256(part).hexdigest()
    return configs


def _own_part(linter: str, name: str, text: bytes) -> bytes | None:
    """In a file that many tools share, only the linter's own section: a new dependency does not end the trust."""
    try:
        match name:
            case "pyproject.toml":
                section = tomllib.loads(text.decode("utf-8-sig")).get("tool", {}).get(linter)
            case "package.json":
                section = json.decode(text.decode("utf-8-sig"), type=dict).get("eslintConfig")
            case "setup.cfg" | "tox.ini":
                return text if linter.encode() in text else None
            case _:
                return text
    except (ValueError, DecodeError, AttributeError, RecursionError):
        return text
    return None if section is None else repr(section).encode()


def program_of(linter: Linter, folders: Iterable[str]) -> str | None:
    """The project's own copy, nearest first, or else the one on PATH."""
    places = [f"{folder}/{place}" for folder in folders for place in (".venv/bin", "venv/bin", "node_modules/.bin")]
    own = (shutil.which(f"{place}/{linter.name}") for place in places)
    return next(filter(None, own), None) or shutil.which(linter.name)
