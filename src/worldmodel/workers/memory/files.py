"""Reading and writing JSON Lines files, in a worker process."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

from msgspec import Struct

from worldmodel.errors import UserError
from worldmodel.memory.drafts import check_bounds
from worldmodel.memory.exchange import read_line, write_line
from worldmodel.memory.facts import Draft, Fact, Link
from worldmodel.store import facts, links
from worldmodel.store.direct import read_directly
from worldmodel.store.sql import Sql
from worldmodel.workers.memory.intake import Order, Prepared, prepare

LINES_A_PART = 500
LINE_LIMIT = 200_000


class Part(Struct, frozen=True):
    offset: int
    first_line: int


def _open(path: str) -> TextIO:
    if not os.path.isfile(path):
        raise UserError(f"There is no file {path}.")
    try:
        return open(path, encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error


def _lines(file: TextIO) -> list[str]:
    try:
        return list(islice(iter(lambda: file.readline(LINE_LIMIT), ""), LINES_A_PART))
    except UnicodeDecodeError as error:
        raise UserError(f"{file.name} is not UTF-8 text. Save it as UTF-8. Nothing was imported.") from error


def _items(path: str, lines: list[str], part: Part) -> Iterator[Draft | Fact | Link]:
    for number, line in enumerate(lines, part.first_line):
        try:
            if len(line) >= LINE_LIMIT:
                raise UserError(f"It is longer than {LINE_LIMIT:,} characters.")
            if text := line.lstrip("\ufeff").strip():
                item = read_line(text)
                if isinstance(item, Link) or check_bounds(item):
                    yield item
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error} Nothing was imported.") from error


def survey(path: str) -> list[Part]:
    """Check every line before any is stored, and divide the file into parts."""
    parts: list[Part] = []
    with _open(path) as file:
        while True:
            part = Part(file.tell(), 1 + LINES_A_PART * len(parts))
            if not (lines := _lines(file)):
                return parts
            list(_items(path, lines, part))
            parts.append(part)


def prepare_part(order: Order, path: str, part: Part) -> Prepared:
    with _open(path) as file:
        file.seek(part.offset)
        return prepare(order, list(_items(path, _lines(file), part)))


def export(database: Path, project: str, path: str) -> int:
    """Forgotten facts are left out, with their links. Returns how many facts were written."""

    async def write(db: Sql) -> int:
        await db.run("BEGIN")  # One snapshot, so that no link lacks its facts.
        written: set[str] = set()
        number = 0
        with open(path, "wb") as file:
            while page := await facts.after(db, project, number, LINES_A_PART):
                kept = [each.fact for each in page if not each.fact.forgotten]
                file.writelines(map(write_line, kept))
                written.update(fact.id for fact in kept)
                number = page[-1].number
            between = (link for link in await links.everything(db, project) if {link.source, link.target} <= written)
            file.writelines(map(write_line, between))
        return len(written)

    try:
        return read_directly(database, write)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from error
