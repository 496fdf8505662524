"""The JSON Lines format. A line is a plain row, a whole fact as `export` writes it, or a link."""

from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from worldmodel.errors import UserError
from worldmodel.memory.dates import read_time
from worldmodel.memory.facts import USER, Draft, Fact, Kind, Layer, Link

When = str | float | None

_CHOICES = {"kind": get_args(Kind), "layer": get_args(Layer)}


class _Row(Struct):
    """Other fields are ignored, as other programs' files have many."""

    text: str
    kind: Kind = "fact"
    layer: Layer = "project"
    session: str | int = ""
    observed_at: When = None
    valid_from: When = None
    valid_until: When = None
    key: str = ""
    tags: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    confidence: Annotated[float, Meta(ge=0, le=1)] = 1.0


def _draft(fields: dict[str, Any]) -> Draft:
    given = {name.strip().lower(): value for name, value in fields.items() if value is not None and value != ""}
    for name, choices in _CHOICES.items():
        if isinstance(given.get(name), str):
            given[name] = given[name].strip().lower()
            if given[name] not in choices:
                raise UserError(f"There is no {name} {given[name][:40]!r}. Use one of {', '.join(choices)}.")
    row = msgspec.convert(given, _Row, strict=False)
    return Draft(
        text=row.text,
        source=USER,
        kind=row.kind,
        layer=row.layer,
        session=str(row.session),
        observed_at=read_time(row.observed_at, "observed_at"),
        valid_from=read_time(row.valid_from, "valid_from"),
        valid_until=read_time(row.valid_until, "valid_until"),
        key=row.key,
        tags=row.tags,
        files=row.files,
        confidence=row.confidence,
    )


def read_line(line: str) -> Draft | Fact | Link:
    try:
        fields = msgspec.json.decode(line, type=dict[str, Any])
        if "assertions" in fields:
            return msgspec.convert(fields, Fact)
        return msgspec.convert(fields, Link) if "relation" in fields and "text" not in fields else _draft(fields)
    except (ValueError, RecursionError) as error:
        raise UserError(f'{error}. Each line must be one JSON object, such as {{"text": "..."}}.') from error


def write_line(item: Fact | Link) -> bytes:
    fields = msgspec.to_builtins(item)
    if isinstance(item, Fact):
        fields = {"id": item.id, "text": item.text, "kind": item.kind} | fields
    return msgspec.json.encode(fields) + b"\n"
