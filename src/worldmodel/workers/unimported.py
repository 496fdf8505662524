"""Naming a worker process's job without importing its module, and all that it imports, into the daemon."""

from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name


class Unimported:
    """Stands for a module. Its functions can be given to `in_process`, and import it where they are called.

    Bind it in the `else` of an `if TYPE_CHECKING: import ...`, so that calls are still checked. What the functions
    take and give must be defined elsewhere.
    """

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, function: str) -> Callable[..., object]:
        return partial(_call, f"{self._module}:{function}")


def _call(name: str, *arguments: object) -> object:
    return resolve_name(name)(*arguments)
