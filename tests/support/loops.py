"""Agent loops in a box."""

import os
import runpy

from tests.support.agents import REPOSITORY
from worldmodel.ipc.loop import Loop
from worldmodel.ipc.messages.daemon import GetEvents

RULES = {"AGENTS.md": "- Use `pnpm`, not `npm`.\n- Never edit `dist/`.\n- Ask before running `terraform apply`.\n"}


def loop_in(box, project, name="mine", **options):
    box.client(project).close()
    return Loop(name, project, state_folder=str(box.state), **options)


def events(box, project, kind):
    with box.client(project) as client:
        return [(event.runtime, event.summary) for event in client.call(GetEvents(kind=kind)).events]


def run_example(box, project, name, monkeypatch, capsys):
    box.client(project).close()
    monkeypatch.setitem(os.environ, "WORLDMODEL_HOME", str(box.state))
    monkeypatch.chdir(project)
    runpy.run_path(str(REPOSITORY / "docs/examples" / name), run_name="__main__")
    return capsys.readouterr().out
