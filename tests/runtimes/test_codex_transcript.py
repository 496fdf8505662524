import json
import os

from worldmodel.runtimes.codex_transcript import exit_code


def rows(call_id, code, output=""):
    """The three rows that Codex 0.177 writes for one command."""
    item = {"type": "CommandExecution", "id": call_id, "aggregated_output": output, "exit_code": code}
    return "".join(
        json.dumps({"type": kind, "payload": payload}, separators=(",", ":")) + "\n"
        for kind, payload in [
            ("response_item", {"type": "function_call", "name": "exec_command", "call_id": call_id}),
            ("event_msg", {"type": "item_completed", "item": item}),
            ("response_item", {"type": "function_call_output", "call_id": call_id, "output": output}),
        ]
    )


def test_each_call_has_its_own_code(tmp_path):
    path = tmp_path / "rollout.jsonl"
    path.write_text(rows("call_1", 3) + rows("call_10", 0, output=rows("call_1", 0)) + '{"payload":{"call_id":"call_1"')
    assert exit_code(str(path), "call_1") == 3
    assert exit_code(str(path), "call_10") == 0
    assert exit_code(str(path), "call_2") is None


def test_a_long_output_does_not_hide_the_code(tmp_path):
    path = tmp_path / "rollout.jsonl"
    path.write_text(rows("old", 1) + "{}\n" * 2_000_000 + rows("new", 2, output="é" * 100_000))
    assert exit_code(str(path), "new") == 2
    assert exit_code(str(path), "old") is None


def test_what_is_no_transcript_says_nothing(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert [exit_code(str(path), "a") for path in (tmp_path / "absent", tmp_path / "pipe", tmp_path, "")] == [None] * 4
