import json
import os
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests.support.box import git, write_files
from worldmodel.guard.net.changes import changes_since, take_baseline
from worldmodel.guard.net.turn import CLOCK_LAG


def rules(*declarations):
    return "".join(f"```constraint\n{declaration}\n```\n" for declaration in declarations)


NO_LOGGING = "description: No console.log.\ncontent: console.log"
GENERATED = "description: Never edit generated/. Run `make api`.\npath: generated/"
FILES = {"AGENTS.md": rules(NO_LOGGING, GENERATED), "a.ts": "a()\n", "generated/api.ts": "b()\n"}
BAD = {"a.ts": "a()\nconsole.log(1)\n"}


class Turn:
    """An agent's turn. A command is only reported: `writes` stands for what it does."""

    def __init__(self, agent, root):
        self.agent, self.root = agent, root

    @contextmanager
    def calling(self, tool, **arguments):
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": os.urandom(8).hex()}
        yield self.agent.fire("PreToolUse", **call)
        self.agent.fire("PostToolUse", **call, tool_response={})

    def run(self, command, writes=None):
        with self.calling("Bash", command=command):
            write_files(self.root, writes or {})

    def write(self, name, text):
        with self.calling("Write", file_path=str(self.root / name), content=text):
            write_files(self.root, {name: text})

    def user_writes(self, files):
        time.sleep(3 * CLOCK_LAG)
        write_files(self.root, files)
        time.sleep(3 * CLOCK_LAG)

    def end(self, again=False):
        return self.agent.fire("Stop", stop_hook_active=again)


@pytest.fixture
def begin(box):
    agents = []

    def begin_turn(files=FILES, dirty=None):
        root = box.project(files)
        write_files(root, dirty or {})
        agents.append(agent := box.agent(root))
        if dirty:  # A turn's end waits for its baseline, which the next turn falls back on if git is slow.
            agent.prompt("look")
            Turn(agent, root).run("ls")
            agent.fire("Stop", stop_hook_active=False)
        agent.prompt("go on")
        return Turn(agent, root)

    yield begin_turn
    for agent in agents:
        agent.__exit__()


def is_silent(reply):
    return not (reply.block or reply.notice)


def test_a_scripts_violation_sends_the_agent_back_once(begin):
    turn = begin()
    turn.run("python fix.py", BAD)
    assert "adds `console.log(1)` to a.ts" in turn.end().block
    second = turn.end()
    assert not second.block
    assert "still broken" in second.notice
    turn.agent.prompt("leave it")
    turn.run("python other.py")
    assert is_silent(turn.end())


def test_what_an_editing_mcp_tool_writes_is_the_agents(begin):
    turn = begin()
    with turn.calling("mcp__editor__replace_symbol_body", symbol="a"):
        write_files(turn.root, BAD)
    assert turn.end().block


def test_putting_it_right_ends_the_matter(begin):
    turn = begin()
    turn.run("node fix.js", BAD)
    assert turn.end().block
    turn.write("a.ts", "a()\n")
    assert is_silent(turn.end(again=True))


def test_committing_or_a_later_edit_hides_nothing(begin):
    turn = begin()
    turn.run("python fix.py", {**BAD, "new é.ts": "console.log(2)\n"})
    turn.write("a.ts", BAD["a.ts"] + "c()\n")
    with turn.calling("Bash", command="git commit -am a"):
        git(turn.root, "commit", "-am", "a")
    block = turn.end().block
    assert "to a.ts" in block
    assert "to new é.ts" in block


def test_what_was_already_dirty_is_not_the_agents(begin):
    turn = begin(dirty={**BAD, "generated/api.ts": "mine()\n"})
    turn.run("python fix.py", {"a.ts": BAD["a.ts"] + "c()\n"})
    assert is_silent(turn.end())


def test_a_dirty_file_that_is_rewritten_while_the_baseline_is_taken_keeps_its_past(begin):
    turn = begin(dirty=BAD)
    with turn.calling("Bash", command="python fix.py"), (turn.root / "a.ts").open("w") as emptied:
        time.sleep(5 * CLOCK_LAG)
        emptied.write(BAD["a.ts"] + "c()\n")
    assert is_silent(turn.end())


def test_an_overtaken_baseline_does_not_believe_an_empty_file(box):
    root = box.project(FILES)
    write_files(root, {"a.ts": ""})
    overtaken = take_baseline(str(root), 0).before(time.time() + 1, None)
    write_files(root, BAD)
    assert [change.before for change in changes_since(overtaken)] == [b"a()\n"]


def test_a_baseline_that_a_command_overtook_leaves_its_work_out(box):
    root = box.project(FILES)
    write_files(root, {"generated/api.ts": "mine()\n"})
    earlier = take_baseline(str(root), 0)
    time.sleep(2 * CLOCK_LAG)
    began = time.time() - CLOCK_LAG
    write_files(root, {**BAD, "generated/api.ts": "theirs()\n", "new.ts": ""})
    changes = changes_since(take_baseline(str(root), began).before(began, earlier))
    assert {change.before for change in changes} == {b"a()\n", b"mine()\n", None}


def test_observing_sends_nobody_back_and_logs_what_it_would_have_done(own_box):
    root = own_box.project(FILES)
    own_box.cli("pause", "--observe")
    with own_box.agent(root) as agent:
        agent.prompt("go on")
        Turn(agent, root).run("python fix.py", BAD)
        assert is_silent(Turn(agent, root).end())
    log = own_box.cli("log", "--stopped", cwd=root)
    assert all(part in log for part in ("would deny", "end the turn", "No console.log"))


