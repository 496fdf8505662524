"""Packages in which adding a module is all that it takes to add a feature, a command or a runtime."""

import os
from importlib import import_module
from types import ModuleType


def module_names(package: str) -> list[str]:
    (folder,) = import_module(package).__path__
    return sorted(name[:-3] for name in os.listdir(folder) if name.endswith(".py") and not name.startswith("_"))


def modules(package: str) -> list[ModuleType]:
    return [import_module(f"{package}.{name}") for name in module_names(package)]
