"""Adding our wires to a runtime's files, taking them out, and checking them."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from worldmodel.errors import UserError
from worldmodel.files import replace_file
from worldmodel.runtimes.base import Runtime
from worldmodel.runtimes.wiring.setup import MARK, Finding, Setup, Wire
from worldmodel.runtimes.wiring.wires import read_text


class _Unreadable(UserError):
    """A settings file cannot be read or edited."""


class Edit(Struct, frozen=True):
    file: Path
    before: str
    after: str


def is_present(runtime: Runtime, setup: Setup) -> bool:
    return runtime.folder(setup.home).exists() or bool(shutil.which(runtime.program))


def _plan(runtime: Runtime, setup: Setup, change: Callable[[Wire, str], str]) -> list[Edit]:
    """Every file is read and edited before any is written, so one that is unreadable leaves all as they were."""
    edits: dict[Path, Edit] = {}
    for wire in runtime.wires(setup):
        try:
            edit = edits.get(wire.file) or Edit(wire.file, text := read_text(wire.file), text)
            edits[wire.file] = replace(edit, after=change(wire, edit.after))
        except (OSError, ValueError) as error:
            raise _Unreadable(f"{wire.file} was left alone, and {runtime.title} with it: {error}.") from error
    return [edit for edit in edits.values() if edit.after != edit.before]


def additions(runtime: Runtime, setup: Setup) -> list[Edit]:
    if runtime.has_plugin(setup.home):
        raise UserError(f"{runtime.title} has the worldmodel plugin. Remove it first, or every hook would run twice.")
    if not runtime.wires(setup):
        raise UserError(f"{runtime.title} has no settings for one project. Install it without --project.")
    return _plan(runtime, setup, lambda wire, text: wire.add(text))


def removals(runtime: Runtime, setup: Setup) -> list[Edit]:
    return _plan(runtime, setup, lambda wire, text: wire.remove(text))


def refuse_both_scopes(runtime: Runtime, setup: Setup, root: Path) -> None:
    """An agent reads the user's settings and the project's, and would run every hook twice."""
    other = replace(setup, project=None if setup.project else root)
    ours = {wire.file for wire in runtime.wires(setup)}
    with suppress(_Unreadable):
        if edits := [edit for edit in removals(runtime, other) if edit.file not in ours and MARK in edit.before]:
            remedy = f"worldmodel uninstall {runtime.name}{' --project' if other.project else ''}"
            raise UserError(f"It is installed in {edits[0].file}, and hooks would run twice. First run `{remedy}`.")


def apply(edits: list[Edit]) -> None:
    for edit in edits:
        try:
            if edit.after or edit.file.is_symlink():
                replace_file(edit.file, edit.after.encode(), 0o700 if edit.after.startswith("#!") else 0o600)
            else:
                edit.file.unlink()
        except OSError as error:
            raise UserError(f"{edit.file} cannot be written: {error.strerror}.") from error


def durability(environment: Path) -> list[Finding]:
    """Hooks name this environment's interpreter, and `uvx` and `pipx run` keep theirs in a cache."""
    caches = [folder for folder in environment.parents if (folder / "CACHEDIR.TAG").exists()]
    remedy = "Install it with `uv tool install` or `pipx install`, and run `worldmodel install` again."
    return [
        Finding("note", f"The hooks will break when the cache {cache} is cleaned. {remedy}") for cache in caches[:1]
    ]


def prove(runtime: Runtime, setup: Setup) -> Finding:
    try:
        return Finding("ok", runtime.canary(setup))
    except UserError as error:
        return Finding("fault", f"A test call was not stopped. {error} Run `worldmodel install {runtime.name}`.")


def examine(runtime: Runtime, setup: Setup, root: Path) -> list[Finding]:
    """All that `doctor` has to say of one runtime. Nothing, if we are not installed in it."""
    try:
        if not removals(runtime, setup):
            return [Finding("ok", "The worldmodel plugin is enabled.")] if runtime.has_plugin(setup.home) else []
        outdated = min((additions(runtime, replace(setup, hooks=way)) for way in ("relay", "command")), key=len)
    except UserError as error:
        return [Finding("fault", str(error))]
    remedy = f"is not as this installation writes it. Run `worldmodel install {runtime.name}`."
    return [
        prove(runtime, setup),
        *(Finding("fault", f"{edit.file} {remedy}") for edit in outdated),
        *(Finding("fault", warning) for warning in runtime.warnings(setup.home, setup.cwd, root)),
        *runtime.examine(setup),
    ]
