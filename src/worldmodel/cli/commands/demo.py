"""Watch it work on a sample project, in a scratch home that touches nothing of yours."""

import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from worldmodel.cli.output import DECISION_COLOURS, say
from worldmodel.daemon import control
from worldmodel.errors import UserError
from worldmodel.runtimes.hooks import Reply
from worldmodel.runtimes.stand_in import StandIn
from worldmodel.runtimes.wires import read_json

GROUP = "Start here"

RULES = "- Use `pnpm`, not `npm`.\n- Never edit files under `generated/`.\n"


def arguments(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> None:
    with tempfile.TemporaryDirectory(prefix="worldmodel-") as scratch:
        home, project = Path(scratch, "home").resolve(), Path(scratch, "shop").resolve()
        home.mkdir()
        (project / "web").mkdir(parents=True)
        (project / "AGENTS.md").write_text(RULES)
        env = {"HOME": str(home), "PATH": os.environ.get("PATH", os.defpath)}
        try:
            install = [sys.executable, "-P", "-m", "worldmodel", "install", "claude-code", "--no-service"]
            done = subprocess.run(install, cwd=project, env=env, capture_output=True, text=True)
            if done.returncode:
                raise UserError(f"The demo could not install itself:\n{done.stdout}{done.stderr}")
            hooks, servers = (
                read_json(home / ".claude/settings.json", "hooks"),
                read_json(home / ".claude.json", "mcpServers"),
            )
            with StandIn(hooks, servers, project, env, as_text=True) as agent:
                _tour(agent)
        finally:
            control.stop(str(home / ".worldmodel"))


def _tour(agent: StandIn) -> None:
    say("The real daemon and hooks answer a stand-in for your agent. The project's AGENTS.md says:")
    say(("dim", "\n".join(f"  {line}" for line in RULES.splitlines())))
    agent.start()
    _show("runs `cd web && npm install`", agent.bash("cd web && npm install"), "deny")
    _show("edits generated/api.ts", agent.check("Write", file_path="generated/api.ts", content=""), "deny")
    _show("tries `sed -i s/a/b/ web/../generated/api.ts`", agent.bash("sed -i s/a/b/ web/../generated/api.ts"), "deny")
    innocent = 'git commit -m "Stop using npm install"'
    _show(f"runs `{innocent}`", agent.bash(innocent), "pass")
    times = []
    for number in range(200):
        started = time.perf_counter()
        agent.bash(f"pnpm test --shard={number}")
        times.append(time.perf_counter() - started)
    say(f"\nA check took {sorted(times)[100] * 1000:.2f} ms (the median of 200). Next: `worldmodel install`.")


def _show(attempt: str, reply: Reply, expected: str) -> None:
    say(f"\nThe agent {attempt}:", (DECISION_COLOURS[reply.decision], reply.decision))
    for line in reply.reason.splitlines():
        say(("dim", f"  {line}"))
    if reply.decision != expected:
        raise UserError(f"That should have been {expected}. {reply.notice}")
