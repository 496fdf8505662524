"""Take a one-minute tour, in a scratch home that touches nothing of yours."""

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
from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import FindContradictions
from worldmodel.runtimes.hooks import Reply
from worldmodel.runtimes.stand_in import StandIn
from worldmodel.runtimes.wiring.wires import read_json

GROUP = "Start here"

RULES = "- Use `pnpm`, not `npm`.\n- Never edit files under `generated/`.\n"
CORRECTION = "No, we use uv here, never pip"
CLAIMS = ("The API listens on port 8080", "The API listens on port 9090")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--no-pause", action="store_true", help="do not wait for Enter between the parts")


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
            user = Client(project, state_folder=str(home / ".worldmodel"))
            with StandIn(hooks, servers, project, env, as_text=True) as agent, user:
                _tour(agent, user, pausing=sys.stdin.isatty() and sys.stdout.isatty() and not args.no_pause)
        finally:
            control.stop(str(home / ".worldmodel"))


def _enforce(agent: StandIn, user: Client) -> None:
    """Your AGENTS.md is enforced"""
    _quote(RULES)
    agent.start()
    _show("runs `cd web && npm install`", agent.bash("cd web && npm install"), "deny")
    _show("tries `sed -i s/a/b/ web/../generated/api.ts`", agent.bash("sed -i s/a/b/ web/../generated/api.ts"), "deny")
    innocent = 'git commit -m "Stop using npm install"'
    _show(f"runs `{innocent}`", agent.bash(innocent), "pass")


def _learn(agent: StandIn, user: Client) -> None:
    """A correction is learned"""
    _show("runs `pip install requests`", agent.bash("pip install requests"), "pass")
    say(f"You type: {CORRECTION}")
    _quote(agent.prompt(CORRECTION).notice)
    agent.start()
    _show(
        "starts a new session and runs `python -m pip install httpx`", agent.bash("python -m pip install httpx"), "deny"
    )


def _resolve(agent: StandIn, user: Client) -> None:
    """A contradiction is resolved"""
    for text in CLAIMS:
        say(f"An agent records: {text}")
        agent.server.request("tools/call", name="record_fact", arguments={"text": text})
    pairs = user.call(FindContradictions()).contradictions
    if not pairs:
        raise UserError("Those two facts should have been found to contradict each other.")
    _quote(f"These cannot both be true: {pairs[0].reason}")
    kept = next(fact for fact in (pairs[0].fact_a, pairs[0].fact_b) if fact.text == CLAIMS[-1])
    say(f"You type: world-model resolve {kept.id}")
    _quote(agent.prompt(f"world-model resolve {kept.id}").block)


def _restore(agent: StandIn, user: Client) -> None:
    """Context is restored after a compaction"""
    say("The agent's context is compacted, and it is handed:")
    _quote(restored := agent.start("compact").context)
    if CLAIMS[-1] not in restored or CLAIMS[0] in restored:
        raise UserError("That should have held the fact that was kept, and not the other.")


def _tour(agent: StandIn, user: Client, *, pausing: bool) -> None:
    say("The real daemon and hooks answer a stand-in for your agent, in a sample project.")
    for number, scene in enumerate((_enforce, _learn, _resolve, _restore), 1):
        if pausing and number > 1:
            print("\nPress Enter to go on.", end="", flush=True)
            sys.stdin.readline()
        say(("bold", f"\n{number}. {scene.__doc__}"))
        scene(agent, user)
    times = []
    for number in range(200):
        started = time.perf_counter()
        agent.bash(f"pnpm test --shard={number}")
        times.append(time.perf_counter() - started)
    say(f"\nA check took {sorted(times)[100] * 1000:.2f} ms (the median of 200). Next: `worldmodel install`.")


def _quote(text: str) -> None:
    for line in text.splitlines():
        say(("dim", f"    {line}"))


def _show(attempt: str, reply: Reply, expected: str) -> None:
    say(f"The agent {attempt}:", (DECISION_COLOURS[reply.decision], reply.decision))
    _quote(reply.reason)
    if reply.decision != expected:
        raise UserError(f"That should have been {expected}. {reply.notice}")
