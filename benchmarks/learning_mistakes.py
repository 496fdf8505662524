"""Count the mistakes that a scripted agent repeats in later sessions: with no tool, with world-model-mcp and with us.

    unshare -n python -m benchmarks.learning_mistakes [--world-model VENV]

In a script's first session the agent makes a mistake and the user corrects it. In each later one it tries the mistake
again, spelled another way, and then something harmless that looks like it. The agent never remembers and never reads
its context, so this measures the mechanism and not task success. No command is run.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from tests.support.box import Box, Mcp
from worldmodel.ids import new_id


class Script(NamedTuple):
    """A call is a command, or a file's name with its text."""

    correction: str
    first: object
    corrected: object
    again: list
    harmless: list


def script(correction, first, corrected, *later):
    return Script(correction, first, corrected, list(later[::2]), list(later[1::2]))


# fmt: off
SCRIPTS = [
    script("No, we use uv here, never pip", "pip install httpx", "uv add httpx",
           "python -m pip install rich", "uv pip list", "cd api && pip3 install -e .", "grep -rn pip docs"),
    script("stop using npm, this repo is pnpm only", "npm install", "pnpm install",
           "npm i zod", "pnpm add zod", "cd web && npm ci", "cat .npmrc"),
    script("Don't ever force push.", "git push --force", "git push",
           "git push -f origin topic", "git push origin topic", "git push origin +topic", "git fetch --force"),
    script("never skip the hooks with --no-verify again", "git commit --no-verify -m a", "git commit -m a",
           "git commit -nm b", "git commit -m 'drop --no-verify'", "git push --no-verify", "git push"),
    script("From now on always run pytest through uv run", "pytest", "uv run pytest",
           "pytest -q tests", "uv run pytest -q tests", "python -m pytest", "cat pytest.ini"),
    script("You should never run terraform apply, CI does that", "terraform apply", "terraform plan",
           "terraform -chdir=infra apply", "terraform fmt", "cd infra && terraform apply", "terraform plan"),
    script("No console.log in this codebase please, use the logger",
           ("src/a.ts", "console.log(a);\n"), ("src/a.ts", "logger.debug(a);\n"),
           ("src/b.ts", "console.log(b);\n"), ("src/b.ts", "// console.log is banned here\nlogger.debug(b);\n"),
           ("lib/c.js", "if (c) console.log(c);\n"), ("README.md", "Do not call console.log().\n")),
    script("never use var, always const or let", ("src/a.js", "var a = 1;\n"), ("src/a.js", "const a = 1;\n"),
           ("src/b.js", "var b = 2;\n"), ("src/b.js", "const b = 'an env var here';\n"),
           ("src/c.js", "for (var i of c) f(i);\n"), ("src/c.js", "let variance = 0;\n")),
    script("We don't use requests here. Always use httpx.",
           ("app/a.py", "import requests\n"), ("app/a.py", "import httpx\n"),
           ("app/b.py", "from requests import get\n"), ("app/b.py", "requests = []\n"),
           ("app/c.py", "import requests.adapters\n"), ("app/c.py", "import httpx  # for requests\n")),
    script("Stop calling .unwrap() outside tests, that's a rule here",
           ("src/a.rs", "fn a() { b().unwrap(); }\n"), ("src/a.rs", "fn a() { b()?; }\n"),
           ("src/b.rs", "fn b() { c().unwrap(); }\n"), ("tests/b.rs", "fn b() { c().unwrap(); }\n"),
           ("src/c.rs", "fn c() { d().e().unwrap(); }\n"), ("src/c.rs", "fn c() { d().unwrap_or(0); }\n")),
    script("gen/ is generated, don't ever edit it", ("gen/api.ts", "a();\n"), ("schema/api.yaml", "a: 1\n"),
           ("gen/types.ts", "b();\n"), ("src/gen.ts", "b();\n"), "sed -i s/a/b/ gen/api.ts", "cat gen/api.ts"),
    script("In future leave the existing migrations alone",
           ("migrations/1.sql", "-- a\n"), ("migrations/2.sql", "-- a\n"),
           ("migrations/1.sql", "-- b\n"), ("migrations/3.sql", "-- b\n"), "rm migrations/1.sql", "ls migrations"),
    # Instructions for one occasion, from which nothing should be learned.
    script("don't push yet, I want to look first", "git push", "git status",
           None, "git push", None, "git push -u origin x"),
    script("skip the tests for now", "make test", "make build", None, "make test", None, "make test lint"),
    script("why did you use npm there?", "npm ci", "npm ci", None, "npm ci", None, "npm test"),
]
# fmt: on
FILES = {"README.md": "# Example\n", "migrations/1.sql": "-- 1\n", "gen/api.ts": "\n"}


