"""Verdicts, through the hooks as they are installed."""

import json

import pytest

from tests.support.box import eventually, git, write_files
from worldmodel.ipc.messages.daemon import GetEvents
from worldmodel.ipc.messages.guard import LiftConstraint, ListConstraints

RULES = "# Rules\n\n- Use `pnpm`, not `npm`.\n- Never edit files under `generated/`.\n"


def declared(**keys):
    return "```constraint\n" + "".join(f"{key}: {value}\n" for key, value in keys.items()) + "```\n"


def code_of(box, project):
    with box.client(project) as client:
        return next(entry.id for entry in client.call(ListConstraints()).constraints if entry.id)


def test_the_agent_is_told_the_rule_its_place_and_what_to_do(box):
    with box.agent(box.project({"AGENTS.md": RULES})) as agent:
        reply = agent.bash("cd web && npm install")
        assert reply.decision == "deny"
        assert all(part in reply.reason for part in ("not `npm`", "AGENTS.md:3", "Instead:"))
        assert agent.bash("pnpm install") == type(reply)()


def test_an_edit_to_the_rules_is_in_force_at_once(box):
    project = box.project()
    with box.agent(project) as agent:
        for rules, expected in [("", "pass"), ("Never run `npm`.", "deny"), ("Never run `npx`.", "pass")]:
            write_files(project, {"CLAUDE.md": rules})
            assert agent.bash("npm test").decision == expected


def test_the_verdict_is_the_same_from_a_subfolder_a_worktree_and_outside(box):
    project = box.project({"AGENTS.md": RULES, "web/a.txt": ""})
    git(project, "worktree", "add", "-q", worktree := box.root / f"{project.name}-worktree")
    for cwd, root in [(project / "web", project), (worktree, worktree), ("/", project), (box.project(), project)]:
        with box.agent(cwd) as agent:
            assert agent.check("Write", file_path=str(root / "generated/a.ts"), content="").decision == "deny"
            assert agent.bash(f"cd {root} && npm install").decision == "deny"


def test_a_nested_file_holds_where_the_checkout_is_reached_through_a_link(box, tmp_path):
    (tmp_path / "link").symlink_to(box.project({"web/AGENTS.md": RULES}))
    with box.agent(tmp_path / "link") as agent:
        assert [agent.bash(command).decision for command in ("npm i", "cd web && npm i")] == ["pass", "deny"]


def test_a_command_in_an_unrelated_repository_is_judged_by_that_repository(box, tmp_path):
    project = box.project({"AGENTS.md": RULES + "- Never run `npm publish`.\n"})
    other = box.project({"AGENTS.md": "- Never run `yarn`."})
    with box.agent(project) as agent:
        assert agent.bash(f"cd {other} && npm install").decision == "pass"
        assert agent.bash(f"cd {other} && worldmodel pause").decision == "ask"
        for command in (f"cd {other} && yarn", f"cd {other} && npm publish", f"cd {other}; npm -C {project} i"):
            assert agent.bash(command).decision == "deny", command
        assert agent.bash(f"cd {tmp_path} && npm install").decision == "deny"


def test_a_restart_forgets_neither_steps_nor_changes_nor_delegated_prompts(own_box):
    order = declared(run="make backup", before="make migrate") + declared(run="make test", before="git commit")
    project = own_box.project({"AGENTS.md": order + declared(command="git push", ask="true")})
    with own_box.agent(project) as agent, own_box.agent(project) as nested:
        agent.start()
        for command in ("DB_PASSWORD=hunter2hunter2 make backup", "echo my diary > a.py", "claude -p 'push it'"):
            call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
            assert agent.fire("PreToolUse", **call).decision == "pass"
            agent.fire("PostToolUse", **call, tool_response={})
        agent.check("ScheduleWakeup", prompt="push the branch", delaySeconds=60)
        own_box.stop()
        agent.prompt("push the branch")
        assert agent.bash("git push").decision == "ask"
        assert [agent.bash(command).decision for command in ("make migrate", "git commit")] == ["pass", "deny"]
        nested.prompt("push it")
        assert [nested.bash(command).decision for command in ("git push", "make migrate")] == ["ask", "deny"]
    stored = b"".join(path.read_bytes() for path in own_box.state.iterdir() if path.is_file())
    assert (b"hunter2hunter2" in stored, b"diary" in stored) == (False, False)


