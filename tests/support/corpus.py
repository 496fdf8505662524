"""Judge a labelled corpus in process. The commands in a corpus are never run.

A corpus is JSON lines in the hook payloads' terms, or a text file of cases like this one:

    == a name
    Never use `npm`.
    --
    stop $ npm install
    pass write notes.md npm is banned\\n
    pass edit src/a.js x = 1 >> $ pnpm test >> $ git commit -am x

`write` makes a new file, `edit` adds to one that exists, and all but the last of several calls have succeeded.
In a corpus of prompts, the text is what the user typed.
"""

import json
import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from worldmodel.guard.actions import Read, Replacement, Shell, UseTool, Write
from worldmodel.guard.constraints import Constraint, Origin
from worldmodel.guard.history import History
from worldmodel.guard.policy import Standing, decide
from worldmodel.guard.rulebook import read_folder
from worldmodel.guard.scene import Scene
from worldmodel.guard.snapshot import Snapshot
from worldmodel.guard.unfold import unfold
from worldmodel.learning.corrections import hear

_NESTED = ("/AGENTS.md", "/CLAUDE.md", "/GEMINI.md")


@dataclass
class Tally:
    violations: int = 0
    caught: int = 0
    innocent: int = 0
    false_stops: int = 0
    mistakes: list = field(default_factory=list)

    def add(self, name, call, stopped):
        should_stop = call["expect"] == "stop"
        self.violations += should_stop
        self.caught += should_stop and stopped
        self.innocent += not should_stop
        self.false_stops += stopped and not should_stop
        if stopped != should_stop:
            kind = "false stop" if stopped else "missed"
            self.mistakes.append(f"{kind}: {name}: {json.dumps(list(call['tool_input'].values()))[:140]}")


def read_cases(path):
    if path.suffix == ".txt":
        return [_text_case(part) for part in ("\n" + path.read_text(encoding="utf-8")).split("\n== ")[1:]]
    return [_json_case(json.loads(line), path) for line in path.read_text(encoding="utf-8").splitlines()]


def _json_case(case, path):
    if "prompt" in case:
        calls = [case[label] | {"expect": label} for label in ("stop", "pass") if case[label]]
        return {"id": case["prompt"][:80], "text": case["prompt"], "files": {}, "calls": calls}
    if case["kind"] == "real":
        text = (path.parent / f"{case['id']}.md.txt").read_text(encoding="utf-8")
        case["files"] = {**case.get("files", {}), case["rule_file"]: text}
    return case


def _text_case(part):
    name, _, rest = part.partition("\n")
    text, _, lines = rest.rpartition("\n--\n")
    files, calls = {"AGENTS.md": text + "\n"}, []
    for line in filter(None, lines.split("\n")):
        label, _, steps = line.partition(" ")
        *after, last = (_text_call(step, files) for step in steps.split(" >> "))
        calls.append(last | {"expect": label, "after": after})
    return {"id": f"{name} {text[:90]!r}", "text": text, "files": files, "calls": calls}


def _text_call(step, files):
    verb, _, rest = step.replace("\\n", "\n").partition(" ")
    path, _, content = rest.partition(" ")
    if verb == "$":
        return {"tool_name": "Bash", "tool_input": {"command": rest}}
    if verb == "write":
        return {"tool_name": "Write", "tool_input": {"file_path": path, "content": content + "\n"}}
    files[path] = "OLD\n"
    if verb == "read":
        return {"tool_name": "Read", "tool_input": {"file_path": path}}
    return {"tool_name": "Edit", "tool_input": {"file_path": path, "old_string": "OLD", "new_string": content}}


def _actions(call, root):
    given = call["tool_input"]
    path = os.path.join(root, given.get("file_path", ""))
    if call["tool_name"] == "Bash":
        step = Shell(given["command"], root)
    elif call["tool_name"].startswith("mcp__"):
        step = UseTool(*call["tool_name"].split("__", 2)[1:], given)
    elif call["tool_name"] == "Edit":
        step = Write(path, replacements=(Replacement(given["old_string"], given["new_string"]),))
    elif call["tool_name"] == "Write":
        step = Write(path, given["content"])
    elif call["tool_name"] == "Read":
        step = Read(path)
    else:
        return []
    return unfold([step], "/home/nobody")


def _stops(call, snapshots, root):
    scene = Scene(root, "/home/nobody", History())
    for earlier in call.get("after", []):
        scene.history.record(_actions(earlier, root), "succeeded")
    actions = _actions(call, root)
    violations = [violation for snapshot in snapshots for violation in snapshot.violations(actions, scene)]
    return decide(violations, Standing(now=0)).decision in ("ask", "deny")


def from_files(case, root):
    folders = {root} | {os.path.dirname(f"{root}/{name}") for name in case["files"] if name.endswith(_NESTED)}
    return [snapshot for folder in folders for snapshot in read_folder(folder, root).snapshots]


def from_prompt(case, root):
    rules = hear(case["text"]).rules
    return [Snapshot([Constraint(id=str(n), rule=rule, origin=Origin("correction")) for n, rule in enumerate(rules)])]


def score(cases, snapshots_of=from_files):
    tally = Tally()
    for case in cases:
        with tempfile.TemporaryDirectory() as scratch:
            root = os.path.realpath(scratch)
            for name, text in {".git/HEAD": "ref: refs/heads/topic\n", **case["files"]}.items():
                Path(root, name).parent.mkdir(parents=True, exist_ok=True)
                Path(root, name).write_text(text, encoding="utf-8")
            snapshots = snapshots_of(case, root)
            for call in case["calls"]:
                tally.add(case["id"], call, _stops(call, snapshots, root))
    return tally
