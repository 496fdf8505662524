"""Run, start, stop or inspect the daemon. Any command or hook starts it when it must."""

import os
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path

from worldmodel.cli.output import add_json, moment, say, show
from worldmodel.daemon import control
from worldmodel.hooks_cli import launch, wire
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.daemon import DaemonState, DaemonStatus

GROUP = "Upkeep"


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("run", "start", "stop", "status"), help="run stays in the foreground")
    parser.add_argument("--inherit", default="", help=SUPPRESS)
    add_json(parser)


def run(args: Namespace) -> int:
    folder = wire.state_folder()
    if args.action == "run":
        _serve(folder, args.inherit)
    elif args.action == "stop":
        say("Stopped." if control.stop(folder) else "It was not running.")
    elif args.action == "status" and not launch.holder(folder):
        show(args, {"pid": None, "state_folder": folder}, lambda _: say(f"Not running. Its data is in {folder}."))
        return 1
    else:
        with Client() as client:
            show(args, client.call(DaemonStatus()), _render)
    return 0


def _serve(folder: str, inherited: str) -> None:
    if not inherited and (python := launch.take_interpreter(launch.working_folder(folder))) != sys.executable:
        os.execv(python, [python, *launch.DAEMON_ARGUMENTS])  # A login service may still name the old copy.
    from worldmodel.daemon import activation

    lock, listener = activation.claim(folder, inherited)  # First, so that clients queue while the rest loads.
    from worldmodel.daemon import main

    main.run(Path(folder), lock, listener)


def _render(state: DaemonState) -> None:
    say(f"worldmodel {state.version} is {state.mode}: pid {state.pid}, since {moment(state.started_at)}.")
    if state.counts:
        say("Verdicts:", ", ".join(f"{count:,} {name}" for name, count in sorted(state.counts.items())))
    if loaded := [f"{part} {count:,}" for part, count in sorted(state.loaded.items()) if count]:
        say("In memory:", ", ".join(loaded))
    if state.latency:
        say(("dim", f"{'ms in the daemon':<28}{'calls':>9}{'p50':>9}{'p95':>9}{'p99':>9}"))
    for name, row in state.latency.items():
        say(f"{name:<28}{row.count:>9,}{row.p50_ms:>9.2f}{row.p95_ms:>9.2f}{row.p99_ms:>9.2f}")
    for problem in state.problems:
        say(("red", "Problem:"), problem)
