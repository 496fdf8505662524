"""Importing the MCP SDK's server without the rest of it.

The `__init__` of `mcp` and of `mcp.server` re-export everything, the OAuth client and its cryptography included, which
would cost the daemon 13 MB for good. Once `defer` has run, each is executed only if one of its own names is asked for.
"""

import sys
from importlib.util import find_spec, module_from_spec


def defer() -> None:
    for package in ("mcp", "mcp.server"):
        if package not in sys.modules:
            _defer(package)


def _defer(package: str) -> None:
    spec = find_spec(package)
    assert spec
    module = sys.modules[package] = module_from_spec(spec)
    if parent := sys.modules.get(spec.name.rpartition(".")[0]):
        setattr(parent, spec.name.rpartition(".")[2], module)

    def complete(name: str) -> object:
        if name.startswith("__") or find_spec(f"{package}.{name}"):
            raise AttributeError(name)  # The import system then loads the submodule.
        del module.__dict__["__getattr__"]
        assert spec.loader
        spec.loader.exec_module(module)
        return getattr(module, name)

    module.__dict__["__getattr__"] = complete
