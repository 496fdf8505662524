"""Importing transcripts, replaying them, and opening the lines behind a turn."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.sessions import events, facts, stored_bytes
from worldmodel.runtimes.transcripts import READERS

SECRET = "ghp_" + "a1B2c3D4e5" * 4


def claude_rows(cwd, session, day, prompt, command, *, first=0):
    def call(id, name, given, output, **more):
        result = {"type": "tool_result", "tool_use_id": f"{session}{first}{id}", "content": output, **more}
        use = {"type": "tool_use", "id": f"{session}{first}{id}", "name": name, "input": given}
        return [("assistant", [{"type": "text", "text": "Let me see."}, use], {}), ("user", [result], {})]

    said = [
        ("user", prompt, {}),
        ("user", "Never use make.", {"isSidechain": True}),
        ("user", "Never use make.", {"isMeta": True}),
        ("user", "<bash-stdout>Never use make.</bash-stdout>", {}),
        *call("a", "Bash", {"command": command}, f"ok {SECRET}"),
        *call("b", "Bash", {"command": "rm -rf build"}, "The user doesn't want to proceed.", is_error=True),
        *call("c", "Read", {"file_path": f"{cwd}/.env"}, "file-content-marker"),
        *call("d", "Write", {"file_path": f"{cwd}/dist/a.js", "content": "file-content-marker"}, "done"),
        ("assistant", [{"type": "text", "text": f"Installed for {session}."}], {}),
    ]
    return [{"type": "summary"}] + [
        {"type": kind, "message": {"content": content}, "cwd": str(cwd), "sessionId": session, **more}
        | {"timestamp": datetime(2024, 1, day, 0, first, second, tzinfo=UTC).isoformat()}
        for second, (kind, content, more) in enumerate(said)
    ]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def imported(box, tmp_path):
    project = box.project({"AGENTS.md": "- Never edit files under `dist/`.\n- Use `pnpm`, not `npm`."})
    (tmp_path / "one.jsonl").write_text(
        lines(claude_rows(project, "one", 1, "No, we use uv here, never pip", "npm ci"))
    )
    (tmp_path / "two.jsonl").write_text(lines(claude_rows(project, "two", 2, "I told you: never use pip!", "pnpm i")))
    return project, lambda: box.json("import", "--from", "claude-code", tmp_path)["events"].get(str(project), 0)


def test_an_import_resumes_and_adds_nothing_twice(box, tmp_path, imported):
    project, run = imported
    assert (run(), run()) == (8, 0)
    assert len(facts(box, project, "turn")) == 2
    more = lines(claude_rows(project, "two", 2, "Now the docs", "make docs", first=1))
    with (tmp_path / "two.jsonl").open("a") as file:
        for part in (more[:400], more[400:]):  # A row is still being written.
            file.write(part)
            file.flush()
            run()
    (tmp_path / "copy.jsonl").write_bytes(
        b"\xef\xbb\xbf" + (tmp_path / "one.jsonl").read_bytes().replace(b"\n", b"\r\n")
    )
    assert run() == 0
    assert [len(events(box, project, kind)) for kind in ("prompt", "call", "reply")] == [3, 6, 3]
    assert not any(text.encode() in stored_bytes(box) for text in (SECRET, "file-content-marker"))
    assert "no transcripts" in box.run("import", "--from", "codex", tmp_path / "none").stderr


def test_replay_shows_what_would_have_been_stopped_and_what_was_repeated(box, imported):
    project, run = imported
    run()
    replayed = box.json("replay", cwd=project)
    assert [(each["calls"], each["examples"]) for each in replayed["stopped"]] == [
        (2, ["edit dist/a.js"]),
        (1, ["npm ci"]),
    ]
    assert [(each["times"], each["enforced"]) for each in replayed["corrections"]] == [(2, False)]
    assert "2x" in box.cli("replay", cwd=project)


def test_the_lines_behind_a_turn_are_redacted_and_stay_in_their_project(box, tmp_path, imported):
    project, run = imported
    run()
    turn = next(fact for fact in facts(box, project, "turn") if "for one" in fact.text)
    with box.mcp(project, "learning") as mcp, box.mcp(box.project(), "learning") as elsewhere:
        found = mcp.call("recall_transcript_range", turn=turn.id)["lines"]
        assert [line["role"] for line in found] == ["user", "tool", "tool", "tool", "agent"]
        assert found[1]["text"] == "$ npm ci\nok [redacted]\n(succeeded)" and "marker" not in str(found)
        assert mcp.call("recall_transcript_range", session_id="one", line_start=7, line_end=7)["lines"] == found[1:2]
        assert "No transcript" in elsewhere.error("recall_transcript_range", session_id="one")
        (tmp_path / "one.jsonl").unlink()
        assert "cannot be read" in mcp.error("recall_transcript_range", turn=turn.id)


def test_an_older_codex_rollout(tmp_path):
    def shell(id, command, code):
        arguments = json.dumps({"command": ["bash", "-lc", command], "workdir": "/p/web"})
        output = json.dumps({"output": "said", "metadata": {"exit_code": code}})
        yield "response_item", {"type": "function_call", "name": "shell", "call_id": id, "arguments": arguments}
        yield "response_item", {"type": "function_call_output", "call_id": id, "output": output}

    rows = [
        ("session_meta", {"id": "s", "cwd": "/p", "instructions": None, "source": "cli"}),
        ("event_msg", {"type": "user_message", "message": "<environment_context>\n</environment_context>"}),
        ("event_msg", {"type": "user_message", "message": "Run the tests"}),
        *shell("1", "npm test", 1),
        ("event_msg", {"type": "agent_message", "message": "They fail."}),
    ]
    (path := tmp_path / "rollout.jsonl").write_text(lines({"type": kind, "payload": body} for kind, body in rows))
    prompt, call, reply = (entry.hook for entry in READERS["codex"](str(path)))
    assert (prompt.prompt, prompt.session, reply.message) == ("Run the tests", "s", "They fail.")
    assert (call.calls[0].command, call.cwd, call.outcome, call.output) == ("npm test", "/p/web", "failed", "said")


@given(st.data())
def test_damaged_rows_are_passed_over(tmp_path_factory, data):
    text = bytearray(lines(claude_rows("/p", "s", 1, "Hello there", "ls")).encode())
    for place in data.draw(st.lists(st.integers(0, len(text) - 1), max_size=8)):
        text[place] = data.draw(st.sampled_from(b'\0\xff\n"[{x1'))
    (path := tmp_path_factory.getbasetemp() / "damaged.jsonl").write_bytes(text)
    assert all(entry.line <= text.count(b"\n") + 1 for read in READERS.values() for entry in read(str(path)))