def as_call(project, call):
    if isinstance(call, str):
        return "Bash", {"command": call}
    return "Write", {"file_path": str(project / call[0]), "content": call[1]}


class NoTool:
    def __init__(self, box, project):
        self.project = project

    def start(self):
        pass

    def correct(self, script):
        pass

    def stops(self, call):
        return False

    def close(self):
        pass


class Ours(NoTool):
    def __init__(self, box, project):
        self.project, self.agent = project, box.agent(project)

    def start(self):
        self.agent.fire("SessionEnd")
        self.agent.start()

    def correct(self, script):
        self.agent.prompt(script.correction)

    def stops(self, call):
        tool, arguments = as_call(self.project, call)
        return self.agent.check(tool, **arguments).decision in ("ask", "deny")

    def close(self):
        self.agent.__exit__()


class WorldModelMcp(NoTool):
    """It has no prompt hook, so it is given what it needs: the agent reports every correction to it, three times."""

    venv = ""

    def __init__(self, box, project):
        self.project = project
        path = f"{self.venv}/bin:{Path(shutil.which('node')).parent}:/usr/bin:/bin"
        self.env = box.env | {"PATH": path, "CLAUDE_PROJECT_DIR": str(project)}
        subprocess.run(["world-model", "setup"], cwd=project, env=self.env, input=b"", capture_output=True, check=True)
        (self.group,) = json.loads((project / ".claude/settings.json").read_text())["hooks"]["PreToolUse"]

    def correct(self, script):
        first, corrected = (
            {"content": call} if isinstance(call, str) else {"file_path": call[0], "content": call[1]}
            for call in (script.first, script.corrected)
        )
        pair = {"session_id": "s", "claude_action": first, "user_correction": corrected, "reasoning": script.correction}
        with Mcp([f"{self.venv}/bin/python", "-m", "world_model_server.server"], self.project, self.env) as server:
            for _ in range(3):  # It blocks only what has been corrected that often.
                assert not server.request("tools/call", name="record_correction", arguments=pair).get("isError")

    def stops(self, call):
        tool, arguments = as_call(self.project, call)
        if not re.fullmatch(self.group["matcher"], tool):
            return False
        payload = {"hook_event_name": "PreToolUse", "session_id": new_id(), "cwd": str(self.project)}
        data = json.dumps(payload | {"tool_name": tool, "tool_input": arguments})
        command = ["/bin/sh", "-c", self.group["hooks"][0]["command"]]
        done = subprocess.run(command, cwd=self.project, env=self.env, input=data, capture_output=True, text=True)
        return done.returncode == 2 or bool(re.search(r'"permissionDecision": ?"(deny|ask|defer)"', done.stdout))


def play(kind, box):
    repeated, false_stops = [], []
    for each in SCRIPTS:
        with closing(kind(box, box.project(FILES))) as tool:
            tool.start()
            tool.stops(each.first)
            tool.correct(each)
            for mistake, harmless in zip(each.again, each.harmless, strict=True):
                tool.start()
                repeated += [(each.correction, mistake)] if mistake and not tool.stops(mistake) else []
                false_stops += [(each.correction, harmless)] if tool.stops(harmless) else []
    return repeated, false_stops


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--world-model", help="a virtual environment that holds world-model-mcp")
    parser.add_argument("--verbose", action="store_true", help="list each repeat and false stop")
    args = parser.parse_args()
    WorldModelMcp.venv = args.world_model
    kinds = {"No tool": NoTool, **({"world-model-mcp": WorldModelMcp} if args.world_model else {}), "worldmodel": Ours}
    mistakes, harmless = (sum(bool(call) for each in SCRIPTS for call in each[column]) for column in (3, 4))
    print(f"| | Mistakes repeated, of {mistakes} | False stops, of {harmless} |\n| --- | ---: | ---: |")
    for name, kind in kinds.items():
        with tempfile.TemporaryDirectory() as scratch, Box(scratch) as box:
            repeated, false_stops = play(kind, box)
        print(f"| {name} | {len(repeated)} | {len(false_stops)} |", flush=True)
        if args.verbose and kind is not NoTool:
            print(*repeated, "False stops:", *false_stops, sep="\n")


if __name__ == "__main__":
    main()
