import json
import subprocess
import sys

from tests.support.box import write_files

THEIRS = {
    ".claude/settings.json": '{\n\t"hooks": {"PreToolUse": [{"hooks": [{"command": "x"}]}]},\n\t"a": 1.0\n}',
    ".claude.json": '{\r\n  "numStartups": 3,\r\n  "name": "\\u00e9"\r\n}\r\n',
    ".codex/config.toml": '# mine\nmodel = "x"  # why\n\n[mcp_servers.other]\ncommand = "y"\n',
}


def files_in(box):
    paths = [path for path in box.home.rglob("*") if path.is_file() and box.state not in path.parents]
    return {str(path.relative_to(box.home)): path.read_bytes().decode() for path in paths}


def test_install_finds_agents_is_repeatable_and_uninstall_leaves_no_trace(own_box):
    write_files(own_box.home, THEIRS)
    project = own_box.project({"AGENTS.md": "Never run `tox`."})
    assert "Would write" in own_box.cli("install", "--dry-run")
    assert (files_in(own_box), own_box.pid) == (THEIRS, None)
    said = own_box.cli("install", cwd=project)
    assert all(part in said for part in ("Claude Code", "Codex", "was denied", "approve", "Never run `tox`", "Stored"))
    installed = files_in(own_box)
    own_box.cli("install", "--hooks", "command")
    assert "mcp_tool" not in str(files_in(own_box))
    own_box.cli("doctor")
    own_box.cli("install")
    assert files_in(own_box) == installed
    own_box.cli("uninstall", "--all", "--purge")
    assert (files_in(own_box), own_box.state.exists()) == (THEIRS, False)


def test_an_unreadable_file_leaves_everything_as_it_was(own_box):
    write_files(own_box.home, broken := {".claude/settings.json": '{\n"a": 1\n"b": 2}'})
    done = own_box.run("install", "Claude")
    assert (done.returncode, files_in(own_box)) == (1, broken)
    assert "settings.json was left alone" in done.stdout


def test_settings_kept_in_a_dotfiles_repository_stay_linked(own_box):
    write_files(own_box.root, {"dotfiles/settings.json": '{"a": 1}'})
    (own_box.home / ".claude").mkdir()
    (link := own_box.home / ".claude/settings.json").symlink_to(own_box.root / "dotfiles/settings.json")
    own_box.cli("install", "claude-code")
    assert link.is_symlink()
    assert "hooks" in json.loads(link.read_text())


def test_a_deleted_environment_blocks_no_call_and_doctor_notices(own_box):
    assert own_box.run("doctor").returncode == 1
    own_box.cli("install", "claude-code", "--hooks", "command")
    settings = own_box.home / ".claude/settings.json"
    working = settings.read_text()
    packages = json.loads((own_box.home / ".claude.json").read_text())["mcpServers"]["worldmodel"]["args"][4]
    for gone in (sys.executable, packages):
        settings.write_text(working.replace(gone, "/gone"))
        command = json.loads(settings.read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        done = subprocess.run(command, shell=True, input=b"{}", capture_output=True)
        assert done.returncode not in (0, 2)  # Agents show such a failure, and run the call.
        doctor = own_box.run("doctor")
        assert (doctor.returncode, "was not stopped" in doctor.stdout) == (1, True)


def test_a_session_without_the_relay_is_told(own_box):
    with own_box.agent(own_box.project()) as agent:
        agent.start()
        agent.prompt("hello")
        assert agent.fire("Stop").notice == ""
        agent.start()
        assert "not checking" in agent.fire("Stop").notice
        (own_box.home / ".claude.json").write_text("{}")
        assert "not checking" in agent.start().notice


def test_a_moved_state_folder_is_found_with_home_alone(own_box):
    clean = dict(own_box.env)
    own_box.env["WORLDMODEL_HOME"] = str(moved := own_box.root / "moved")
    own_box.state.rename(moved)
    own_box.state = moved
    own_box.cli("install", "claude-code")
    own_box.stop()
    own_box.env = clean
    with own_box.agent(own_box.project({"AGENTS.md": "Never run `tox`."})) as agent:
        assert (agent.start().notice, agent.bash("tox").decision) == ("", "deny")
    assert not (own_box.home / ".worldmodel").exists()


def test_the_demo_touches_nothing(own_box):
    assert "AGENTS.md:1" in own_box.cli("demo")
    assert (files_in(own_box), own_box.pid) == ({}, None)
