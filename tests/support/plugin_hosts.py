"""The least of pi and of Hermes that can load our installed plugins and time a check, each in a process of its own."""

import json
import shutil
import subprocess
import sys

from tests.support.agents import require

# Each line in is a list of commands, checked at the same time. Each line out is their reasons, and the time taken.
NODE = """
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
const source = encodeURIComponent(readFileSync(process.argv[1], "utf8"));
const on = {};
(await import(`data:text/javascript,${source}`)).default({ on: (name, handler) => (on[name] = handler) });
const ctx = { cwd: process.cwd(), sessionManager: { getSessionId: () => `${process.pid}` }, hasUI: false };
for await (const line of createInterface({ input: process.stdin })) {
  const events = JSON.parse(line).map((command) => ({ toolName: "bash", input: { command } }));
  const started = performance.now();
  const results = await Promise.all(events.map((event) => on.tool_call(event, ctx)));
  console.log(JSON.stringify([results.map((result) => result?.reason ?? ""), performance.now() - started]));
}
"""
PYTHON = """
import json, os, runpy, sys, time, types
from concurrent.futures import ThreadPoolExecutor
on, pool = {}, ThreadPoolExecutor(8)
runpy.run_path(sys.argv[1])["register"](types.SimpleNamespace(register_hook=on.__setitem__))
def check(command):
    result = on["pre_tool_call"](tool_name="terminal", args={"command": command}, session_id=str(os.getpid()))
    return result["message"] if result else ""
for commands in map(json.loads, sys.stdin):
    started = time.perf_counter()
    reasons = list((pool.map if len(commands) > 1 else map)(check, commands))
    print(json.dumps([reasons, (time.perf_counter() - started) * 1000]), flush=True)
"""
FILES = {"pi": ".pi/agent/extensions/worldmodel.js", "hermes": ".hermes/plugins/worldmodel-guard/__init__.py"}


class PluginHost(subprocess.Popen):
    def __init__(self, box, runtime, cwd):
        self.file = box.home / FILES[runtime]
        if not self.file.exists():
            box.cli("install", runtime)
        require(runtime != "pi" or shutil.which("node"), "Node.js")
        node = [shutil.which("node"), "--input-type=module", "-e", NODE]
        argv = [*(node if runtime == "pi" else [sys.executable, "-I", "-S", "-c", PYTHON]), self.file]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        super().__init__(argv, cwd=cwd, env=box.env, text=True, **pipes)

    def check(self, *commands):
        """Why each is stopped, or "". `milliseconds` is how long the plugin took."""
        print(json.dumps(commands), file=self.stdin, flush=True)
        reasons, self.milliseconds = json.loads(self.stdout.readline())
        return reasons