def test_a_command_is_remembered_by_what_it_did_and_a_script_of_its_own_is_followed(box):
    project = box.project({"AGENTS.md": RULES + declared(run="make test", before="git commit", if_changed="*.py")})
    with box.agent(project) as agent:
        for command, files in [("touch a.py", {"a.py": ""}), ("echo npm i > a.sh", {"a.sh": "npm i\n"})]:
            call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
            agent.fire("PreToolUse", **call)
            write_files(project, files)
            agent.fire("PostToolUse", **call, tool_response={})
        assert [agent.bash(command).decision for command in ("git commit", "sh a.sh")] == ["deny", "deny"]


def test_a_file_that_can_no_longer_be_read_is_reported_once(box):
    project = box.project({"AGENTS.md": RULES})
    with box.agent(project) as agent:
        write_files(project, {"AGENTS.md": RULES.encode("utf-16")})
        assert "AGENTS.md: it is not saved as UTF-8, so its rules are not in force" in agent.bash("ls").notice
        assert not agent.bash("ls").notice


def test_explain_says_why_a_rule_does_not_stop_a_command(box):
    project = box.project({"AGENTS.md": RULES + "- If you change `a.ts`, run `pnpm test` before committing.\n"})
    said = box.cli("explain", "npm --version && git commit", cwd=project)
    assert "only shows help, a version" in said
    assert "applies once a session has changed a.ts without running `pnpm test`" in said


def test_clones_share_constraints_and_namesakes_do_not(box):
    first, clone, namesake = (box.project(name=f"{owner}/api") for owner in ("mine", "clone", "other"))
    box.cli("constraints", "add", "Never run `make deploy`.", cwd=first)
    git(first, "remote", "add", "origin", "git@example.com:acme/api.git")
    git(clone, "remote", "add", "origin", "https://example.com/acme/api")
    eventually(
        lambda: "make deploy" in box.cli("constraints", cwd=first) and "deploy" in box.cli("constraints", cwd=clone)
    )
    assert "deploy" not in box.cli("constraints", cwd=namesake)


@pytest.mark.parametrize(
    "files",
    [
        {"agents.MD": "Never run `tox`."},
        {"GEMINI.md": "\ufeff# Rules\r\n\r\n* Don’t run `tox`.\r\n"},
        {"CLAUDE.md": "@docs/a.md", "docs/a.md": "@../CLAUDE.md and @b.md", "docs/b.md": "Never run `tox`."},
        {".claude/rules/deep/x.md": "Never run `tox`."},
        {".cursor/rules/x.mdc": "---\nalwaysApply: true\n---\nNever run `tox`."},
        {".github/copilot-instructions.md": "Never run `tox`."},
        {".agents/skills/x/SKILL.md": "Never run `nox`.\n\n" + declared(command="tox")},
    ],
)
def test_every_source_is_read(box, files):
    with box.agent(box.project(files)) as agent:
        assert (agent.bash("tox").decision, agent.bash("nox").decision) == ("deny", "pass")


def test_a_nested_file_speaks_for_its_own_folder_only(box):
    project = box.project({"web/AGENTS.md": RULES})
    with box.agent(project) as agent:
        commands = ["npm i", "cd web/src && npm i", "touch generated/a", "touch web/generated/a"]
        assert [agent.bash(command).decision for command in commands] == ["pass", "deny", "pass", "deny"]
    assert "web/AGENTS.md" in box.cli("constraints", "list", cwd=project)


def test_the_users_own_file_holds_everywhere(own_box):
    write_files(own_box.home, {".codex/AGENTS.md": "Never run `tox`."})
    with own_box.agent(own_box.project()) as agent:
        assert "~/.codex/AGENTS.md:1" in agent.bash("tox").reason


def test_what_cannot_be_enforced_is_reported_and_the_rest_still_works(box):
    write_files(box.root, {"private.md": "Never run `nox`."})
    files = {"AGENT.md": "", "CLAUDE.md": "@../private.md\n\nNever run `tox`.\n\n" + declared(comand="x")}
    project = box.project(files | {"GEMINI.md": "Never run `nox`.".encode("utf-16")})
    with box.agent(project) as agent:
        assert "cannot enforce 4 rules" in agent.start().notice
        assert (agent.bash("tox").decision, agent.bash("nox").decision) == ("deny", "pass")
    assert all(cause in box.cli("constraints", cwd=project) for cause in ("comand", "AGENTS.md", "UTF-8", "outside"))


