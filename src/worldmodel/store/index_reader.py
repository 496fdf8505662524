"""Questions to one worktree's code index. Readers never wait for its writer."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from worldmodel.codebase.model import Binding, BusyTest, Source, Symbol, Use
from worldmodel.codebase.names import module_key, spellings, word_hash
from worldmodel.codebase.reports import Bug

IndexFault = sqlite3.DatabaseError

SOURCE = "f.id, f.path, f.family, f.module, f.package"
_SYMBOLS = f"""
SELECT {SOURCE}, s.name, s.scope, s.kind, s.line, s.signature, s.digest, s.bases
FROM symbols s JOIN files f ON f.id = s.file
"""
_NEIGHBOURS = """
SELECT name FROM (
    SELECT * FROM (SELECT name FROM spellings WHERE key >= :key ORDER BY key LIMIT :limit)
    UNION SELECT * FROM (SELECT name FROM spellings WHERE key < :key ORDER BY key DESC LIMIT :limit)
) near WHERE EXISTS (SELECT 1 FROM symbols WHERE name = near.name)
"""
# A file depends on what it imports, and a test on each conftest.py above it.
# Where files share a package, importing it or being in it shows nothing until one of the file's names is used.
_IMPORTERS = """
SELECT i.file AS importer, f.id AS imported FROM json_each(:files) j CROSS JOIN files f ON f.id = j.value
CROSS JOIN imports i ON i.target = f.module WHERE f.module != f.package
UNION
SELECT g.id, f.id FROM json_each(:files) j CROSS JOIN files f ON f.id = j.value AND '/' || f.path GLOB '*/conftest.py'
CROSS JOIN files g ON g.path > substr(f.path, 1, length(f.path) - 11)
AND g.path < substr(f.path, 1, length(f.path) - 11) || char(1114111)
AND +g.test_topic IS NOT NULL AND g.family = f.family
UNION
SELECT u.file, f.id FROM json_each(:files) j CROSS JOIN files f ON f.id = j.value AND f.package != ''
CROSS JOIN symbols s ON s.file = f.id AND s.name != '_' AND (s.scope = '' OR s.kind = 'method' AND f.module = f.package)
CROSS JOIN uses u ON u.name = s.name AND (s.scope = '' OR u.how = :member) CROSS JOIN files g ON g.id = u.file
WHERE (g.package = f.package OR EXISTS (SELECT 1 FROM imports WHERE target = f.package AND file = g.id))
AND (f.test_topic IS NULL OR g.test_topic IS NOT NULL)
AND NOT EXISTS (SELECT 1 FROM symbols WHERE file = g.id AND name = s.name)
"""


def under(folder: str) -> tuple[str, str]:
    """The range of the paths inside a folder."""
    return (f"{folder}/", f"{folder}0") if folder else ("", "\U0010ffff")


def remove_index(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


class IndexReader:
    def __init__(self, path: Path, cache_kilobytes: int = 256) -> None:
        self._db = sqlite3.connect(
            f"{path.as_uri()}?mode=rw", timeout=60, uri=True, isolation_level=None, check_same_thread=False
        )
        # Reading once also keeps the log open, so that no writer that leaves has to fold it in and lock readers out.
        self._db.executescript(f"PRAGMA cache_size = -{cache_kilobytes}; SELECT 1 FROM sqlite_master")

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def unchanging(self) -> Iterator[None]:
        with self._db:
            self._db.execute("BEGIN")
            yield

    def _column(self, statement: str, *parameters: object) -> list[str]:
        return [row[0] for row in self._db.execute(statement, parameters)]

    def _sources(self, condition: str, *parameters: object) -> list[Source]:
        return [Source(*row) for row in self._db.execute(f"SELECT {SOURCE} FROM files f WHERE {condition}", parameters)]

    def _symbols(self, condition: str, *parameters: object) -> list[Symbol]:
        rows = self._db.execute(f"{_SYMBOLS} WHERE {condition}", parameters)
        return [Symbol(Source(*row[:5]), *row[5:]) for row in rows]

    def note(self, key: str) -> str:
        return "".join(self._column("SELECT value FROM notes WHERE key = ?", key))

    # Files

    def sources(self) -> list[Source]:
        return self._sources("family != ''")

    def source(self, path: str) -> Source | None:
        return next(iter(self._sources("path = ?", path)), None)

    def paths(self, ids: Iterable[int]) -> list[tuple[int, str, bool]]:
        statement = (
            "SELECT f.id, f.path, test_topic IS NOT NULL FROM json_each(?) j CROSS JOIN files f ON f.id = j.value"
        )
        return self._db.execute(statement, (json.dumps(list(ids)),)).fetchall()

    def sources_of(self, module: str) -> list[Source]:
        return self._sources("module = ?1 OR (package = ?1 AND package != '') LIMIT 2", module)

    def modules_like(self, path: str) -> list[str]:
        statement = "SELECT DISTINCT module FROM module_keys CROSS JOIN files ON id = file WHERE key >= ? AND key < ?"
        return self._column(statement, *under(module_key(path)))

    def modules_ending(self, path: str, limit: int) -> list[Source]:
        statement = f"""SELECT {SOURCE} FROM files f
            WHERE id IN (SELECT min(file) FROM module_keys WHERE key >= ? AND key < ? GROUP BY key LIMIT 500)
            ORDER BY (SELECT count(*) FROM (SELECT 1 FROM imports WHERE target = f.module LIMIT 50)) DESC LIMIT ?"""
        return [Source(*row) for row in self._db.execute(statement, (*under(module_key(path)), limit))]

    def skip_reason(self, path: str) -> str:
        return "".join(self._column("SELECT skipped FROM files WHERE path = ?", path))

    def stamp(self, path: str) -> str:
        return "".join(self._column("SELECT stamp FROM files WHERE path = ?", path))

    def paths_called(self, name: str, limit: int) -> list[str]:
        statement = "SELECT path FROM files WHERE substr('/' || path, -length(?1)) = ?1 LIMIT ?2"
        return self._column(statement, f"/{name}", limit)

    def paths_with_digest(self, digest: str) -> list[str]:
        return self._column("SELECT path FROM files WHERE digest = ?", digest)

    def skipped(self) -> list[tuple[str, str]]:
        return self._db.execute("SELECT skipped, path FROM files WHERE skipped != '' ORDER BY 1, 2").fetchall()

    def first_skipped(self, reason: str) -> str:
        return "".join(self._column("SELECT path FROM files WHERE skipped = ? AND skipped != '' LIMIT 1", reason))

    def tests_on(self, topic: str) -> list[str]:
        return self._column("SELECT path FROM files WHERE test_topic = ?", topic)

    def counts(self) -> dict[str, int]:
        tables = {
            "files": "files WHERE family != ''",
            "symbols": "symbols WHERE kind NOT IN ('route', 'extension')",
            "routes": "symbols WHERE kind = 'route'",
            "imports": "imports",
            "dependencies": "(SELECT DISTINCT name FROM dependencies)",
            "commits": "commits",
        }
        return {name: self._db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0] for name, rows in tables.items()}

    # Names

    def named(self, name: str, limit: int) -> list[Symbol]:
        return self._symbols("s.name = ? ORDER BY s.rank LIMIT ?", name, limit)

    def named_within(self, name: str, qualifier: str, limit: int) -> list[Symbol]:
        in_file = "s.scope != '' OR instr(replace(f.module || f.path, '-', '_'), ?2)"
        within = f"(s.scope = '' OR instr(s.scope, ?2)) AND ({in_file})"
        return self._symbols(f"s.name = ?1 AND {within} ORDER BY s.rank LIMIT ?3", name, qualifier, limit)

    def named_in(self, file: int, name: str) -> list[Symbol]:
        return self._symbols("s.file = ? AND s.name = ?", file, name)

    def named_in_package(self, package: str, name: str) -> list[Symbol]:
        return self._symbols("f.package = ? AND f.package != '' AND s.name = ? AND s.scope = ''", package, name)

    def symbols_in(self, file: int) -> list[Symbol]:
        return self._symbols("s.file = ? ORDER BY s.line", file)

    def member_names(self, file: int, scope: str) -> list[str]:
        return self._column("SELECT DISTINCT name FROM symbols WHERE file = ? AND scope = ? LIMIT 150", file, scope)

    def neighbours(self, name: str, limit: int) -> set[str]:
        found = (self._db.execute(_NEIGHBOURS, {"key": key, "limit": limit}) for key in spellings(name))
        return {row[0] for rows in found for row in rows}

    def uses_of(self, name: str, limit: int) -> list[tuple[Source, Use, int]]:
        statement = f"""SELECT {SOURCE}, u.how, u.line FROM uses u JOIN files f ON f.id = u.file
            WHERE u.name = ? ORDER BY u.how DESC LIMIT ?"""
        return [(Source(*row[:5]), Use(row[5]), row[6]) for row in self._db.execute(statement, (name, limit))]

    def mentioned_in(self, name: str) -> tuple[str, str] | None:
        statement = "SELECT path, skipped FROM mentions(?) m CROSS JOIN files ON id = m.rowid LIMIT 1"
        found: tuple[str, str] | None = self._db.execute(statement, (str(word_hash(name)),)).fetchone()
        return found

    def declared_in(self, name: str) -> str:
        statement = "SELECT path FROM dependencies JOIN files ON id = file WHERE name = ? LIMIT 1"
        return "".join(self._column(statement, name))

    # Imports

    def bindings(self, file: int, name: str) -> list[Binding]:
        statement = """SELECT module, alias, target, member FROM imports
            WHERE file = ?1 AND (alias IN (?2, '*') OR name = ?2 OR alias = '' AND instr(module, ?2))"""
        return [Binding(*row) for row in self._db.execute(statement, (file, name))]

    def aliases(self, module: str, name: str) -> list[str]:
        return self._column("SELECT DISTINCT alias FROM imports WHERE target = ? AND member = ?", module, name)

    def _dependencies(self, statement: str, files: Iterable[int]) -> list[tuple[int, int]]:
        return self._db.execute(statement, {"files": json.dumps(list(files)), "member": Use.MEMBER}).fetchall()

    def imports_of(self, files: Iterable[int]) -> list[tuple[int, int]]:
        """Every direct dependency on one of these: the file that depends, and that one."""
        return self._dependencies(f"SELECT DISTINCT * FROM ({_IMPORTERS})", files)

    def importers(self, files: Iterable[int]) -> list[tuple[int, int]]:
        return self._dependencies(f"SELECT importer, min(imported) FROM ({_IMPORTERS}) GROUP BY importer", files)

    def users(self, names: Iterable[str]) -> list[tuple[int, str, int]]:
        statement = "SELECT file, name, line FROM uses WHERE name IN (SELECT value FROM json_each(?))"
        return self._db.execute(statement, (json.dumps(list(names)),)).fetchall()

    # History

    def commits_with(self, path: str, limit: int) -> list[tuple[int, list[str]]]:
        statement = """
            SELECT (SELECT max(id) FROM commits) - commit_id,
                (SELECT group_concat(path, char(10)) FROM changes WHERE commit_id = own.commit_id)
            FROM changes own WHERE path = ? ORDER BY commit_id DESC LIMIT ?"""
        return [(age, paths.split("\n")) for age, paths in self._db.execute(statement, (path, limit))]

    def busy_tests(self, paths: Iterable[str], busiest: int) -> list[BusyTest]:
        statement = """SELECT * FROM busy_tests WHERE path IN (SELECT value FROM json_each(?))
            UNION SELECT * FROM (
                SELECT b.* FROM busy_tests b CROSS JOIN files USING (path) ORDER BY share DESC LIMIT ?)"""
        return [BusyTest(*row) for row in self._db.execute(statement, (json.dumps(list(paths)), busiest))]

    def fixes(self, path: str, limit: int) -> list[Bug]:
        statement = """SELECT subject, date(time, 'unixepoch'), substr(hash, 1, 10) FROM changes
            JOIN commits ON id = commit_id WHERE path = ? AND is_fix ORDER BY commit_id DESC LIMIT ?"""
        return [Bug(*row) for row in self._db.execute(statement, (path, limit))]

    def churn(self, path: str) -> tuple[int, int]:
        statement = "SELECT count(*), total(is_fix) FROM changes JOIN commits ON id = commit_id WHERE path = ?"
        commits, fixes = self._db.execute(statement, (path,)).fetchone()
        return commits, int(fixes)

    def renamed_to(self, path: str) -> str:
        return "".join(self._column("SELECT new FROM renames WHERE old = ? ORDER BY commit_id DESC LIMIT 1", path))
