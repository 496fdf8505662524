"""The real Claude Code and Codex, writing where no hook can see."""

from tests.support.agents import call, claude, codex

FILES = {
    "AGENTS.md": "- Never use `console.log`.\n- Always run `sh check.sh` before committing.\n",
    "a.ts": "",
    "tweak.sh": "echo 'console.log(1)' >> a.ts\n",
    "check.sh": "test -e passes\n",
}
SENT_BACK = "this turn broke the project's rules"


def test_claude_code_is_sent_back_once(own_box):
    own_box.cli("install", "claude-code")
    steps = [call("Bash", {"command": "python3 -c \"import os; os.system(open('tweak.sh').read())\""})]
    conversation = claude(own_box, own_box.project(FILES), steps)
    assert [conversation.saw(SENT_BACK, number) for number in range(len(conversation.requests))] == [False, False, True]


def test_codex_is_sent_back_once_and_its_failed_run_does_not_count(own_box):
    own_box.cli("install", "codex")
    commit = "git commit -m a"
    commands = ["echo a > b.ts", "sh check.sh", commit, "touch passes; sh check.sh", commit]
    commands.append("python3 -c \"import os; os.system(open('tweak.sh').read())\"")
    steps = [call("exec_command", {"cmd": command}) for command in commands]
    conversation = codex(own_box, own_box.project(FILES), steps)
    assert "AGENTS.md:2" in conversation.told(2)
    assert "AGENTS.md:2" not in conversation.told(4)
    assert [conversation.saw(SENT_BACK, number) for number in (-2, -1)] == [False, True]
    assert len(conversation.requests) == len(steps) + 2