def test_what_the_user_may_have_written_is_only_mentioned(begin):
    turn = begin()
    turn.run("python fix.py")
    turn.user_writes(BAD)
    turn.write("a.ts", BAD["a.ts"] + "c()\n")
    turn.run("pytest", {"generated/api.ts": "mine()\n"})
    reply = turn.end()
    assert not reply.block
    assert "may be your own" in reply.notice
    assert "a.ts" in reply.notice
    assert "generated/api.ts" in reply.notice


def test_what_is_typed_into_an_open_shell_is_the_agents(begin):
    turn = begin()
    turn.agent.bash("bash")
    write_files(turn.root, BAD)
    assert "a.ts" in turn.end().block


def test_a_turn_that_did_nothing_is_not_checked(begin):
    turn = begin()
    turn.user_writes(BAD)
    assert is_silent(turn.end())


@pytest.mark.parametrize(
    ("command", "sent_back"),
    [
        ("make api", False),
        ("npm run build", False),
        ("git pull", False),
        ("uv run python scripts/tweak.py", True),
        ("protoc api.proto", True),
        ("npm run tweak", True),
        ("python -c 'import tweak'", True),
    ],
)
def test_only_the_proper_way_may_write_a_generated_file(begin, command, sent_back):
    turn = begin()
    turn.run(command, {"generated/api.ts": "c()\n"})
    reply = turn.end()
    assert (bool(reply.block), reply.notice) == (sent_back, "")


@pytest.mark.parametrize(
    ("command", "name", "said"),
    [
        ("python scripts/gen.py", "src/client.gen.ts", ""),
        ("python scripts/update.py", "a.ts", "block"),
        ("npm run build", "a.ts", "notice"),
        ("python scripts/gen.py", "lock.json", ""),
        ("npm install", "lock.json", ""),
        ("echo 'import a' > gen.py && python gen.py", "lock.json", "block"),
    ],
)
def test_a_generator_is_excused_only_for_generated_files(begin, command, name, said):
    turn = begin({"AGENTS.md": rules(NO_LOGGING, "path: lock.json\nby_hand: true"), "a.ts": ""})
    turn.run(command, {name: "console.log(1)\n"})
    reply = turn.end()
    assert ("block" if reply.block else "notice" if reply.notice else "") == said


def test_a_deletion_is_seen_and_a_move_is_no_new_violation(begin):
    turn = begin({**FILES, **BAD})
    with turn.calling("Bash", command="python tidy.py"):
        (turn.root / "generated/api.ts").unlink()
        (turn.root / "a.ts").rename(turn.root / "b.ts")
    block = turn.end().block
    assert "generated/api.ts" in block
    assert "console.log" not in block


def test_what_the_user_approved_stands(begin):
    turn = begin({**FILES, "AGENTS.md": rules(NO_LOGGING + "\nask: true")})
    with turn.calling("Write", file_path=str(turn.root / "a.ts"), content=BAD["a.ts"]) as reply:
        assert reply.decision == "ask"
        write_files(turn.root, BAD)
    assert is_silent(turn.end())


def test_a_step_due_before_finishing(begin):
    turn = begin({"AGENTS.md": rules("run: make check\nbefore_finishing: true")})
    turn.write("a.py", "a = 1\n")
    assert "`make check`" in turn.end().block
    turn.run("make check")
    assert is_silent(turn.end(again=True))


def test_check_reads_the_index_and_not_the_work_tree(box):
    root = box.project(FILES)
    write_files(root, BAD)
    assert box.run("check", "--staged", cwd=root).returncode == 0
    git(root, "add", "a.ts")
    write_files(root, {"a.ts": "a()\n"})
    done = box.run("check", "--staged", cwd=root / "generated")
    assert done.returncode == 1
    assert "adds `console.log(1)` to a.ts" in done.stdout


def test_check_stops_a_real_commit(box):
    root = box.project(FILES)
    write_files(root, {**BAD, ".git/hooks/pre-commit": "#!/bin/sh\nexec worldmodel check --staged\n"})
    (root / ".git/hooks/pre-commit").chmod(0o755)
    argv = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-am", "a"]
    done = subprocess.run(argv, cwd=root, env=box.env, capture_output=True, text=True)
    assert done.returncode == 1
    assert "1 violation in 1 changed file" in done.stderr


def test_check_judges_a_branch_by_what_it_gained(box):
    together = "change: NEWS.md\nif_changed: '*.ts'\nbefore: git commit"
    unknowable = ["path: lock.json\nby_hand: true", "run: make check\nbefore: git commit"]
    root = box.project({**BAD, "AGENTS.md": rules(NO_LOGGING, together, "content: var\nask: true", *unknowable)})
    git(root, "checkout", "-qb", "main")
    write_files(root, {"a.ts": ""})
    git(root, "commit", "-qam", "Main moves on")
    git(root, "checkout", "-q", "topic")
    write_files(root, {"b.ts": "var a = console.log(1)\n", "c.ts": "// @generated\nconsole.log(1)\n", "lock.json": ""})
    review = json.loads(box.run("check", "--diff", "main", "--json", cwd=root).stdout)
    assert [reason["detail"].split()[-1] for reason in review["violations"]] == ["b.ts", "NEWS.md"]
    assert len(review["notes"]) == 1


def test_a_repository_with_no_commit_yet(box, begin):
    turn = begin()
    git(turn.root, "update-ref", "-d", "HEAD")
    turn.agent.prompt("start again")
    turn.run("python fix.py", BAD)
    git(turn.root, "add", "a.ts")
    assert "a.ts" in box.run("check", "--staged", cwd=turn.root).stdout
    git(turn.root, "commit", "-m", "a")
    assert "a.ts" in turn.end().block


def test_check_names_what_is_wrong(box):
    assert "not in a git repository" in box.run("check").stderr
    assert "no-such" in box.run("check", "--diff", "no-such", cwd=box.project()).stderr
