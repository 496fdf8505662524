"""The other real agents, which `make runtimes` installs. Each is set up in a box and pointed at the scripted model."""

import json
import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from tests.support.agents import KEY, REPOSITORY, call, converse, require

PREFIX = Path(os.environ.get("WORLDMODEL_TEST_RUNTIMES") or REPOSITORY / ".tools/runtimes")
URL = "{url}/v1"


@dataclass
class Agent:
    runtime: str
    folder: str
    program: str
    arguments: str
    """Shell words, before the prompt."""
    shell_tool: str = "bash"
    write_tool: str = "write"
    path_argument: str = "path"
    mcp_tool: str = ""
    """What the model sees our `query_fact` called."""

    def files(self, project):
        """Settings to merge into the home, where they are JSON. They may name the model's address."""
        return {}

    def environment(self):
        return {}

    def script(self, prompt):
        return f"{self.program} {self.arguments} {shlex.quote(prompt)}"

    def run(self, command):
        return call(self.shell_tool, {"command": command, "description": "Run it"})

    def recall(self, query):
        return call(self.mcp_tool, {"query": query})

    def write(self, path, text):
        return call(self.write_tool, {self.path_argument: str(path), "content": text})

    def converse(self, box, project, steps, prompt="go on"):
        folders = [PREFIX / self.folder / "node_modules/.bin", PREFIX / self.folder / "bin", PREFIX / "node/bin"]
        require(any((folder / self.program).exists() for folder in folders), f"{self.folder}: run `make runtimes`")
        env = box.env | self.environment() | {"PATH": ":".join(map(str, [*folders, box.env["PATH"]]))}
        lines = []
        for name, settings in self.files(project).items():  # The address is known only inside the namespace.
            file = box.home / name
            file.parent.mkdir(parents=True, exist_ok=True)
            merged = (json.loads(file.read_text()) if file.exists() else {}) | settings
            lines.append(f"printf %s {shlex.quote(json.dumps(merged))} > {shlex.quote(str(file))}")
        script = "\n".join([*lines, self.script(prompt)])
        return converse(["/bin/sh", "-c", script], project, env, steps, "tests.support.scripted_chat")


class Pi(Agent):
    def files(self, project):
        model = {"id": "scripted", "contextWindow": 100_000}
        provider = {"baseUrl": URL, "api": "openai-completions", "apiKey": KEY, "models": [model]}
        return {
            ".pi/agent/models.json": {"providers": {"scripted": provider}},
            ".pi/agent/settings.json": {"compaction": {"keepRecentTokens": 1}},
        }

    def environment(self):
        return {"PI_OFFLINE": "1"}


class Gemini(Agent):
    def files(self, project):
        settings = {"security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}}}
        return {".gemini/settings.json": settings | {"privacy": {"usageStatisticsEnabled": False}}}

    def environment(self):
        return {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": "{url}", "GEMINI_CLI_NO_RELAUNCH": "true"}


class Copilot(Agent):
    def environment(self):
        switches = dict.fromkeys(("COPILOT_OFFLINE", "COPILOT_ALLOW_ALL"), "true")
        return {"COPILOT_PROVIDER_BASE_URL": URL, "COPILOT_MODEL": "scripted", **switches}

    def write(self, path, text):
        return call("create", {"path": str(path), "file_text": text})


class Opencode(Agent):
    def environment(self):
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": URL, "apiKey": KEY}}
        models = {"scripted": {"limit": {"context": 100_000, "output": 1000}}}
        config = {"provider": {"scripted": provider | {"models": models}}, "model": "scripted/scripted"}
        quiet = ("OPENCODE_DISABLE_AUTOUPDATE", "OPENCODE_DISABLE_MODELS_FETCH", "npm_config_offline")
        return {"OPENCODE_CONFIG_CONTENT": json.dumps(config), **dict.fromkeys(quiet, "true")}


class Opencode2(Opencode):
    def recall(self, query):
        return call("execute", {"code": f"return await tools.worldmodel.query_fact({json.dumps({'query': query})})"})


class Openclaw(Agent):
    def files(self, project):
        model = {"id": "scripted", "name": "scripted", "contextWindow": 100_000}
        provider = {"baseUrl": URL, "api": "openai-completions", "apiKey": KEY, "models": [model]}
        defaults = {"workspace": str(project), "model": {"primary": "scripted/scripted"}, "skipBootstrap": True}
        settings = {"models": {"providers": {"scripted": provider}}, "agents": {"defaults": defaults}}
        return {".openclaw/openclaw.json": settings}

    def run(self, command):
        return call("exec", {"command": command})

    def recall(self, query):
        return call("tool_call", {"id": self.mcp_tool, "args": {"query": query}})


class Hermes(Agent):
    def environment(self):
        return {
            "CUSTOM_BASE_URL": URL,
            "OPENAI_BASE_URL": URL,
            "OPENAI_API_KEY": KEY,
            "HERMES_DISABLE_LAZY_INSTALLS": "1",
        }


class Cline(Agent):
    def environment(self):
        return {"CLINE_PLUGIN_IMPORT_TIMEOUT_MS": "60000", "CLINE_SESSION_BACKEND_MODE": "local"}

    def script(self, prompt):
        """It would leave a hub running."""
        sign_in = f"cline auth --provider openai-compatible --apikey {KEY} --modelid scripted --baseurl {URL}"
        return f"{sign_in} && {super().script(prompt)}; code=$?; cline hub stop; exit $code"

    def run(self, command):
        return call("run_commands", {"commands": [command]})

    def write(self, path, text):
        return call("editor", {"path": str(path), "new_text": text})


class Continue(Agent):
    def files(self, project):
        model = {"name": "scripted", "provider": "openai", "model": "scripted", "apiBase": URL, "apiKey": KEY}
        return {
            ".continue/config.yaml": {
                "name": "test",
                "version": "1",
                "models": [model | {"capabilities": ["tool_use"]}],
            }
        }


CONTINUE = Continue(
    "continue", "continue", "cn", "--config ~/.continue/config.yaml --auto -p", "Bash", mcp_tool="query_fact"
)
AGENTS = {
    agent.folder: agent
    for agent in (
        Pi("pi", "pi", "pi", "--approve --model scripted/scripted -p", mcp_tool="mcp__worldmodel__query_fact"),
        Gemini(
            "gemini",
            "gemini",
            "gemini",
            "-m gemini-2.5-flash --yolo -p",
            "run_shell_command",
            "write_file",
            "file_path",
            "mcp_worldmodel_query_fact",
        ),
        Copilot("copilot", "copilot", "copilot", "--allow-all -p", mcp_tool="worldmodel-query_fact"),
        Opencode("opencode", "opencode", "opencode", "run", path_argument="filePath", mcp_tool="worldmodel_query_fact"),
        Opencode2("opencode", "opencode2", "opencode", "run --standalone", "shell"),
        Openclaw(
            "openclaw",
            "openclaw",
            "openclaw",
            "agent --local --agent main --message",
            mcp_tool="worldmodel__query_fact",
        ),
        Hermes(
            "hermes",
            "hermes",
            "hermes",
            "chat --provider custom -m scripted --yolo -q",
            "terminal",
            "write_file",
            mcp_tool="mcp__worldmodel__query_fact",
        ),
        Cline("cline", "cline", "cline", "", mcp_tool="worldmodel__query_fact"),
    )
}
