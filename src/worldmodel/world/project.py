"""The project's code as a world."""

import posixpath
from collections.abc import Iterable

from msgspec import structs

from worldmodel.codebase.languages import is_test
from worldmodel.world.definition import Definition, Operator, Rule, Value, merged
from worldmodel.world.engine.statements import read_effect, spell

LAWS = Definition(
    types={"module": "file", "test": "file"},
    rules={
        "changes-spread": Rule(("?a imports ?b", "?b.affected"), ("?a.affected = true",)),
        "imports-break": Rule(("?a imports ?b", "?b.removed", "not ?a.removed"), ("?a.broken = true",)),
    },
    operators={
        "change": Operator({"file": "file"}, (), ("?file.changed = true", "?file.affected = true")),
        "remove": Operator({"file": "file"}, (), ("?file.removed = true", "?file.affected = true")),
    },
)
_UNTOUCHED: dict[str, Value] = dict.fromkeys(("changed", "affected", "removed", "broken"), False)


def _entity(path: str) -> dict[str, Value]:
    top = path.partition("/")[0] if "/" in path else ""
    return {"type": "test" if is_test(path) else "module", "folder": posixpath.dirname(path), "top": top, **_UNTOUCHED}


def without_code(definition: Definition) -> Definition:
    """What people added to a world of code. Any other world stays whole."""
    if not LAWS.rules.keys() <= definition.rules.keys():
        return definition
    entities = {name: each for name, each in definition.entities.items() if each.get("type") not in LAWS.types}
    relations = tuple(text for text in definition.relations if read_effect(text).target.predicate != "imports")
    return structs.replace(definition, entities=entities, relations=relations)


def with_code(definition: Definition, files: Iterable[str], imports: Iterable[tuple[str, str]]) -> Definition:
    """The definition with these files and imports, in place of any that it had."""
    relations = tuple(f"{spell(one)} imports {spell(other)}" for one, other in imports)
    code = Definition(entities={path: _entity(path) for path in files}, relations=relations)
    return merged(merged(LAWS, without_code(definition)), code)
