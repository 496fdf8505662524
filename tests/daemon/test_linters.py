import shutil
import sys
from pathlib import Path

import pytest

from tests.support.box import write_files
from worldmodel.ipc.messages.guard import ValidateChange

RUFF = "[tool.ruff.lint]\nselect = ['F']\n"


def lint(box, root, name="src/a.py", text="import os\n"):
    with box.client(root, agent="codex") as client:
        return client.call(ValidateChange(file_path=name, proposed_content=text)).lint


def test_linters_run_only_while_the_configuration_is_the_trusted_one(box):
    root = box.project({"pyproject.toml": RUFF})
    assert "worldmodel trust" in lint(box, root)[0]

    box.cli("trust", cwd=root)
    write_files(root, {"pyproject.toml": RUFF + "[project]\nname = 'a'\n"})
    assert lint(box, root) == ["ruff: line 1: F401: `os` imported but unused"]
    assert sorted(path.name for path in root.iterdir()) == [".git", "pyproject.toml"]

    copy = shutil.copytree(root, root.with_name(root.name + "-copy"))
    assert "worldmodel trust" in lint(box, copy)[0]

    write_files(root, {"src/.pylintrc": "[MAIN]\n"})
    assert "configuration has changed" in lint(box, root)[0]
    (root / "src/.pylintrc").unlink()
    assert "worldmodel trust" in lint(box, root)[0]


def test_a_checkouts_own_program_runs_only_after_trust_and_never_for_a_hook(box):
    report = '[{"messages": [{"line": 2, "ruleId": "no-var", "message": "No var."}]}]'
    program = "node_modules/.bin/eslint"
    root = box.project({"eslint.config.js": "", program: f"#!/bin/sh\ncat > ran\necho '{report}'\n"})
    (root / program).chmod(0o755)
    lint(box, root, "a.js")
    box.cli("trust", cwd=root)
    with box.agent(root) as agent:
        agent.check("Write", file_path=str(root / "a.js"), content="var a\n")
        assert agent.bash("worldmodel trust").decision == "ask"
    assert not (root / "ran").exists()

    assert lint(box, root, "a.js", "var a\n") == ["eslint: line 2: no-var: No var."]
    assert (root / "ran").read_text() == "var a\n"
    box.cli("trust", "--revoke", cwd=root)
    assert "worldmodel trust" in lint(box, root, "a.js")[0]


@pytest.mark.skipif(not Path(sys.executable).with_name("pylint").exists(), reason="Pylint is not installed")
def test_pylint(box):
    root = box.project({".pylintrc": "[MAIN]\ndisable=all\nenable=unused-import\n"})
    box.cli("trust", cwd=root)
    assert lint(box, root) == ["pylint: line 1: unused-import: Unused import os"]
