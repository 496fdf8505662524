"""The questions to an index that take too long for the daemon's event loop. Each runs in a worker process."""

from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from msgspec import json

from worldmodel.codebase.reports import ImportGraph, IndexReport, Skipped
from worldmodel.files import inode
from worldmodel.store.index_reader import IndexReader

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

SKIPPED_SHOWN = 20


@lru_cache(maxsize=4)
def _reader(path: Path, identity: object) -> IndexReader:
    """Opening one and preparing its statements takes longer than most questions."""
    return IndexReader(path, cache_kilobytes=2048)


def ask(path: Path, question: Callable[[IndexReader, *Arguments], T], arguments: tuple[*Arguments]) -> T:
    with (index := _reader(path, inode(path))).unchanging():
        return question(index, *arguments)


def summary(index: IndexReader) -> IndexReport:
    groups = ((reason, [path for _, path in rows]) for reason, rows in groupby(index.skipped(), lambda row: row[0]))
    skipped = [Skipped(reason, len(paths), paths[:SKIPPED_SHOWN]) for reason, paths in groups]
    return IndexReport(root=index.note("root"), **index.counts(), skipped=skipped, note=index.note("history"))


def import_graph(index: IndexReader) -> ImportGraph:
    paths = {source.id: source.path for source in index.sources()}
    edges = ((paths[importer], paths[file]) for importer, file in index.imports_of(paths) if importer != file)
    return ImportGraph(sorted(paths.values()), sorted(edges))


def encoded_graph(index: IndexReader) -> bytes:
    """For the daemon to pass on unread."""
    return json.encode(import_graph(index))
