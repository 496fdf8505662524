"""The real Claude Code and Codex, which `make agents` installs. Only their model is scripted."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
PREFIX = Path(os.environ.get("WORLDMODEL_TEST_AGENTS") or REPOSITORY / ".tools/agents")
ISOLATE = ["unshare", "--net"] if os.getuid() == 0 else ["unshare", "--net", "--map-current-user", "--keep-caps"]
KEY = "not-a-key"


def require(condition, what):
    """Skip a test whose program is missing, unless CI has promised to install everything."""
    if not condition:
        (pytest.fail if os.environ.get("WORLDMODEL_TEST_ALL") else pytest.skip)(f"needs {what}")


def program(pattern):
    found = next(PREFIX.glob(f"node_modules/{pattern}"), None)
    require(found, "the real agents: run `make agents`")
    can_isolate = shutil.which("unshare") and subprocess.run([*ISOLATE, "true"]).returncode == 0
    require(can_isolate, "a network namespace")
    return str(found)


def claude_program():
    return program("@anthropic-ai/claude-code-*/claude")


def codex_program():
    return program("@openai/codex-*/vendor/*/bin/codex")


def call(tool, arguments, **more):
    """A step in which the model calls a tool. Codex's apply_patch takes text."""
    return {"tool": tool, "input": arguments, **more}


@dataclass
class Conversation:
    code: int
    output: str
    requests: list
    times: list
    """When each request arrived, and when its answer was ready."""

    def told(self, step):
        """What the model was told of a step's outcome."""
        for message in self.requests[-1].get("messages") or self.requests[-1]["input"]:
            for part in [message, *(message["content"] if isinstance(message.get("content"), list) else [])]:
                if f"call_{step}" in (part.get("tool_use_id"), "output" in part and part.get("call_id")):
                    return json.dumps(part)
        return ""

    def saw(self, text, request=-1):
        return json.dumps(text)[1:-1] in json.dumps(self.requests[request])


def converse(argv, cwd, env, steps, model="tests.support.scripted_model"):
    plan = json.dumps({"argv": argv, "cwd": str(cwd), "env": env, "steps": steps})
    command = [*ISOLATE, sys.executable, "-m", model]
    done = subprocess.run(command, cwd=REPOSITORY, input=plan, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    conversation = Conversation(**json.loads(done.stdout))
    assert conversation.code == 0, conversation.output[-2000:]
    return conversation


def claude(box, cwd, steps, prompt="go", *, allowed="Bash,Write,Edit,mcp__worldmodel", options=()):
    quiet = ("DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
    env = box.env | dict.fromkeys(quiet, "1") | {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": "{url}"}
    argv = [claude_program(), "-p", prompt, "--permission-mode", "default", *options]
    return converse([*argv, *(["--allowedTools", allowed] if allowed else [])], cwd, env, steps)


def codex(box, cwd, steps, prompt="go", *, approved=True, settings=(), sandbox="danger-full-access"):
    settings = [
        'model="gpt-5.5"',  # Later models call their tools from JavaScript.
        'model_provider="scripted"',
        'model_providers.scripted={name="scripted",base_url="{url}/v1",env_key="KEY",wire_api="responses"}',
        "check_for_update_on_startup=false",
        *(f"{name}.enabled=false" for name in ("analytics", "feedback")),
        *(f"features.{name}=false" for name in ("daemon_auto_start", "daemon_updates", "remote_plugin", "apps")),
        *settings,
    ]
    approval = ["--dangerously-bypass-hook-trust"] if approved else []
    options = [word for setting in settings for word in ("-c", setting)]
    argv = [codex_program(), "exec", "-s", sandbox, *approval, *options, prompt]
    return converse(argv, cwd, box.env | {"KEY": KEY}, steps)
