"""Operations as MCP tools: which sets there are, and each tool's schema."""

from collections.abc import Collection
from functools import cache
from typing import Any

import msgspec

from worldmodel.config import Config, section
from worldmodel.daemon.table import OPERATIONS, Operation
from worldmodel.errors import UserError


class McpSettings(msgspec.Struct, frozen=True):
    tools: tuple[str, ...] = ("default",)
    """The sets that agents are offered, unless `worldmodel mcp --tools` says otherwise."""


section("mcp", McpSettings)


def chosen_sets(config: Config, asked: str) -> Collection[str]:
    return asked.replace(",", " ").split() or config.get(McpSettings).tools


def tool_sets() -> list[str]:
    return sorted({"all", *(operation.tools for operation in OPERATIONS.values() if operation.tools)})


def offered(sets: Collection[str]) -> dict[str, Operation]:
    if unknown := set(sets) - set(tool_sets()):
        raise UserError(f"There is no tool set {min(unknown)!r}. The sets are {', '.join(tool_sets())}.")
    return {name: o for name, o in sorted(OPERATIONS.items()) if o.tools and (o.tools in sets or "all" in sets)}


@cache
def input_schema(request: type) -> dict[str, Any]:
    """The SDK refuses a root `$ref`, and every byte is paid for in each of the model's requests."""
    (root,), definitions = msgspec.json.schema_components([request])
    name = root["$ref"].rpartition("/")[2]
    schema = _slim(definitions.pop(name))
    schema.pop("description", None)
    return schema | ({"$defs": {key: _slim(value) for key, value in definitions.items()}} if definitions else {})


def _slim(schema: dict[str, Any]) -> dict[str, Any]:
    slim = {key: value for key, value in schema.items() if key not in ("title", "additionalProperties") and value != []}
    if "properties" in slim:
        slim["properties"] = {
            name: {key: value for key, value in field.items() if key != "default" or value not in ("", None, [], ())}
            for name, field in slim["properties"].items()
        }
    return slim
