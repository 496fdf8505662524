"""Write docs/reference.md from the code: `python -m scripts.reference`. A test fails when the page is out of date."""

import ast
import inspect
import itertools
import json
from pathlib import Path

import msgspec

from worldmodel.cli.main import GROUPS, command_names, load_command
from worldmodel.config import SECTIONS
from worldmodel.daemon.fronts import tools
from worldmodel.daemon.table import OPERATIONS, PROMPTS, WORDS
from worldmodel.discovery import modules

PAGE = Path(__file__).parents[1] / "docs/reference.md"


def table(heading, rows):
    cells = ([" ".join(cell.replace("|", r"\|").split()) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *cells])


def field_notes(kind):
    body = ast.parse(inspect.getsource(kind)).body[0].body
    return {
        field.target.id: note.value.value
        for field, note in itertools.pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(note, ast.Expr)
    }


def commands():
    found = {name: load_command(name) for name in command_names()}
    return [
        (group, f"`{name}`", command.__doc__.splitlines()[0])
        for group in GROUPS
        for name, command in found.items()
        if group == command.GROUP
    ]


def operations(*, for_agents):
    for operation in sorted(OPERATIONS.values(), key=lambda o: (o.tools != "default", o.tools, o.name)):
        if bool(operation.tools) == for_agents:
            fields = ", ".join(f.name + "*" * f.required for f in msgspec.structs.fields(operation.request))
            yield (*([operation.tools] * for_agents), f"`{operation.name}`", fields, operation.description)


def settings():
    for name, kind in sorted(SECTIONS.items()):
        notes = field_notes(kind)
        for key, default in msgspec.to_builtins(kind()).items():
            yield f"`[{name}]`", f"`{key}`", f"`{json.dumps(default)}`", notes.get(key, "")


def render():
    modules("worldmodel.daemon.features")
    words = [inspect.cleandoc(run.__doc__).partition(": ") for _, run in sorted(WORDS.items())]
    parts = [
        "# Reference",
        "Generated from the code by `python -m scripts.reference`.",
        "## Commands",
        "Each acts on the project of its working directory. It takes `--help`, and `--json` if it prints data.",
        table(["Group", "Command", "Does"], commands()),
        "## Typed to an agent",
        table(["Message", "Does"], [(f"`world-model {usage}`", meaning) for usage, _, meaning in words]),
        "## MCP tools",
        f"`mcp --tools SET,...` or `[mcp] tools` picks from {', '.join(tools.tool_sets())}. * means required.",
        table(["Set", "Tool", "Arguments", "Does"], operations(for_agents=True)),
        "## MCP prompts",
        table(["Prompt", "Does"], [(f"`{name}`", write.__doc__) for name, write in sorted(PROMPTS.items())]),
        "## The user's operations",
        "The Python client can call these as well as the tools: `Client().call(ListConstraints())`.",
        table(["Operation", "Arguments", "Does"], operations(for_agents=False)),
        "## Settings",
        "In `~/.worldmodel/config.toml`.",
        table(["Section", "Key", "Default", "Meaning"], settings()),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render())
