"""A scratch home with its own daemon, driven as a user and an agent would drive it."""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import patch

from worldmodel.daemon import control
from worldmodel.hooks_cli import launch
from worldmodel.ipc.client import Client
from worldmodel.runtimes.registry import runtime_named
from worldmodel.runtimes.rpc import RpcProcess
from worldmodel.runtimes.stand_in import StandIn
from worldmodel.runtimes.wiring import installer
from worldmodel.runtimes.wiring.setup import SERVER, Setup
from worldmodel.runtimes.wiring.wires import read_json

BIN = Path(sys.executable).parent
# Tests share busy machines, and only those about the deadline may depend on it.
PATIENT = "[client]\nwait_seconds = 60\n"


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def git(root, *args):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(["git", "-C", root, *identity, *args], env=env, capture_output=True, text=True, check=True)
    return done.stdout.strip()


def eventually(condition, seconds=30):
    """Wait for something that happens in the background, and return it."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Mcp(RpcProcess):
    """`worldmodel mcp`, after its handshake."""

    def __init__(self, argv, cwd, env):
        super().__init__(argv, cwd, env)
        client = {"name": "test", "version": "1"}
        self.welcome = self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        self.notify("notifications/initialized")

    def call(self, tool, /, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert not result.get("isError"), result["content"]
        return result["structuredContent"]

    def error(self, tool, /, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert result["isError"], result
        return result["content"][0]["text"]


class HooksOnly(StandIn):
    """It skips the MCP handshake, which hooks do not need and which costs a new daemon most of a second."""

    @property
    def server(self):
        if not self._server:
            entry = self._servers[SERVER]
            self._server = RpcProcess([entry["command"], *entry["args"]], self.cwd, self._env)
        return self._server


class Box:
    def __init__(self, root, home="home", *, handshakes=True):
        self.handshakes = handshakes
        self.root = Path(root).resolve()
        self.home = self.root / home
        self.state = self.home / ".worldmodel"
        self.state.mkdir(parents=True, mode=0o700)
        self.env = {"HOME": str(self.home), "PATH": f"{BIN}:/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}
        self._numbers = itertools.count()
        self.configure("")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def configure(self, toml):
        """Set config.toml. A running daemon notices within a quarter of a second."""
        (self.state / "config.toml").write_text(toml if "[client]" in toml else f"{toml}\n{PATIENT}")

    def project(self, files=None, *, name="", branch="topic"):
        """A new git repository with these files committed."""
        root = self.root / (name or f"project-{next(self._numbers)}")
        root.mkdir(parents=True)
        write_files(root, files or {})
        git(root, "init", "-qb", branch)
        git(root, "add", "-Af")
        git(root, "commit", "-q", "--allow-empty", "-m", "Begin")
        return root

    def run(self, *args, cwd=None, input=None):
        """Run `worldmodel`, whatever its exit code."""
        argv = [BIN / "worldmodel", *map(str, args)]
        options = {"capture_output": True, "text": True, "timeout": 120}
        return subprocess.run(argv, cwd=cwd or self.root, env=self.env, input=input or "", **options)

    def cli(self, *args, cwd=None, input=None):
        done = self.run(*args, cwd=cwd, input=input)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def json(self, *args, cwd=None):
        return json.loads(self.cli(*args, "--json", cwd=cwd))

    def hook(self, runtime, payload):
        """Run `worldmodel-hook` on a payload, given as bytes or as an object."""
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        argv = [BIN / "worldmodel-hook", runtime]
        return subprocess.run(argv, cwd="/", env=self.env, input=data, capture_output=True, timeout=120)

    def client(self, cwd, agent=""):
        self.start()  # First, so that the daemon gets this home and not the test's own.
        return Client(cwd, agent=agent, state_folder=str(self.state))

    def mcp(self, cwd, tools="default"):
        return Mcp([BIN / "worldmodel", "mcp", "--tools", tools], cwd, self.env)

    def agent(self, cwd, *, handshake=False):
        """A stand-in for Claude Code, through the hooks as `install` writes them. Use it in a `with`."""
        settings = self.home / ".claude/settings.json"
        if not settings.exists():
            setup = Setup(home=self.home, state_folder=self.state, cwd=self.root)
            with patch.dict(os.environ, self.env, clear=True):  # Ours may name the user's own settings.
                installer.apply(installer.additions(runtime_named("claude-code"), setup))
            self.start()
        servers = read_json(self.home / ".claude.json", "mcpServers")
        kind = StandIn if handshake or self.handshakes else HooksOnly
        return kind(read_json(settings, "hooks"), servers, Path(cwd), self.env, as_text=True)

    @property
    def pid(self):
        found = launch.holder(str(self.state))
        return found and found[0]

    def start(self):
        if not self.pid:
            self.cli("daemon", "start")

    def stop(self):
        control.stop(str(self.state))
