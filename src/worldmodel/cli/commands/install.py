"""Wire worldmodel into your agents, and prove that it works."""

import sys
from argparse import ArgumentParser, Namespace
from difflib import unified_diff
from pathlib import Path

from msgspec.structs import replace

from worldmodel import service
from worldmodel.cli.output import say
from worldmodel.cli.wiring import add_runtime, checkout_root, current_setup, report
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.daemon import DaemonStatus
from worldmodel.ipc.messages.guard import ListConstraints
from worldmodel.runtimes.base import Runtime
from worldmodel.runtimes.registry import runtime_named, runtime_names
from worldmodel.runtimes.wiring import installer
from worldmodel.runtimes.wiring.setup import Finding, Setup
from worldmodel.text import counted, one_line

GROUP = "Start here"
RULES_SHOWN = 5


def arguments(parser: ArgumentParser) -> None:
    add_runtime(parser, "by default, every agent that is found")
    parser.add_argument(
        "--hooks", choices=("relay", "command"), default="relay", help="command: start a process for each hook"
    )
    parser.add_argument("--project", action="store_true", help="write to this project's settings, not your own")
    parser.add_argument("--no-service", action="store_true", help="do not start the daemon at login")
    parser.add_argument("--dry-run", action="store_true", help="show the changes and make none")


def run(args: Namespace) -> int:
    setup = replace(current_setup(project=args.project), hooks=args.hooks)
    runtimes = [runtime_named(name) for name in ([args.runtime] if args.runtime else runtime_names())]
    runtimes = [runtime for runtime in runtimes if args.runtime or _is_wanted(runtime, setup)]
    if not runtimes:
        raise UserError(f"No agent that needs it was found. Name one: {', '.join(runtime_names())}.")
    if not args.dry_run and not args.no_service:
        _install_service(setup)
    installed = [_install(runtime, setup, dry_run=args.dry_run) for runtime in runtimes]
    if any(installed) and not args.dry_run:
        _say_what_happens(setup)
        _say_what_is_left([runtime for runtime, done in zip(runtimes, installed, strict=True) if done], setup)
    return 0 if all(installed) else 1


def _is_wanted(runtime: Runtime, setup: Setup) -> bool:
    return installer.is_present(runtime, setup) and bool(runtime.wires(setup)) and not runtime.has_plugin(setup.home)


def _install_service(setup: Setup) -> None:
    say(("bold", "Daemon"))
    try:
        service.install(setup.home, setup.state_folder)
        report([Finding("ok", "It starts at login.")])
    except UserError as error:
        report([Finding("note", str(error))])


def _install(runtime: Runtime, setup: Setup, *, dry_run: bool) -> bool:
    say(("bold", runtime.title))
    try:
        installer.refuse_both_scopes(runtime, setup, checkout_root())
        edits = installer.additions(runtime, setup)
        if dry_run:
            _preview(edits)
            return True
        installer.apply(edits)
    except UserError as error:
        report([Finding("fault", str(error))])
        return False
    report([Finding("ok", f"Wrote {edit.file}.") for edit in edits] or [Finding("ok", "It was set up already.")])
    with Client() as client:  # However slow the first start is, the proof then meets a running daemon.
        client.call(DaemonStatus())
    report([proof := installer.prove(runtime, setup)])
    return proof.level != "fault"


def _preview(edits: list[installer.Edit]) -> None:
    """With no lines of context: the neighbouring settings may hold keys."""
    for edit in edits:
        report([Finding("note", f"Would write {edit.file}:")])
        for line in list(unified_diff(edit.before.splitlines(), edit.after.splitlines(), n=0))[2:]:
            if line.startswith("+"):
                say(("dim", f"    {one_line(line, 300) if len(line) > 300 else line}"))
    if not edits:
        report([Finding("ok", "It is set up already.")])


def _say_what_happens(setup: Setup) -> None:
    with Client() as client:
        entries = client.call(ListConstraints()).constraints
    enforced = [entry for entry in entries if entry.status == "enforced"]
    say()
    say(("bold", "Enforced"), "in this project:" if setup.project else "in every project:")
    say("  the checkable lines of AGENTS.md, CLAUDE.md and the like, and the corrections that you type;")
    say("  a question before irreversible loss, and before a private key is read.")
    if enforced:
        say(f"  Here that is {counted(len(enforced), 'rule')} (`worldmodel constraints list` shows them all):")
    for entry in enforced[:RULES_SHOWN]:
        say(f"    {one_line(entry.text, 90)}", ("dim", entry.origin))
    say(("bold", "Stored"), f"in {setup.state_folder} and nowhere else, with secrets removed:")
    say("  commands, file paths, verdicts, prompts, replies and remembered facts; never the contents of your files.")
    say("`worldmodel pause` stops it all, and `worldmodel uninstall --all --purge` removes every trace.")


def _say_what_is_left(runtimes: list[Runtime], setup: Setup) -> None:
    """Last, where it is read: until these are done, an agent is not guarded."""
    steps = [finding.text for finding in installer.durability(Path(sys.prefix))]
    if setup.project:
        steps.append("Keep those files out of your commits: they name paths of this machine.")
    for runtime in runtimes:
        steps += [finding.text for finding in runtime.examine(setup) if finding.level != "ok"]
        steps += runtime.warnings(setup.home, setup.cwd, checkout_root())
    say()
    say(("bold", "Left for you"))
    for step in ["Restart any agent that is open.", *steps]:
        say(f"  {step}")
