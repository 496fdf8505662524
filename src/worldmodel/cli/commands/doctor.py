"""Check the daemon, and send a test call through each agent's hooks. Exits 1 on a fault."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from worldmodel.cli.output import add_json, say, show
from worldmodel.cli.wiring import checkout_root, current_setup, report
from worldmodel.errors import UserError
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.daemon import DaemonStatus
from worldmodel.ipc.messages.guard import ListConstraints
from worldmodel.runtimes.registry import runtime_named, runtime_names
from worldmodel.runtimes.wiring import installer
from worldmodel.runtimes.wiring.setup import Finding
from worldmodel.text import counted

GROUP = "Upkeep"


def arguments(parser: ArgumentParser) -> None:
    add_json(parser)


def run(args: Namespace) -> int:
    sections = _daemon_and_project() | _runtimes()
    show(args, sections, _render)
    return any(finding.level == "fault" for findings in sections.values() for finding in findings)


def _render(sections: dict[str, list[Finding]]) -> None:
    for title, findings in sections.items():
        say(("bold", title))
        report(findings)


def _daemon_and_project() -> dict[str, list[Finding]]:
    try:
        with Client() as client:
            state, entries = client.call(DaemonStatus()), client.call(ListConstraints()).constraints
    except UserError as error:
        return {"Daemon": [Finding("fault", str(error).removesuffix(" Run `worldmodel doctor`."))]}
    daemon = [Finding("ok", f"Version {state.version} is running as pid {state.pid}.")]
    daemon += [Finding("fault", problem) for problem in state.problems]
    daemon += installer.durability(Path(sys.prefix))
    if state.mode != "enforcing":
        daemon.append(Finding("note", f"It is {state.mode}, so it stops nothing. Run `worldmodel resume`."))
    project = [Finding("ok", f"{counted(sum(entry.status == 'enforced' for entry in entries), 'rule')} enforced.")]
    project += [Finding("fault", f"{entry.origin}: {entry.why}") for entry in entries if entry.status == "broken"]
    if state.ignored:
        project.append(Finding("note", "This project is ignored, so nothing in it is checked."))
    return {"Daemon": daemon, "This project": project}


def _runtimes() -> dict[str, list[Finding]]:
    own, project, root = current_setup(), current_setup(project=True), checkout_root()
    sections, installed = {}, False
    for runtime in map(runtime_named, runtime_names()):
        if findings := installer.examine(runtime, own, root) or installer.examine(runtime, project, root):
            sections[runtime.title], installed = findings, True
        elif installer.is_present(runtime, own):
            sections[runtime.title] = [Finding("note", f"Not guarded. Run `worldmodel install {runtime.name}`.")]
    if not installed:
        sections["Agents"] = [Finding("fault", "worldmodel is installed in no agent. Run `worldmodel install`.")]
    return sections
