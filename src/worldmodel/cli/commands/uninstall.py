"""Take worldmodel out of one agent, or out of everything."""

import shutil
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from worldmodel import service
from worldmodel.cli.output import say
from worldmodel.cli.wiring import add_runtime, current_setup, report
from worldmodel.daemon import control
from worldmodel.errors import UserError
from worldmodel.hooks_cli import launch
from worldmodel.runtimes.registry import runtime_named, runtime_names
from worldmodel.runtimes.wiring import installer
from worldmodel.runtimes.wiring.setup import Finding, Setup

GROUP = "Upkeep"


def arguments(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    add_runtime(what, "or use --all")
    what.add_argument("--all", action="store_true", help="every agent, the login service and the running daemon")
    parser.add_argument("--project", action="store_true", help="from this project's settings, not your own")
    parser.add_argument("--purge", action="store_true", help="with --all, delete everything that it has stored")


def run(args: Namespace) -> int:
    if args.purge and not args.all:
        raise UserError("--purge deletes what all your agents share, so it needs --all.")
    setup, findings = current_setup(project=args.project), []
    for name in runtime_names() if args.all else [args.runtime]:
        for scope in (setup, current_setup(project=True)) if args.all else (setup,):
            findings += _unwire(name, scope)
    if args.all:
        if service.uninstall(setup.home, setup.state_folder):
            findings.append(Finding("ok", "Removed the login service."))
        if control.stop(str(setup.state_folder)):
            findings.append(Finding("ok", "Stopped the daemon."))
        if setup.state_folder.exists():
            findings.append(
                _purge(setup) if args.purge else Finding("note", f"Kept {setup.state_folder}; --purge deletes it.")
            )
    report(findings)
    say("Restart any agent that is open." if findings else "It was not installed.")
    return any(finding.level == "fault" for finding in findings)


def _unwire(name: str, setup: Setup) -> list[Finding]:
    try:
        installer.apply(edits := installer.removals(runtime_named(name), setup))
    except UserError as error:
        return [Finding("fault", str(error))]
    for edit in edits:
        _sweep(edit.file, setup.project or setup.home)
    return [Finding("ok", f"{'Cleaned' if edit.after else 'Removed'} {edit.file}.") for edit in edits]


def _sweep(file: Path, base: Path) -> None:
    """Remove the folders of settings that this has emptied, and what Python cached of a plugin."""
    folders = [folder for folder in file.parents if base in folder.parents]
    if not file.exists() and file.suffix == ".py":
        shutil.rmtree(file.parent / "__pycache__", ignore_errors=True)
    with suppress(OSError):
        for folder in folders if folders and folders[-1].name.startswith(".") else [file.parent]:
            folder.rmdir()


def _purge(setup: Setup) -> Finding:
    """WORLDMODEL_HOME could name any folder, and this must delete only ours."""
    folder = setup.state_folder.resolve()
    if folder.name != ".worldmodel" and (
        setup.home.resolve().is_relative_to(folder) or not (folder / launch.LOCK).exists()
    ):
        return Finding("fault", f"{folder} does not look like worldmodel's own folder, so it was kept.")
    shutil.rmtree(folder)
    shutil.rmtree(launch.spare_folder(str(setup.state_folder)), ignore_errors=True)
    return Finding("ok", f"Deleted {folder}.")
