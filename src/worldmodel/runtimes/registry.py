"""Finding runtimes by name. Each is imported when it is first needed."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path

from worldmodel.discovery import module_names
from worldmodel.errors import UserError
from worldmodel.runtimes.base import Runtime

_PACKAGE = "worldmodel.runtimes.agents"


@cache
def runtime_names() -> list[str]:
    return [name.replace("_", "-") for name in module_names(_PACKAGE)]


@cache
def runtime_named(name: str) -> Runtime:
    if name not in runtime_names():
        raise UserError(f"worldmodel knows no runtime {name!r}. It knows {', '.join(runtime_names())}.")
    found: Runtime = import_module(f"{_PACKAGE}.{name.replace('-', '_')}").RUNTIME
    return found


def full_name(typed: str) -> str:
    """`claude` and `Gemini-CLI` are understood. What is not is returned as it is."""
    word = typed.lower().replace("_", "-").partition("-")[0]
    return next((name for name in runtime_names() if name.partition("-")[0] == word), typed)


def warnings_for(name: str, home: str, cwd: str, root: str) -> Sequence[str]:
    return runtime_named(name).warnings(Path(home), Path(cwd), Path(root)) if name in runtime_names() else ()
