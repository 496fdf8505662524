"""Read a world from TOML, YAML or JSON. An error names the file, the line and the cause."""

import json
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from worldmodel.errors import UserError
from worldmodel.world.definition import Definition, Snapshot, merged
from worldmodel.world.engine.vocabulary import PlacedError, placed
from worldmodel.world.model import World
from worldmodel.world.planning.heuristics import find_heuristic
from worldmodel.world.slips import refuse_blind_spots
from worldmodel.world.strips.sources import FORMATS, Format, read_text


def _yaml(text: str) -> object:
    # Only YAML files pay for this import.
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="safe").load(text)
    except YAMLError as error:
        raise ValueError(" ".join(str(error).replace('in "<unicode string>",', "at").split())) from None


_READERS: dict[Format, Callable[[str], object]] = {"toml": tomllib.loads, "json": json.loads, "yaml": _yaml}


def _locate(document: object, error: msgspec.ValidationError) -> PlacedError:
    """msgspec leaves a table's key out of its path, so find the item that fails by itself."""
    for section, items in document.items() if isinstance(document, dict) else ():
        for name, item in items.items() if isinstance(items, dict) and section != "belief" else ():
            try:
                msgspec.convert({section: {name: item}}, Definition)
            except msgspec.ValidationError as narrower:
                if "[...]" in str(narrower):
                    return PlacedError(str(narrower).replace("[...]", f".{name}", 1), (str(section), str(name)))
    return PlacedError(str(error), tuple(str(error).split("`")[-2:-1]))


def to_snapshot(document: object) -> Snapshot:
    """From a definition, or from a saved world with its log."""
    try:
        if isinstance(document, dict) and "definition" in document:
            return msgspec.convert(document, Snapshot)
        return Snapshot(msgspec.convert(document, Definition))
    except msgspec.ValidationError as error:
        raise _locate(document, error) from None


def _line(text: str, landmarks: tuple[str, ...]) -> str:
    position = -1
    for landmark in landmarks:
        position = max(position, text.find(landmark.removeprefix("$."), max(position, 0)))
    return "" if position < 0 else f":{text.count(chr(10), 0, position) + 1}"


@contextmanager
def _located(text: str, name: str) -> Iterator[None]:
    try:
        yield
    except PlacedError as error:
        raise UserError(f"{name}{_line(text, error.landmarks)}: {error}") from None
    except (ValueError, UserError) as error:
        raise UserError(f"{name}: {error}") from None
    except RecursionError:
        raise UserError(f"{name}: it is nested too deeply") from None


def _read(text: str, name: str) -> Snapshot:
    if (form := FORMATS.get(Path(name).suffix.lower())) is None:
        raise UserError(f"a world's file name ends in one of {', '.join(FORMATS)}")
    return to_snapshot(_READERS[form](text.removeprefix("\ufeff")))


def _checked(snapshot: Snapshot) -> World:
    with placed("heuristic"):
        find_heuristic(snapshot.definition.heuristic)
    refuse_blind_spots(world := World(snapshot.definition, snapshot.log))
    return world


def parse_world(
    text: str, name: str = "world.toml", combine: Callable[[Snapshot], Snapshot] = lambda read: read
) -> World:
    """The ending of `name` gives the format. `combine` may join what was read with what is known already."""
    with _located(text, name):
        snapshot = combine(_read(text, name))
        return _checked(snapshot)


def load_world(path: str | Path, addition: str | Path | None = None) -> World:
    """A second file is merged into the first, which need not be whole: laws in one, and entities in the other."""
    text = read_text(str(path))
    if addition is None:
        return parse_world(text, str(path))
    with _located(text, str(path)):
        base = _read(text, str(path))
    more = read_text(str(addition))
    with _located(more, str(addition)):
        definition = merged(base.definition, _read(more, str(addition)).definition)
    with _located("", f"{path} with {addition}"):
        return _checked(Snapshot(definition, base.log))
