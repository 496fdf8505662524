"""Who may import what."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import worldmodel

SOURCE = Path(worldmodel.__file__).parent
LOGIC = ("guard", "memory", "learning", "codebase", "world", "belief", "team")
MACHINERY = ("daemon", "workers", "store", "cli", "web", "integrations")


def imports(package):
    """Each module of a package, with each module that it imports."""
    for path in sorted((SOURCE / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((path.relative_to(SOURCE), alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path.relative_to(SOURCE), f"{node.module}.{alias.name}") for alias in node.names)


def reaching(package, *targets):
    prefixes = tuple(f"{target}." for target in targets)
    return [(str(path), name) for path, name in imports(package) if f"{name}.".startswith(prefixes)]


def loaded_by(code, *flags):
    script = f"import sys; sys.path.append({str(SOURCE.parent)!r}); {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, *flags, "-c", script], text=True).split())


def test_what_agents_start_needs_only_the_standard_library():
    foreign = [
        (path, name)
        for path, name in imports("hooks_cli")
        if name.partition(".")[0] not in sys.stdlib_module_names and not name.startswith("worldmodel.hooks_cli.")
    ]
    assert foreign == []


def test_a_hook_that_finds_the_daemon_loads_next_to_nothing():
    extra = loaded_by("import worldmodel.hooks_cli.hook", "-I", "-S") - loaded_by("pass", "-I", "-S")
    assert {name for name in extra if not name.startswith("worldmodel")} == {"_socket"}


@pytest.mark.parametrize("package", [*LOGIC, "runtimes", "ipc"])
def test_logic_knows_nothing_of_the_machinery(package):
    assert reaching(package, *(f"worldmodel.{name}" for name in MACHINERY)) == []


def test_only_the_store_opens_databases():
    assert [path for path, _ in reaching("", "sqlite3", "aiosqlite", "psycopg") if not path.startswith("store/")] == []


def test_actors_and_ipc_use_anyio_alone():
    assert reaching("", "asyncio", "trio") == []


def test_the_daemon_answers_checks_before_it_loads_anything_heavy():
    loaded = loaded_by(
        "import worldmodel.daemon.main, worldmodel.discovery as d; d.modules('worldmodel.daemon.features')"
    )
    assert loaded & {"mcp", "pydantic", "numpy", "networkx", "ast_grep_py", "starlette", "psycopg", "tomlkit"} == set()
