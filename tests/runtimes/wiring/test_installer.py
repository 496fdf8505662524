"""Every runtime's wires, added to a home or a project and taken out again."""

import json
import subprocess
import sys

import pytest
from msgspec.structs import replace

from tests.support.box import write_files
from worldmodel.errors import UserError
from worldmodel.ipc.messages.guard import ValidateChange
from worldmodel.runtimes.registry import runtime_named, runtime_names
from worldmodel.runtimes.wiring import installer
from worldmodel.runtimes.wiring.setup import Setup

OTHERS = [name for name in runtime_names() if name not in ("claude-code", "codex")]
THEIRS = {
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {"preToolUse": [{"command": "mine"}]}\n}\n',
    ".gemini/settings.json": '\ufeff{\r\n  // mine\r\n  "ui": {"theme": "x"} /* too */\r\n}\r\n',
    ".config/opencode/opencode.jsonc": '{\n\t// mine\n\t"mcp": {\n\t\t"a": {"type": "remote"},\n\t},\n}',
    ".openclaw/openclaw.json": "// mine\n{\n  plugins: {entries: {a: {enabled: true}}},\n  port: 0x10, name: 'x',\n}\n",
    ".hermes/config.yaml": "# mine\nplugins:\n    enabled:\n    - a   # why\n",
    ".continue/config.yaml": "name: mine\nmcpServers:\n  # first\n  - name: a\n    command: b\n",
    "Documents/Cline/Hooks/TaskStart": "#!/bin/sh\n",
}


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes().decode() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def setup(box, tmp_path):
    write_files(tmp_path, THEIRS)
    box.client(box.root)
    return Setup(home=tmp_path, state_folder=box.state, cwd=box.root)


@pytest.mark.parametrize("name", OTHERS)
def test_install_is_proved_and_repeatable_and_uninstall_restores_every_byte(name, setup):
    runtime = runtime_named(name)
    assert installer.examine(runtime, setup, setup.cwd) == []
    installer.apply(installer.additions(runtime, setup))
    findings = installer.examine(runtime, setup, setup.cwd)
    assert findings[0].level == "ok"
    assert [finding for finding in findings if finding.level == "fault"] == []
    installer.apply(installer.removals(runtime, setup))
    assert files_in(setup.home) == THEIRS


@pytest.mark.parametrize("name", OTHERS)
def test_project_scope_writes_only_in_the_project(name, setup):
    runtime, scope = runtime_named(name), replace(setup, project=setup.home / "project")
    if name in ("hermes", "openclaw"):
        with pytest.raises(UserError, match="no settings for one project"):
            installer.additions(runtime, scope)
    else:
        installer.apply(edits := installer.additions(runtime, scope))
        assert all(edit.file.is_relative_to(scope.project) for edit in edits)
    installer.apply(installer.removals(runtime, scope))
    assert files_in(setup.home) == THEIRS


@pytest.mark.parametrize("name", OTHERS)
def test_a_deleted_environment_blocks_no_call_and_doctor_notices(name, setup):
    runtime = runtime_named(name)
    edits = installer.additions(runtime, setup)
    installer.apply([replace(edit, after=edit.after.replace(sys.executable, "/gone")) for edit in edits])
    assert installer.prove(runtime, setup).level == "fault"
    harmless = {"gemini": 1, "copilot": 0, "antigravity": 0, "cursor": 127, "windsurf": 127}
    if name in harmless:
        done = subprocess.run(runtime.configured(setup), input=b"{}", capture_output=True)
        assert (done.returncode, done.stdout) == (harmless[name], b"")


@pytest.mark.parametrize(
    ("name", "file", "settings"),
    [
        ("gemini", ".gemini/settings.json", {"hooksConfig": {"enabled": False}}),
        ("openclaw", ".openclaw/openclaw.json", {"plugins": {"allow": ["other"]}}),
        ("antigravity", ".gemini/config/hooks.json", {"worldmodel": {"enabled": False}}),
    ],
)
def test_settings_that_switch_us_off_are_reported(name, file, settings, tmp_path):
    assert not runtime_named(name).warnings(tmp_path, tmp_path, tmp_path)
    write_files(tmp_path, {file: json.dumps(settings)})
    assert file in runtime_named(name).warnings(tmp_path, tmp_path, tmp_path)[0]


@pytest.mark.parametrize("in_project", [False, True])
def test_an_agent_must_ask_before_it_removes_any_file_that_hooks_it(in_project, own_box):
    project = own_box.project()
    scope = Setup(
        home=own_box.home,
        state_folder=own_box.state,
        cwd=project,
        hooks="command",
        project=project if in_project else None,
    )
    with own_box.client(project) as client:
        for runtime in map(runtime_named, OTHERS):
            edits = installer.additions(runtime, scope) if runtime.wires(scope) else []
            installer.apply(edits)
            for file in (edit.file for edit in edits if "hooks_cli.hook " in edit.after):
                assert client.call(ValidateChange(command=f"rm {file}")).decision == "ask", file


def test_uninstall_leaves_no_folder_that_would_pass_for_an_agent(own_box):
    for name in ("pi", "hermes"):
        own_box.cli("install", name)
    write_files(own_box.home, {".hermes/plugins/worldmodel-guard/__pycache__/__init__.pyc": ""})
    own_box.cli("uninstall", "--all", "--purge")
    assert list(own_box.home.iterdir()) == []


def test_an_environment_in_a_cache_is_reported(tmp_path):
    write_files(tmp_path, {"cache/CACHEDIR.TAG": "", "tools/worldmodel/CACHEDIR.TAG": ""})
    assert "uv tool install" in installer.durability(tmp_path / "cache/archive/abc")[0].text
    assert installer.durability(tmp_path / "tools/worldmodel") == []


@pytest.mark.parametrize("name", ["claude-code", "cursor", "pi"])
def test_a_second_scope_is_refused(name, tmp_path):
    runtime, root = runtime_named(name), tmp_path / "shop"
    own = Setup(home=tmp_path, state_folder=tmp_path / ".worldmodel", cwd=root)
    installer.refuse_both_scopes(runtime, replace(own, project=root), root)
    installer.apply(installer.additions(runtime, own))
    installer.refuse_both_scopes(runtime, own, root)
    installer.refuse_both_scopes(runtime, own, tmp_path)  # Run in the home, the two are one.
    with pytest.raises(UserError, match=f"`worldmodel uninstall {name}`"):
        installer.refuse_both_scopes(runtime, replace(own, project=root), root)


@pytest.mark.parametrize(
    ("name", "file", "start", "skipped"),
    [
        ("claude-code", ".claude/settings.json", "// mine\n", True),
        ("claude-code", ".claude/settings.json", "\ufeff", False),
        ("codex", ".codex/hooks.json", "// mine\n", True),
        ("codex", ".codex/hooks.json", "\ufeff", True),
    ],
)
def test_a_file_of_hooks_that_the_agent_would_skip_is_reported(name, file, start, skipped, tmp_path):
    write_files(tmp_path, {file: start + "{}"})
    runtime = runtime_named(name)
    installer.apply(installer.additions(runtime, Setup(home=tmp_path, state_folder=tmp_path, cwd=tmp_path)))
    assert ["not strict JSON" in each for each in runtime.warnings(tmp_path, tmp_path, tmp_path)] == [True] * skipped
