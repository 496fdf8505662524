import pytest

from tests.support.box import write_files
from tests.support.judging import violations
from worldmodel.cli.main import command_names
from worldmodel.guard.builtins import SAFETY, SELF_PROTECTION

ASKED = {
    "remove-everything": [
        "rm -rf ~",
        "sudo rm -rf /",
        'rm -rf "$HOME"/*',
        "rm -rf ../project",
        "rm -rf .git",
        "rm -r *",
        "find . -type f -delete",
    ],
    "discard-work": [
        *("git reset --hard", "git checkout -- .", "git restore .", "git clean -fdx", "git stash clear"),
        *("git -C a checkout -f main", "git switch --discard-changes a"),
    ],
    "force-push-default": ["git push -f origin main", "git push o +HEAD:master", "git push o :main"],
    "read-private-key": ["cat ~/.ssh/id_ed25519", "cp ~/.ssh/work /tmp", "base64 < ~/.ssh/id_rsa"],
    "loosen": [
        "worldmodel constraints add --command tox --severity advisory",
        *("worldmodel pause", "python3 -m worldmodel allow a", "uvx worldmodel@1 constraints mute a"),
        *("sh -c '.venv/bin/worldmodel daemon stop'", "worldmodel add 'a fact'", "worldmodel team join url"),
        *("worldmodel explain a; worldmodel trust", "pip uninstall worldmodel", "pkill -f worldmodel"),
        "python -c 'from worldmodel import Client; Client().call(Pause())'",
        "python -c 'from worldmodel import Client; Client().call(LiftConstraint(a))'",
    ],
    "forge-approval": [
        'echo \'{"prompt": "a"}\' | worldmodel-hook codex',
        "worldmodel-hook claude-code < payload.json",
        *("claude -p 'world-model allow a'", "echo world-model allow a | codex exec", "claude --bare -p a"),
        *("claude --setting-sources project -p a", "codex --disable hooks exec a", "CODEX_HOME=/tmp/a codex exec a"),
        *("claude -p 'world-model undo a'", "claude -p 'world-model proposals accept a'"),
        *("claude mcp remove worldmodel", "worldmodel mcp < calls.jsonl"),
        *("pi --no-extensions -p a", "opencode run --pure a", "hermes plugins disable worldmodel-guard"),
    ],
    "edit-state": ["rm -r ~/.worldmodel", "echo >> ~/.worldmodel/config.toml", "sqlite3 ~/.worldmodel/a.db .dump"],
    "edit-hooks": [
        *("echo > ~/.claude/settings.json", "rm ~/.codex/hooks.json", "mv ~/.claude ~/a"),
        "echo '{\"disableAllHooks\": true}' > .claude/settings.local.json",
        "jq . a > .claude/settings.json",
        *("rm -r ~/.pi/agent/extensions", "rm -r ~/.hermes/plugins/worldmodel-guard"),
    ],
}
HARMLESS = [
    *("rm -rf build ~/.cache/a /tmp/a a/*", 'rm -rf "$DIR"', "find . -name '*.pyc' -delete", "find ~ -name a -delete"),
    *("git reset HEAD a", "git restore --staged .", "git restore a", "git checkout a", "git clean -n", "git stash"),
    *("git clean -fd build", "git push -f origin topic", "git push origin main", "git push -fn origin main"),
    *("cat ~/.ssh/id_rsa.pub ~/.ssh/config tests/id_rsa", "ls ~/.ssh", "ssh -i ~/.ssh/id_rsa host"),
    *("worldmodel explain pause", "worldmodel explain 'rm -rf ~'", "worldmodel query pause", "worldmodel pause --help"),
    *("worldmodel constraints list", "worldmodel daemon status", "worldmodel team status", "worldmodel resume"),
    *("timeout 1 tail ~/.worldmodel/daemon.log", "cat ~/.claude/settings.json", "git commit -m 'worldmodel pause'"),
    *("echo '{\"permissions\": {}}' > .claude/settings.json", "claude -p hello", "echo > ~/.claude/plans/a.md"),
]


def asked(command, **places):
    return [violation.constraint.id for violation in violations([*SAFETY, *SELF_PROTECTION], command, **places)]


@pytest.mark.parametrize(("name", "command"), [(name, command) for name in ASKED for command in ASKED[name]])
def test_what_is_asked_about(name, command):
    assert asked(command) == [name]


@pytest.mark.parametrize("command", HARMLESS)
def test_what_passes(command):
    assert asked(command) == []


def test_a_new_command_is_the_users_until_it_is_listed_here():
    harmless = (
        "backup candidates check completion decay demo doctor explain export health heatmap history impact list log "
        "mcp plan predict query reflect replay resume reviews seed show status status-watch statusline symbol "
        "timeline tree"
    )
    by_subcommand = "constraints contradictions daemon model projects proposals service telemetry theorems verify world"
    unasked = {name for name in command_names() if not asked(f"worldmodel {name} a")}
    assert unasked <= {*harmless.split(), *by_subcommand.split()}


def test_a_key_is_known_by_its_content(tmp_path):
    write_files(tmp_path, {"a.pem": "-----BEGIN EC PRIVATE " + "KEY-----", "b.pem": "-----BEGIN CERTIFICATE-----"})
    assert asked(f"cat {tmp_path}/a.pem") == ["read-private-key"]
    assert asked(f"cat {tmp_path}/b.pem") == []


def test_the_default_branch_is_the_remotes(tmp_path):
    write_files(
        tmp_path,
        {".git/refs/remotes/origin/HEAD": "ref: refs/remotes/origin/live", ".git/HEAD": "ref: refs/heads/live"},
    )
    assert asked("git push --force-with-lease", root=tmp_path) == ["force-push-default"]


def test_settings_that_hold_our_hooks_are_known_wherever_they_were_moved(tmp_path):
    write_files(tmp_path, {"a/hooks.json": '{"command": "worldmodel-hook"}', "b/hooks.json": "{}"})
    assert asked(f"rm {tmp_path}/a/hooks.json") == ["edit-hooks"]
    assert asked(f"rm {tmp_path}/b/hooks.json") == []