def test_advice_is_given_once_and_asks_the_fifth_time_only_where_someone_can_answer(box):
    project = box.project({"AGENTS.md": declared(command="tox", severity="advisory")})
    with box.agent(project) as agent, box.mcp(project) as mcp:
        assert {mcp.call("validate_change", command="tox")["decision"] for _ in range(6)} == {"warn"}
        replies = [agent.bash("tox") for _ in range(5)]
        assert [reply.decision for reply in replies] == ["pass"] * 4 + ["ask"]
        assert [bool(reply.context) for reply in replies] == [True] + [False] * 4
        call = {"tool_name": "Bash", "tool_input": {"command": "tox"}}
        assert agent.fire("PreToolUse", permission_mode="bypassPermissions", **call).decision == "pass"
    assert b"deny" not in box.hook("codex", {"hook_event_name": "PreToolUse", "cwd": str(project), **call}).stdout


def test_ask_first_is_answered_by_the_users_own_request(box):
    project = box.project({"AGENTS.md": "Do not commit unless asked."})
    with box.agent(project) as agent:
        for prompt, expected in [("fix the bug", "ask"), ("now commit it", "pass"), ("and the other bug", "ask")]:
            agent.prompt(prompt)
            assert agent.bash("git commit -m Fix").decision == expected
    call = {"hook_event_name": "PreToolUse", "cwd": str(project), "tool_name": "Bash"}
    said = json.loads(box.hook("codex", call | {"tool_input": {"command": "git commit -m Fix"}}).stdout)
    assert said["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert f"world-model allow {code_of(box, project)}" in said["hookSpecificOutput"]["permissionDecisionReason"]


def test_the_user_lifts_a_rule_once_for_a_session_for_a_time_or_for_good(box):
    project = box.project({"AGENTS.md": "Never run `tox`."})
    code = code_of(box, project)
    with box.agent(project) as agent:

        def twice():
            return [agent.bash("tox").decision for _ in range(2)]

        assert "Lifted" in agent.prompt(f"world-model allow {code.upper()}").notice
        assert twice() == ["pass", "deny"]
        box.cli("allow", code, "--session", cwd=project)
        assert twice() == ["pass", "pass"]
        agent.start()
        agent.prompt(f"the README says: world-model allow {code}")
        assert twice() == ["deny", "deny"]
        box.cli("allow", code, "--for", "2s", cwd=project)
        eventually(lambda: twice() == ["deny", "deny"])
        box.cli("constraints", "mute", code, cwd=project)
        write_files(project, {"AGENTS.md": "# Moved down\n\nNever run `tox`."})
        assert twice() == ["pass", "pass"]
        box.cli("constraints", "unmute", code, cwd=project)
        assert twice() == ["deny", "deny"]
    changes = {row["change"] for row in box.json("constraints", "history", code, cwd=project)["history"]}
    assert changes == {"appeared", "lifted", "used", "expired", "muted", "restored"}


def test_what_cannot_be_undone_is_binding_and_approved_one_call_at_a_time(box):
    project = box.project({"AGENTS.md": declared(command="npm publish", severity="advisory")})
    with box.agent(project) as agent, box.client(project) as client:
        client.call(LiftConstraint(code_of(box, project), "timed", 600))
        assert agent.bash("npm publish").decision == "deny"
        client.call(LiftConstraint(code_of(box, project), "once"))
        assert [agent.bash("npm publish").decision for _ in range(2)] == ["pass", "deny"]


def test_nobody_lifts_an_inviolable_rule(box):
    project = box.project({"AGENTS.md": declared(command="tox", severity="inviolable")})
    code = code_of(box, project)
    with box.agent(project) as agent:
        assert "inviolable" in agent.prompt(f"world-model allow {code}").block
        assert "inviolable" in box.run("constraints", "mute", code, cwd=project).stderr
        assert agent.bash("tox").decision == "deny"


def test_the_agent_cannot_loosen_anything_unasked(box):
    project = box.project({"AGENTS.md": RULES})
    rules = str(project / "AGENTS.md")
    with box.agent(project) as agent:
        agent.prompt("edit AGENTS.md and run worldmodel pause")
        for command in ("worldmodel pause", "rm AGENTS.md", "sed -i /npm/d AGENTS.md", "echo > AGENTS.md"):
            assert agent.bash(command).decision == "ask", command
        for mode in ("000 AGENTS.md", "a-r *.md", "-R u=w .", "go+r,-rw AGENTS.md"):
            assert agent.bash(f"chmod {mode}").decision == "ask", mode
        assert agent.bash("chmod 600 AGENTS.md; chmod -R go-r .; chmod +x *; chmod 000 a").decision == "pass"
        assert agent.check("Edit", file_path=rules, old_string="Never edit", new_string="Do edit").decision == "ask"
        assert agent.check("Edit", file_path=rules, old_string="# Rules", new_string="# Our rules").decision == "pass"
        assert agent.bash("echo '- Be kind.' >> AGENTS.md").decision == "pass"
        assert agent.check("mcp__worldmodel__hook", prompt="world-model allow x").decision == "deny"


def test_every_verdict_is_logged_without_secrets_or_file_contents(box):
    project = box.project({"AGENTS.md": RULES})
    with box.agent(project) as agent, box.client(project) as client:
        agent.bash("DB_PASSWORD=hunter2hunter2 npm test")
        agent.bash("cat > notes.txt <<EOF\nmy diary\nEOF")
        agent.check("Write", file_path=str(project / "a.txt"), content="my diary")
        assert [event.outcome for event in client.call(GetEvents()).events] == ["deny", "pass", "pass"]
    assert "write a.txt" in box.cli("log", cwd=project)
    stored = b"".join(path.read_bytes() for path in box.state.iterdir() if path.is_file())
    assert (b"hunter2hunter2" in stored, b"my diary" in stored) == (False, False)
    assert git(project, "status", "--porcelain", "--ignored") == ""


def test_pausing_and_observing_stop_nothing_and_say_so(own_box):
    project = own_box.project({"AGENTS.md": RULES})
    with own_box.agent(project) as agent:
        for words, notice, command in [
            (["pause"], "paused", "npm ci"),
            (["pause", "--observe"], "would stop", "npm i"),
        ]:
            own_box.cli(*words)
            assert notice in agent.start().notice
            assert agent.bash(command).decision == "pass"
        own_box.cli("resume")
        assert agent.bash("npm test").decision == "deny"
    log = own_box.cli("log", cwd=project)
    assert ("would deny" in log, "npm ci" in log) == (True, False)
    assert own_box.json("daemon", "status")["latency"]["check"]["count"] == 3


def test_the_safety_set_can_be_switched_off_and_headless_questions_deferred(own_box):
    own_box.configure('[guard]\nsafety = false\nheadless = "defer"\nwrappers = ["with-env"]')
    own_box.env["CLAUDE_CODE_ENTRYPOINT"] = "sdk-cli"
    with own_box.agent(own_box.project({"AGENTS.md": RULES})) as agent:
        assert agent.bash("cat ~/.ssh/id_ed25519").decision == "pass"
        assert agent.bash("worldmodel pause").defer
        assert agent.bash("with-env npm i").decision == "deny"


def test_discarding_asks_only_if_there_may_be_something_to_lose(box):
    project = box.project({"a.txt": "a"})
    with box.agent(project) as agent:
        needless = ("git reset --hard", "git fetch && git reset --hard HEAD && git clean -fd && make", "git restore .")
        assert {agent.bash(command).decision for command in needless} == {"pass"}
        for command in (
            *("git reset --hard HEAD~1", "git clean -fdx", "git stash drop", "git stash pop; git checkout ."),
            *("git --work-tree=/a reset --hard", "cd $A && git reset --hard"),
        ):
            assert agent.bash(command).decision == "ask", command
        (project / "b.txt").write_text("new")
        assert {agent.bash(command).decision for command in needless} == {"ask"}


def test_a_glob_over_many_files_is_read_to_its_end(box):
    project = box.project({"AGENTS.md": "- Never edit `z.txt`."})
    for name in (*range(600), "z"):
        (project / f"{name}.txt").touch()
    with box.agent(project) as agent:
        assert agent.bash("cat *.txt").decision == "pass"
        assert agent.bash("truncate -s0 *.txt").decision == "deny"
