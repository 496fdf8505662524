"""One worktree's code index: its schema, and all that writes to it.

The index is derived. It lives in a file of its own, is written only by a worker process, and is made again whenever it
is missing, damaged or of another version.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from worldmodel.codebase.languages import is_test, topic_of
from worldmodel.codebase.model import BusyTest, Commit, Import, Manifest, Outline, Source
from worldmodel.codebase.names import spellings
from worldmodel.codebase.reading.modules import module_keys
from worldmodel.store.index_reader import SOURCE, IndexReader, remove_index, under

_SCHEMA = """
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, family TEXT NOT NULL, module TEXT NOT NULL,
    package TEXT NOT NULL, stamp TEXT NOT NULL, digest TEXT NOT NULL, skipped TEXT NOT NULL, test_topic TEXT,
    manifest BLOB
);
CREATE INDEX files_by_module ON files (module);
CREATE INDEX files_by_package ON files (package) WHERE package != '';
CREATE INDEX files_skipped ON files (skipped) WHERE skipped != '';
CREATE INDEX files_manifests ON files (id) WHERE manifest IS NOT NULL;
CREATE INDEX files_by_topic ON files (test_topic) WHERE test_topic IS NOT NULL;
CREATE TABLE marks (path TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE module_keys (file INTEGER, key TEXT, is_alias INTEGER, PRIMARY KEY (file, key)) WITHOUT ROWID;
CREATE INDEX module_keys_by_key ON module_keys (key);
CREATE TABLE symbols (
    file INTEGER NOT NULL, name TEXT NOT NULL, scope TEXT NOT NULL, kind TEXT NOT NULL, line INTEGER NOT NULL,
    signature TEXT NOT NULL, digest INTEGER NOT NULL, bases TEXT NOT NULL, rank INTEGER NOT NULL
);
CREATE INDEX symbols_by_name ON symbols (name, rank, scope);
CREATE INDEX symbols_by_file ON symbols (file, name);
CREATE TABLE spellings (key TEXT, name TEXT, PRIMARY KEY (key, name)) WITHOUT ROWID;
CREATE TABLE uses (
    file INTEGER, name TEXT, how INTEGER NOT NULL, line INTEGER NOT NULL, PRIMARY KEY (file, name)
) WITHOUT ROWID;
CREATE INDEX uses_by_name ON uses (name, how);
CREATE TABLE imports (
    file INTEGER NOT NULL, module TEXT NOT NULL, name TEXT NOT NULL, alias TEXT NOT NULL, target TEXT,
    member TEXT NOT NULL DEFAULT ''
);
CREATE INDEX imports_by_file ON imports (file);
CREATE INDEX imports_by_target ON imports (target, file) WHERE target IS NOT NULL;
CREATE TABLE dependencies (name TEXT, file INTEGER, PRIMARY KEY (name, file)) WITHOUT ROWID;
CREATE INDEX dependencies_by_file ON dependencies (file);
CREATE VIRTUAL TABLE mentions USING fts5 (hashes, detail = none, columnsize = 0);

CREATE TABLE commits (
    id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE, time INTEGER NOT NULL, subject TEXT NOT NULL,
    is_fix INTEGER NOT NULL
);
CREATE TABLE changes (path TEXT, commit_id INTEGER, PRIMARY KEY (path, commit_id)) WITHOUT ROWID;
CREATE INDEX changes_by_commit ON changes (commit_id);
CREATE TABLE busy_tests (path TEXT PRIMARY KEY, share REAL NOT NULL, commits INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX busy_tests_by_share ON busy_tests (share);
CREATE TABLE renames (commit_id INTEGER NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL);
CREATE INDEX renames_by_old ON renames (old);
"""
_PAGE = 5000
_MEMBER_KINDS = ("attribute", "variable", "extension")


class IndexFile(IndexReader):
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        if not path.exists():
            remove_index(path)  # a log that outlived its database would corrupt the new one
            path.touch(mode=0o600)
        super().__init__(path, cache_kilobytes=32_000)
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        if not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
            self._db.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def set_note(self, key: str, value: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, value))

    def note_families(self) -> None:
        self.set_note("families", " ".join(self._column("SELECT DISTINCT family FROM files")))

    def _within(self, statement: str, scopes: Iterable[str]) -> Iterator[Any]:
        """Run it on the rows at or under these paths."""
        for scope in scopes:
            yield from self._db.execute(f"{statement} (path = ? OR path >= ? AND path < ?)", (scope, *under(scope)))

    def stamps(self, scopes: Iterable[str]) -> dict[str, tuple[str, str]]:
        """The stamp and the digest of each file."""
        rows = self._within("SELECT path, stamp, digest FROM files WHERE", scopes)
        return {path: (stamp, digest) for path, stamp, digest in rows}

    def watched(self, scopes: list[str]) -> Iterator[tuple[str, str]]:
        """The stamp of each mark and each file. What is never opened has its reason for a stamp, and is left out."""
        yield from self._within("SELECT path, stamp FROM marks WHERE", scopes)
        yield from self._within("SELECT path, stamp FROM files WHERE (stamp != skipped OR stamp = '') AND", scopes)

    def set_marks(self, scopes: Iterable[str], marks: Mapping[str, str]) -> None:
        old = dict(self._within("SELECT path, stamp FROM marks WHERE", scopes))
        self._db.executemany("DELETE FROM marks WHERE path = ?", [(path,) for path in old.keys() - marks.keys()])
        self._db.executemany("INSERT OR REPLACE INTO marks VALUES (?, ?)", marks.items() - old.items())

    def restamp(self, path: str, stamp: str) -> None:
        self._db.execute("UPDATE files SET stamp = ? WHERE path = ?", (stamp, path))

    def remove(self, path: str) -> None:
        for (file,) in self._db.execute("DELETE FROM files WHERE path = ? RETURNING id", (path,)).fetchall():
            for table in ("module_keys", "symbols", "uses", "imports", "dependencies"):
                self._db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
            self._db.execute("DELETE FROM mentions WHERE rowid = ?", (file,))

    def add(self, source: Source, stamp: str, digest: str, outline: Outline, manifest: Manifest | None) -> None:
        """The source's id is ignored."""
        db, path, test = self._db, source.path, is_test(source.path)
        about = (stamp, digest, outline.skipped, topic_of(path) if test else None)
        file = db.execute(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (path, source.family, source.module, source.package, *about, manifest and msgspec.json.encode(manifest)),
        ).lastrowid
        db.executemany("INSERT INTO module_keys VALUES (?, ?, 0)", [(file, f"{key}/") for key in module_keys(source)])
        # A name that is defined many times is listed by rank: classes and functions first, and tests' last.
        db.executemany(
            "INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    file,
                    *msgspec.structs.astuple(found),
                    4 * test + 2 * (found.kind in _MEMBER_KINDS) + bool(found.scope),
                )
                for found in outline.definitions
            ],
        )
        names = {found.name for found in outline.definitions}
        db.executemany("INSERT OR IGNORE INTO spellings VALUES (?, ?)", [(k, n) for n in names for k in spellings(n)])
        db.executemany("INSERT INTO uses VALUES (?, ?, ?, ?)", [(file, n, *use) for n, use in outline.uses.items()])
        db.executemany(
            "INSERT INTO imports (file, module, name, alias) VALUES (?, ?, ?, ?)",
            [(file, entry.module, entry.name, entry.alias) for entry in outline.imports],
        )
        if outline.mentions:
            hashes = " ".join(map(str, outline.mentions))
            db.execute("INSERT INTO mentions (rowid, hashes) VALUES (?, ?)", (file, hashes))
        if manifest:
            rows = [(name, file) for name in manifest.importable]
            db.executemany("INSERT OR IGNORE INTO dependencies VALUES (?, ?)", rows)

    def manifests(self) -> list[Manifest]:
        rows = self._db.execute("SELECT manifest FROM files WHERE manifest IS NOT NULL")
        return [msgspec.json.decode(manifest, type=Manifest) for (manifest,) in rows]

    def imports(self, paths: list[str] | None, stems: list[str]) -> Iterator[tuple[int, Source, Import]]:
        """Those of these files or that hold one of the stems; with no list of files, all."""
        select = f"SELECT i.rowid, i.module, i.name, i.alias, {SOURCE} FROM imports i JOIN files f ON f.id = i.file"
        queries: list[tuple[str, tuple[object, ...]]]
        if paths is None:
            (last,) = self._db.execute("SELECT coalesce(max(rowid), 0) FROM imports").fetchone()
            queries = [("i.rowid BETWEEN ? AND ?", (at, at + _PAGE - 1)) for at in range(0, last + 1, _PAGE)]
        else:
            queries = [("f.path = ?", (path,)) for path in paths]
            queries += [("instr(i.module, ?) OR i.name = ?", (stem, stem)) for stem in stems]
        # Each query is read to its end before the caller updates its rows.
        for condition, values in queries:
            for row in self._db.execute(f"{select} WHERE {condition}", values).fetchall():
                yield row[0], Source(*row[4:]), Import(*row[1:4])

    def bind(self, resolved: Iterable[tuple[str | None, str, int]]) -> None:
        """Set imports' target and member, by their row."""
        self._db.executemany("UPDATE imports SET target = ?, member = ? WHERE rowid = ?", resolved)

    def set_aliases(self, keys: Iterable[tuple[int, str]]) -> None:
        """The further names that manifests give to files' modules."""
        self._db.execute("DELETE FROM module_keys WHERE is_alias")
        self._db.executemany("INSERT OR IGNORE INTO module_keys VALUES (?, ? || '/', 1)", keys)

    def add_commits(self, commits: Iterable[Commit]) -> None:
        """Oldest first. A renamed file takes its history along."""
        for commit in commits:
            row = (commit.hash, commit.time, commit.subject, commit.is_fix)
            statement = "INSERT OR IGNORE INTO commits VALUES (NULL, ?, ?, ?, ?) RETURNING id"
            for (number,) in self._db.execute(statement, row).fetchall():
                for old, new in commit.renames:
                    self._move_changes(old, new)
                    self._db.execute("INSERT INTO renames VALUES (?, ?, ?)", (number, old, new))
                self._db.executemany("INSERT OR IGNORE INTO changes VALUES (?, ?)", [(p, number) for p in commit.paths])

    def remove_commits(self, hashes: Iterable[str]) -> None:
        """Newest first."""
        for commit in hashes:
            for (number,) in self._db.execute("DELETE FROM commits WHERE hash = ? RETURNING id", (commit,)).fetchall():
                self._db.execute("DELETE FROM changes WHERE commit_id = ?", (number,))
                undone = self._db.execute("DELETE FROM renames WHERE commit_id = ? RETURNING old, new", (number,))
                for old, new in undone.fetchall():
                    self._move_changes(new, old)

    def changes(self) -> list[tuple[str, int]]:
        """Each file that each commit touched, and how many commits ago."""
        return self._db.execute("SELECT path, (SELECT max(id) FROM commits) - commit_id FROM changes").fetchall()

    def set_busy_tests(self, tests: Iterable[BusyTest]) -> None:
        self._db.execute("DELETE FROM busy_tests")
        self._db.executemany("INSERT INTO busy_tests VALUES (?, ?, ?)", map(msgspec.structs.astuple, tests))

    def clear_history(self) -> None:
        for table in ("commits", "changes", "renames", "busy_tests"):
            self._db.execute(f"DELETE FROM {table}")

    def _move_changes(self, old: str, new: str) -> None:
        self._db.execute("UPDATE OR REPLACE changes SET path = ? WHERE path = ?", (new, old))
